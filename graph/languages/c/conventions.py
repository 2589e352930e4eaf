"""How code in C and C++ is loaded, and how its tests are found."""

from ..common.conventions import Conventions

CONVENTIONS = Conventions(
    linked_by="name",
    test_name=r"([_-](unit)?tests?|(^|/)test[_-][^/]*)\.(c|cc|cpp|cxx)$",
    set_up_files=r"CMakeLists\.txt|meson\.build",
    scanners=("dlopen(", "LoadLibrary"),
    processes=("popen(", "system(", "execv", "execl", "posix_spawn"),
    bindings=("Python.h", "pybind11", "nanobind", "napi", "node.h", "jni.h", "ruby.h"),
    is_native=True,
    pastes_tokens=True,
    is_compiled=True,
    build_only_files=r"CMakeLists\.txt|meson\.build",
    test_calls=("it", "test", "describe", "TEST", "TEST_F", "TEST_CASE"),
    lookups=r"##|(CAT|PASTE|GLUE|JOIN)\w*\(|dlsym\(|GetProcAddress\(",
)
