from revgraph.graph.resolve import calls, flow, overloads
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
