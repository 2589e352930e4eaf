"""How code in Swift is loaded, and how its tests are found."""

from ..common.conventions import CLASS_TEST, Conventions

CONVENTIONS = Conventions(
    linked_by="name",
    test_name=rf"Tests/.*{CLASS_TEST}",
    set_up_files=r"Package(@[^/]*)?\.(swift|resolved)",
    scanners=("NSClassFromString(",),
    containers=("XCUIApplication",),
    processes=("Process()",),
    is_compiled=True,
    project_file="Package.swift",
    plain_decorators="discardableResult",
    hooks=r"callAsFunction|(wrapped|projected)Value|build(Block|Either|Optional|Array|Expression)",
    lookups=r"Selector(FromString)?\(|forKey(Path)?:",
)
