"""What breaks in Swift, and which exemption applies to what does not."""

from support.changes import check_table


def test_each_check():
    check_table(
        """
        //- Sources/Shop/Tax.swift
        func rate(region: String) -> Int { return 1 }
        protocol Store { func load() }
        //- Sources/Shop/Disk.swift
        struct Disk: Store {
            func load() { rate(region: "eu") }
        }
        """,
        ("func rate => func levy", "removed Sources/Shop/Disk.swift:2"),
        ("func rate => private func rate", "private Sources/Shop/Disk.swift:2"),
        ("(region: String) => (zone: String)", "signature Sources/Shop/Disk.swift:2"),
        ("(region: String) => (region: String, year: Int = 1)", ""),
        (
            {"Sources/Shop/A.swift": "extension URL {\n  init(a: Int) { self.init(b: 1) }\n}\n"},
            "[outside-member] Sources/Shop/A.swift:2",
        ),
        ("String) -> => String) async ->", "async Sources/Shop/Disk.swift:2"),
        ("{ func load() } => {\nfunc load()\nfunc save()\n}", "abstract Sources/Shop/Disk.swift:1"),
        (
            "{ func load() } => {\nfunc load()\nfunc save()\n}\nextension Store { func save() {} }",
            "",
        ),
    )


def test_a_swift_extension_of_an_outside_type_has_its_members():
    check_table(
        """
        //- Queue.swift
        protocol Queue {
            func addOperation()
        }
        extension OperationQueue: Queue {}
        struct Own: Queue {
            func addOperation() {}
        }
        """,
        (
            "protocol Queue { => protocol Queue {\n    func cancelAll()",
            "abstract Queue.swift:6; [outside-member] Queue.swift:5",
        ),
    )
