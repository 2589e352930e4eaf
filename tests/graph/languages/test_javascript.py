from support.fixtures import check, places, project


def test_commonjs_in_each_of_its_forms():
    check("""
        //- decoy.js
        exports.trim = function () {}
        exports.pad = function () {}
        //- text.js
        function trim() {}
        module.exports = { trim, cut: trim, pad() { this.trim() } } //-> text.js:trim
        //- named.js
        exports.one = () => exports.two() //-> named.js:two
        module.exports.two = function () {}
        //- main.js
        module.exports = function start() {}
        module.exports.stop = function () {}
        //- again.js
        module.exports = require("./text")
        //- server.js
        var server = exports = module.exports = {}
        server.listen = function () {}
        //- entry.js
        module.exports = require("./main")
        //- app.js
        require("./server").listen() //-> server.js:server.listen
        const entry = require("./entry")
        entry.stop() //-> main.js:stop
        const text = require("./text")
        const { cut: snip, pad } = require("./again")
        const first = require("./named").one
        const go = require("./main")
        text.trim() //-> text.js:trim
        snip() //-> text.js:trim
        pad() //-> text.js:exports.pad
        first() //-> named.js:one
        go() //-> main.js:start
        go.stop() //-> main.js:stop
        require("./named").two() //-> named.js:two
        require("fs").trim() //-> external
        //- modern.mjs
        import begin from "./main.js"
        import named, { two } from "./named.js"
        begin() //-> main.js:start
        named.one() //-> named.js:one
        two() //-> named.js:two
    """)


def test_prototypes_and_assigned_members():
    check("""
        //- app.js
        const util = require("util")
        class Decoy { bark() {} eat() {} handle() {} }
        function Animal() { this.friend = new Dog() }
        Animal.prototype.eat = function () { this.friend.bark() } //-> app.js:Dog.bark
        function Dog() {}
        util.inherits(Dog, Animal)
        Dog.prototype.bark = function () { this.eat() } //-> app.js:Animal.eat
        Dog.adopt = function () { return new Dog() }
        Dog.adopt().bark() //-> app.js:Dog.bark
        var router = Object.create(null)
        router.handle = function () {}
        router.use = function () { this.handle() } //-> app.js:router.handle
        function log() {}
        log.handle = () => {}
        log.handle() //-> app.js:log.handle
        class View {
            constructor() { this.draw = this.draw.bind(this) }
            draw() {}
        }
        new View().draw() //-> app.js:18
    """)


def test_a_returned_literal_hands_out_its_functions():
    check("""
        //- counter.js
        export function useCounter() {
            function add() {}
            return { add }
        }
        export function add() {}
        //- app.js
        import { useCounter } from "./counter"
        useCounter().add() //-> counter.js:useCounter.add
        function view() {
            const { add } = useCounter()
            add() //-> counter.js:useCounter.add
        }
    """)


def test_jsdoc_gives_types():
    check("""
        //- shop.js
        export class Cart { total() {} }
        export class Order { total() {} }
        //- app.js
        /** @import { Order } from "./shop.js" */
        /** @typedef {import("./shop.js").Cart} Basket */
        /**
         * @typedef {Object} Visit
         * @property {Basket[]} baskets
         */
        /**
         * @param {Visit} visit
         * @param {Map<string, Order>} [orders]
         * @returns {Promise<Order | null>}
         */
        export async function pay(visit, orders, other) {
            visit.baskets[0].total() //-> shop.js:Cart.total
            orders.get("a").total() //-> shop.js:Order.total
            other.total() //-> unknown
            const paid = await pay(visit)
            paid.total() //-> shop.js:Order.total
            /** @type {Basket} */
            const one = other.one
            one.total() //-> shop.js:Cart.total
            const cast = /** @type {Order} */ (other)
            cast.total() //-> shop.js:Order.total
        }
        /** @param {Cart} never_imported */
        const count = (never_imported) => never_imported.total() //-> unknown
    """)


def test_scripts_share_their_names_but_modules_do_not():
    check("""
        //- a.js
        function shared() {}
        //- module.js
        export function apart() {}
        //- b.js
        shared() //-> a.js:shared
        apart() //-> external
    """)


def test_vue_scripts_and_templates():
    fixture = """
        //- nuxt.config.ts
        //- composables/time.ts
        export function useTime() {}
        //- components/base/Card.vue
        <template><div /></template>
        //- MyList.vue
        <template>
          <p @click="grow(1)" /> //-> MyList.vue:default.methods.grow
        </template>
        <script>
        export default {
          mounted() { this.grow() }, //-> MyList.vue:default.methods.grow
          methods: { grow() {} },
          computed: { size() { return this.grow() } }, //-> MyList.vue:default.methods.grow
        }
        </script>
        //- Page.vue
        <!-- <script>function save() {}</script> -->
        <script setup lang="ts" generic="T extends Array<string>">
        import MyList from "./MyList.vue"
        function save(): void {}
        useTime() //-> composables/time.ts:useTime
        const t = 1
        </script>
        <template>
          <my-list //-> MyList.vue:default
            @change="save" /> //-> save=Page.vue:4
          <BaseCard /> //-> components/base/Card.vue:default
          <RouterLink /> //-> external
          {{ $t("a global, not the local") }}
        </template>
    """
    check(fixture)
    with project(fixture) as graph:
        assert graph.callers("t").callers == []


def test_svelte_markup_uses_what_the_scripts_declare():
    fixture = """
        //- src/lib/Row.svelte
        <script module>export function label() {}</script>
        <script>export function reset() {}</script>
        //- src/Page.svelte
        <script lang="ts">
          import Row, { label } from "$lib/Row.svelte"
          const item = 1; let row: ReturnType<typeof Row>; row.reset() //-> src/lib/Row.svelte:reset
        </script>
        <p>label() is prose, and {"label()"} is a string</p>
        {#each [] as item}
          <Row title={label(item)} /> //-> Row=src/lib/Row.svelte:default
        {/each}
        <style>p { label: 1 }</style>
    """
    check(fixture)
    with project(fixture) as graph:
        assert places(graph.callers("label").callers) == ["src/Page.svelte:7"]
        assert graph.callers("item").callers == []
