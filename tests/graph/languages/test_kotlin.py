import pytest

from revgraph.graph.resolve import calls, flow, overloads
from revgraph.indexer.extract import extract
from support.fixtures import check, places, project


def test_top_level_functions_come_from_the_package_or_an_import():
    check("""
        //- tax.kt
        package shop.tax
        fun rate() = 1
        fun rate(country: String, reduced: Boolean = false) = 2
        private fun hidden() {}
        //- post.kt
        package shop.post
        fun rate() = 3
        fun hidden() {}
        //- more.kt
        package shop.tax
        import shop.post.*
        fun rate(amount: Int) = 4
        fun run() {
            rate()  //-> tax.kt:2
            rate(1)  //-> more.kt:3
            rate(reduced = true, country = "NL")  //-> tax.kt:3
            hidden()  //-> post.kt:hidden
        }
        //- till.kt
        import shop.post.rate as postage
        val cost = postage()  //-> post.kt:rate
    """)


def test_extensions_go_by_their_receiver_and_lose_to_members():
    check("""
        //- model.kt
        open class Cart {
            fun total() = 0
        }
        class Gift : Cart()
        class Order
        fun Cart.pay() {}
        fun Gift.pay() {}
        fun Order.pay() {}
        fun Cart.total() = 1
        fun Cart.total(tip: Int) = 2
        val Cart.order: Order get() = Order()
        infix fun String.into(cart: Cart) = cart
        fun Order.twice() {
            pay()  //-> model.kt:8
        }
        //- use.kt
        fun use(cart: Cart?, gift: Gift) {
            cart?.pay()  //-> model.kt:6
            gift.pay()  //-> model.kt:7
            gift.order.pay()  //-> model.kt:8
            gift.total()  //-> model.kt:2
            gift.total(1)  //-> model.kt:10
            ("a" into gift).pay()  //-> model.kt:6
            if (cart is Gift) cart.pay()  //-> model.kt:7
            if (cart !is Gift) return
            cart.pay()  //-> model.kt:7
        }
    """)


def test_lambdas_get_it_and_a_receiver_from_their_callee():
    check("""
        //- dsl.kt
        class Page {
            fun show() {}
        }
        class Row {
            fun show() {}
        }
        fun <T> page(title: String = "", build: Page.() -> T): T = Page().build()
        //- use.kt
        import org.other.foreign
        class Screen(val rows: List<Row>) {
            fun show() {}
            fun draw() {
                page { show() }  //-> show=dsl.kt:Page.show
                page<Row> { rows[0] }.show()  //-> dsl.kt:Row.show
                rows.forEach { show() }  //-> show=use.kt:Screen.show
                rows.map { page { it.show() } }  //-> show=dsl.kt:Row.show
                Row().apply { show() }  //-> show=dsl.kt:Row.show
                page { this@Screen.show() }  //-> show=use.kt:Screen.show
                rows.firstOrNull()?.let { row -> row.show() }  //-> show=dsl.kt:Row.show
                foreign { hide() }  //-> hide=unknown
                foreign { show(1) }  //-> show=unknown
            }
        }
    """)


def test_objects_companions_and_properties():
    check("""
        //- pool.kt
        class Pool
            @Deprecated("no")
            private constructor(val size: Int) {
            fun drain() {}
            fun copy() = create()  //-> pool.kt:Pool.create
            companion object {
                fun create() = Pool(1)
            }
        }
        object Pools {
            val shared by lazy { Pool.create() }  //-> create=pool.kt:Pool.create
            fun drain() {}
            val last
                get() = shared
        }
        //- use.kt
        fun use() {
            Pools.drain()  //-> pool.kt:Pools.drain
            Pools.last.drain()  //-> pool.kt:Pool.drain
            Pool.Companion.create().size  //-> size=pool.kt:Pool.size
        }
    """)


def test_java_and_kotlin_see_each_other():
    fixture = """
        //- java/shop/Customer.java
        package shop;
        public class Customer {
            public Account getAccount() { return null; }
            void run() {
                getAccount().getOwner()  //-> kotlin/Accounts.kt:Account.owner
                    .run();  //-> java/shop/Customer.java:Customer.run
                AccountsKt.audit(getAccount());  //-> kotlin/Accounts.kt:audit
            }
        }
        //- kotlin/Accounts.kt
        package shop
        class Account(val owner: Customer) {
            fun close() {}
        }
        fun Account.audit() {
            owner.account.close()  //-> kotlin/Accounts.kt:Account.close
        }
    """
    check(fixture)
    with project(fixture) as graph:
        assert places(graph.callers("getAccount").callers)[2:] == ["kotlin/Accounts.kt:6"]


def test_each_platform_gets_its_actual_and_common_code_reaches_all():
    fixture = """
        //- src/commonMain/Clock.kt
        expect fun now(): Long
        fun stamp() = now()  //-> src/commonMain/Clock.kt:now
        //- src/jsMain/Clock.kt
        actual fun now() = 1L
        //- src/jvmMain/Clock.kt
        actual fun now() = 2L
        //- src/jvmTest/Use.kt
        fun use() = now()  //-> src/jvmMain/Clock.kt:now
    """
    check(fixture)
    with project(fixture) as graph:
        [use] = graph.callers("src/jsMain/Clock.kt:now").callers
        assert (use.path, use.via) == ("src/commonMain/Clock.kt", "now")


def test_outline_and_implementations_survive_a_bom_and_crlf():
    text = (
        "\ufeffinterface Shape {\n fun area(): Int\n}\n"
        "class Box(val side: Int = UNIT) : Shape {\n override fun area() = side\n}\n"
    )
    with project({"a.kt": text.replace("\n", "\r\n")}) as graph:
        assert [(s.symbol, s.line) for s in graph.outline("a.kt").symbols] == [
            ("Shape", 1),
            ("Shape.area", 2),
            ("Box", 4),
            ("Box.side", 4),
            ("Box.Box", 4),
            ("Box.area", 5),
        ]
        assert places(graph.implementations("Shape.area").implementations) == ["a.kt:5"]


def test_calls_that_compile_fit_their_signatures():
    source = """
        fun interface Handler {
            fun on(job: Job)
        }
        open class Job(id: Int) {
            open fun stop(cause: String = "") {}
        }
        class Idle : Job(0) {
            override fun stop(cause: String) {}
        }
        fun all(vararg jobs: Job, then: () -> Unit) {}
        fun use() = all(Idle(), Idle(), then = { Handler { it.stop() }; Idle().stop() })
    """
    with project({"a.kt": source}) as graph:
        file = graph.codebase.file("a.kt")
        made = [(i, file.term(i)) for i in file.sites() if file.term(i).role in flow.CALLS]
        problems = [
            overloads.misfit(term, calls.chosen(file, index).signatures[0].parameters)
            for index, term in made
        ]
    assert problems == [""] * 8


def test_a_module_that_is_not_depended_on_does_not_hide_a_standard_class():
    check("""
        //- js/build.gradle
        //- js/src/Errors.kt
        package shop
        class IllegalStateException
        fun inJs() = IllegalStateException()  //-> js/src/Errors.kt:IllegalStateException
        //- server/build.gradle
        //- server/src/Main.kt
        package shop
        fun main() = IllegalStateException()  //-> external
    """)


def test_a_factory_of_its_name_does_not_hide_a_class():
    check("""
        //- Size.kt
        fun Size(width: Int, height: Int) =
            Size(width * height)  //-> Size.kt:3
        class Size(val area: Int)
        val small = Size(1, 2)  //-> Size.kt:1
    """)


def test_a_comment_may_stand_before_a_primary_constructor():
    check("""
        //- source.kt
        class Source
        /** For its trusted caller. */
        internal constructor(size: Int) {
            fun read() {}
        }
        class Other { fun read() {} }
        fun use(source: Source) {
            source.read()  //-> source.kt:Source.read
        }
    """)


def test_a_body_after_a_delegate_and_an_annotated_declaration_are_kept():
    check("""
        //- tags.kt
        interface Tagged { fun tag() }
        class Spec(val tags: Tagged) : Tagged by tags {
            val later: Spec by lazy { make() }
            fun emit() {}
            companion object {
                fun make(): Spec = TODO()
            }
        }
        @Preview("wide") // for tablets
        @Composable
        private fun preview() {
            Spec.make().emit()        //-> tags.kt:Spec.emit
            Spec.make().later.tag()   //-> tags.kt:Tagged.tag
        }
        @Retention(RUNTIME)
        @Qualifier
        annotation class Scope
        @Scope                        //-> Scope=tags.kt:Scope
        fun emit() = preview()        //-> tags.kt:preview
    """)


@pytest.mark.parametrize(
    "code",
    [
        "for (i in 0..<last()) {}",
        'last($$"$x")',
        "map(List<*>::last)",
        "last()\n as Int",
        "when (x) {\n 1 -> y\n in 2..3 -> last()\n }",
        "when (x) {\n 1,\n 2, // even\n -> last()\n }",
        "when (x) {\n is A if last() -> 1\n else -> 2\n }",
        "}\nclass A(\n internal actual val x: Int\n)\nfun g() {\n last()",
        "when {\n x -> y\n !isOpen && last() -> 2\n }",
        "x()\n annotation.last()\n open = true\n in1.close()",
        "}\ncontext(log: Log)\nfun g() {\n last()",
        "}\nfun <T> g(): T\n where T : A {\n last()",
    ],
)
def test_syntax_that_the_grammar_lacks(code):
    packed = extract("kotlin", f"fun f() {{\n {code}\n}}\n".encode())
    assert (packed.problem, "last" in packed.mentioned) == ("", True)


def test_extensions_of_a_companion_and_those_named_like_a_property():
    check("""
        //- option.kt
        class Option(val convert: (String) -> Int) {
            fun run(text: String) {
                text.tidy()          //-> option.kt:6
            }
            companion object {
                private fun String.tidy() = this
            }
        }
        fun Int.tidy() = this
        fun Option.convert(strict: Boolean, otherwise: Int) {
            convert("1")             //-> option.kt:Option.convert
            convert(true, 0)         //-> option.kt:10
        }
    """)
