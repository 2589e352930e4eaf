"""How code in Dart is loaded, and how its tests are found."""

from ..common.conventions import Conventions

CONVENTIONS = Conventions(
    linked_by="import",
    test_name=r"_test\.dart$",
    test_case="main$",
    test_calls=("test", "testWidgets", "group", "blocTest"),
    ecosystems=("pub",),
    set_up_files=r"pubspec(\.lock|_overrides\.yaml)|(dart_test|build)\.yaml|flutter_test_config\.dart",
    scanners=("Isolate.spawnUri(", "spawnHybridUri(", "currentMirrorSystem("),
    processes=("Process.run", "Process.start", "TestProcess.start"),
    bindings=("vm:entry-point",),
    is_compiled=True,
    plain_decorators="protected|visibleFor\\w+|mustCallSuper|immutable|internal|useResult|experimental",
    hooks=r"operator\W+|toString|hashCode|noSuchMethod|call|toJson|compareTo|iterator|moveNext|current",
    lookups=r"\breflect(Class)?\(",
)
