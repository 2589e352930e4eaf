"""What breaks in Kotlin, and which exemption applies to what does not."""

from support.changes import check_table


def test_each_check():
    check_table(
        """
        //- src/tax/Tax.kt
        package tax
        fun rate(region: String): Int = 1
        interface Store {
            fun load()
        }
        //- src/Disk.kt
        package shop
        import tax.Store
        import tax.rate
        class Disk : Store {
            override fun load() { rate(region = "eu") }
        }
        class Proxy(inner: Store) : Store by inner
        @JvmField val size = 1
        //- src/Platform.kt
        package shop
        typealias JvmField = kotlin.jvm.JvmField
        """,
        ("fun rate => fun levy", "removed src/Disk.kt:3 src/Disk.kt:5"),
        ("fun rate => private fun rate", "private src/Disk.kt:3 src/Disk.kt:5"),
        ("(region: String) => (zone: String)", "signature src/Disk.kt:5"),
        ("(region: String) => (region: String, year: Int = 1)", ""),
        ({"src/A.kt": "class A(val to: Int = LAST)\nval a = A(to = 1)\n"}, ""),
        ({"src/Platform.kt": "package shop\n"}, "[namesake-type] src/Disk.kt:8"),
        ("fun rate => suspend fun rate", "async src/Disk.kt:5"),
        ("fun load()\n => fun load()\n    fun save()\n", "abstract src/Disk.kt:4"),
        ("fun load()\n => fun load()\n    fun save() {}\n", ""),
    )


def test_kotlin_extensions_lambdas_and_interfaces():
    check_table(
        """
        //- src/Tax.kt
        import far.Node
        import far.Marker
        fun Node.onClick(times: Int) {}
        fun rate(): Int = 1
        fun later(block: () -> Unit) {}
        interface Store {
            fun load()
        }
        class Disk : Marker, Store {
            override fun load() {}
        }
        //- src/Use.kt
        import far.Node
        import far.launch
        fun one(node: Node) { node.onClick(1) }
        fun two(node: Node) { node.onClick(2) }
        fun three() {
            launch { rate() }
            if (true) { rate() }
            later { rate() }
        }
        """,
        ("times: Int => times: Int, fast: Boolean", "signature src/Use.kt:3 src/Use.kt:4"),
        ("times: Int => times: Int, fast: Boolean", "onClick(1) => onClick(1, true)", ""),
        ("Node.onClick => Node.onTap", "removed src/Use.kt:3 src/Use.kt:4"),
        ("fun Node.onClick(times: Int) {} => ", "[outside-member] src/Use.kt:3 src/Use.kt:4"),
        (
            "fun rate => suspend fun rate",
            "async src/Use.kt:7 src/Use.kt:8; [suspending-lambda] src/Use.kt:6",
        ),
        ("fun load()\n => fun load()\n    fun save()\n", "abstract src/Tax.kt:10"),
        (
            "fun load()\n => fun load()\n    fun save()\n",
            "Marker, => Marker(),",
            "[outside-base] src/Tax.kt:10",
        ),
        ({"src/A.kt": "class A(\n  val to: Store = make { 1 },\n) : Store by to\n"}, ""),
        ({"src/A.kt": "fun A(a: Int, b: Int) = A(a)\nclass A @Api constructor(val c: Int)\n"}, ""),
    )


def test_java_passes_a_kotlin_function_its_receiver():
    check_table(
        """
        //- Bytes.kt
        class Bytes {
            companion object {
                @JvmStatic fun encode(text: String) {}
            }
        }
        //- Use.java
        class Use { void run() { Bytes.encode("a"); } }
        """,
        ("encode(text: String) => String.encode()", "[kotlin-parameter] Use.java:1"),
        ("encode(text: String) => encode()", "signature Use.java:1"),
        ("Bytes.encode( => Bytes.getSize$shop(", ""),
    )
