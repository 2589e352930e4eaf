"""How code in Rust is loaded, and how its tests are found."""

from ..common.conventions import Conventions

CONVENTIONS = Conventions(
    linked_by="project",
    test_name=r"(^|/)tests/([^/]+|[^/]+/main)\.rs$",
    ecosystems=("cargo",),
    set_up_files=r"Cargo\.lock|rust-toolchain(\.toml)?",
    processes=("Command::new", "cargo_bin", "CARGO_BIN_EXE"),
    bindings=("pyo3", "napi", "wasm_bindgen", "no_mangle", "uniffi", "magnus", "neon::"),
    is_native=True,
    has_impl_blocks=True,
    is_compiled=True,
    module_separator="::",
    plain_decorators=r"inline|must_use|derive|allow|cfg",
)
