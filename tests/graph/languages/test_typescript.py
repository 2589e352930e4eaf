import pytest

from revgraph.indexer import facts
from support.fixtures import check, places, project


def test_barrels_and_renamed_defaults_land_on_the_original():
    check("""
        //- decoy.ts
        export function rate() {}
        export default function total() {}
        //- tax/rate.ts
        export function rate() {}
        export const round = (n: number) => n
        function hidden() {}
        export { hidden as shown }
        export default function total() {}
        //- tax/cart.ts
        export default class { add() {} }
        //- tax/index.ts
        export * from "./rate.js"
        export * as all from "./rate"
        export { round as trim, default as sum } from "./rate"
        export { default } from "./cart"
        //- tax/use.ts
        import Basket from "."
        new Basket() //-> tax/cart.ts:default
        //- app.ts
        import Cart, { rate, trim, sum as add, shown, all, hidden } from "./tax"
        import whole from "./tax/rate"
        import { map } from "lodash"
        rate() //-> tax/rate.ts:rate
        trim(1) //-> tax/rate.ts:round
        add() //-> tax/rate.ts:total
        whole() //-> tax/rate.ts:total
        shown() //-> tax/rate.ts:hidden
        hidden() //-> unknown
        all.rate() //-> tax/rate.ts:rate
        new Cart().add() //-> tax/cart.ts:default.add
        map() //-> external
        async function later(rate: () => void) {
            const { round: cut } = await import("./tax/rate")
            cut(1) //-> tax/rate.ts:round
        }
        //- option.ts
        export class Option { default() {} }
        //- settings.ts
        export * from "./option"
        //- main.ts
        import { Option } from "./settings"
        new Option().default() //-> option.ts:Option.default
    """)


def test_receivers_follow_declared_and_inferred_types():
    check("""
        //- mail.ts
        export class Mailer {
            send() {}
            static send() {}
            static create() { return new Mailer() }
        }
        export async function connect() { return new Mailer() }
        //- app.ts
        import { Mailer, connect } from "./mail"
        import type { Socket } from "net"
        class Base<T> {
            constructor(protected item: T) {}
            start() {}
        }
        class Service extends Base<Mailer> {
            #spare = Mailer.create()
            constructor(private mailer: Mailer, private socket: Socket) {
                super(mailer) //-> app.ts:Base
            }
            start() { super.start() } //-> app.ts:Base.start
            async send(all: Map<string, Mailer[]>, named: Record<string, Mailer>, any: unknown) {
                this.mailer.send() //-> mail.ts:2
                Mailer.send() //-> mail.ts:3
                this.item.send() //-> mail.ts:2
                this.#spare?.send() //-> mail.ts:2
                this.socket.send() //-> external
                named.first.send() //-> mail.ts:2
                for (const [, list] of all) list[0]!.send() //-> mail.ts:2
                all.get("a").forEach((one) => one.send()) //-> send=mail.ts:2
                const made = await connect()
                made.send() //-> mail.ts:2
                const hooks = { run: () => this.start() } //-> app.ts:Service.start
                any.send() //-> unknown
                if (any instanceof Mailer) any.send() //-> mail.ts:2
            }
        }
    """)


def test_fluent_generic_interfaces_and_overloads():
    check("""
        //- schema.ts
        export interface Type<Out> {
            optional(): Optional<this>
            refine(test: (value: Out) => boolean): this
        }
        export interface Optional<T> extends Type<T> { unwrap(): T }
        export interface Text extends Type<Word> { min(n: number): this }
        export interface Count extends Type<number> { min(n: number): this }
        export class Word { upper() {} }
        export class Other { upper() {} }
        export declare const Text: { new (): Text }
        export function of(kind: Word): Text
        export function of(kind: Other, size: number): Count
        export function of(kind: any) { return kind }
        //- app.ts
        import * as s from "./schema"
        new s.Text().optional().unwrap().min(1) //-> schema.ts:Text.min
        s.of(new s.Other(), 1).min(1) //-> schema.ts:Count.min, of=schema.ts:13
        s.of(new s.Word()).refine((word) => word.upper()) //-> upper=schema.ts:Word.upper
        type Swapped<A, B> = Map<B, A>
        declare const words: Swapped<s.Word, s.Other>
        words.get(1).upper() //-> schema.ts:Word.upper
        test("a local value and a local type may share a name", () => {
            const text = new s.Text()
            type text = string
            text.min(1) //-> schema.ts:Text.min
        })
    """)


def test_a_declared_place_types_functions_and_literals():
    check("""
        //- app.ts
        class Reply { finish() {} }
        class Decoy { finish() {} }
        type Handler = (reply: Reply) => void
        interface Routes { home: Handler; nested: { away(reply: Reply): void } }
        declare function serve(routes: Routes): void
        const one: Handler = (reply) => reply.finish() //-> app.ts:Reply.finish
        serve({
            home: (reply) => reply.finish(), //-> app.ts:Reply.finish
            nested: { away(reply) { reply.finish() } }, //-> app.ts:Reply.finish
        })
        function make(): Handler { return (reply) => reply.finish() } //-> app.ts:Reply.finish
        describe("set up in one callback, used in another", () => {
            let reply
            before(() => { reply = new Reply() })
            it("ends", () => reply.finish()) //-> finish=app.ts:Reply.finish
        })
    """)


def test_namespaces_merge_and_globals_are_found():
    check("""
        //- env.d.ts
        declare function track(): void
        //- setup.ts
        export function report() {}
        //- extra.d.ts
        export {}
        declare global { function report(): void }
        //- shape.ts
        export const Shape = { area() {} }
        export namespace Shape.Kinds { export class Round { area() {} } }
        function main() {}
        namespace main { export function help() {} }
        export = main
        //- app.ts
        import { Shape } from "./shape"
        import run = require("./shape")
        declare const round: Shape.Kinds.Round
        round.area() //-> shape.ts:Shape.Kinds.Round.area
        Shape.area() //-> shape.ts:Shape.area
        run.help() //-> shape.ts:main.help
        track() //-> env.d.ts:track
        report() //-> extra.d.ts:global.report
    """)


def test_syntax_that_the_grammar_lacks_is_read():
    fixture = """
        //- box.ts
        export type * from "./other"
        export type Message = `use \\`Box\\``
        export interface Box<in out A, out E = never> { open(): A }
        export declare const map: {
            /**
             * Data last.
             */
            <A>(f: A): (self: A) => Box<A> // curried
            // Data first.
            <A>(self: Box<A>, f: A): Box<A>
        }
        //- app.ts
        import { map } from "./box"
        map(1, 2).open() //-> box.ts:3, map=box.ts:4
    """
    check(fixture)
    with project(fixture) as graph:
        assert graph.codebase.file("box.ts").facts.problem == ""


def test_components_decorators_and_hoisted_functions_are_calls():
    check("""
        //- ui.tsx
        export const Button = () => <button />
        export const Menu = { Item: () => null }
        export function sealed(target) {}
        export function button() {}
        //- app.tsx
        import { Button, Menu, sealed, button } from "./ui"
        @sealed //-> ui.tsx:sealed
        export class Page {}
        export function App() {
            const early = later() //-> app.tsx:App.later
            function later() {}
            return (
                <Button> {/* */} //-> ui.tsx:Button
                    <Menu.Item /> //-> ui.tsx:Menu.Item
                    <button />
                </Button>
            )
        }
    """)


def test_values_pass_through_react_and_through_the_window():
    check("""
        //- store.tsx
        import React, { createContext, useEffect, useRef } from "react"
        export class Store { save() {} }
        export class Decoy { save() {} }
        declare global { interface Window { store: Store } }
        const Shared = createContext<Store | null>(null)
        const Item: React.FC<{ store: Store }> = ({ store }) => {
            store.save() //-> store.tsx:Store.save
            React.useContext(Shared).save() //-> store.tsx:Store.save
            useRef(new Store()).current.save() //-> store.tsx:Store.save
            useEffect(() => {}) //-> external
        }
        export default function Menu() {}
        Menu.Entry = Item
        declare function register<T extends { run(store: Store): void }>(action: T): T
        register({ run: (store) => store.save() }) //-> save=store.tsx:Store.save
        //- index.ts
        import Bar from "./store"
        export { Bar }
        //- app.tsx
        import { Bar } from "./index"
        window.store.save() //-> store.tsx:Store.save
        window.save() //-> external
        const one = <Bar /> //-> store.tsx:Menu
        const two = <Bar.Entry /> //-> store.tsx:Item
    """)


SHAPES = """
    //- shapes.ts
    export interface Shape { area(): number }
    export class Square implements Shape { area() { return 1 } }
    export const dot: Shape = { area() { return 0 } }
    export class Field { area() { return 2 } }
    export enum Unit { Metre }
    export function measure(shape: Shape, unit?: Unit, ...rest: string[]) {
        return shape.area()
    }
    const all = [new Square()].map(measure)
"""


def test_calls_through_an_interface_reach_its_implementations():
    with project(SHAPES) as graph:
        found = graph.implementations("Shape").implementations
        assert [item.name for item in found] == ["Square"]
        for method in ("Square.area", "dot.area"):
            [use] = graph.callers(method).callers
            assert (use.line, use.via) == (7, "Shape.area")
        assert graph.callers("Field.area").callers == []


def test_definitions_say_what_callers_must_pass():
    with project(SHAPES) as graph:
        [measure] = graph.codebase.defined("measure")
        flags = [parameter.flags for parameter in measure.definition.parameters]
        assert flags == [0, facts.OPTIONAL, facts.REST]
        assert not measure.flags & facts.PRIVATE
        assert graph.codebase.defined("all")[0].flags & facts.PRIVATE


@pytest.mark.parametrize("start, ending", [("", "\n"), ("\ufeff", "\r\n")])
def test_lines_survive_a_bom_and_crlf(start, ending):
    files = {
        "tsconfig.json": '{\n// aliases\n"compilerOptions": {"paths": {"lib": ["./a.ts"],}}}\n',
        "a.ts": "/**\n * é😀\n */\nexport function run() {}\n",
        "b.js": "import { run } from 'lib'\n/**\n * @type {string}\n */\nconst a = run()\n",
        "c.vue": "<script setup>\nimport { run } from 'lib'\n</script>\n<p>{{ run() }}</p>\n",
    }
    with project({p: start + text.replace("\n", ending) for p, text in files.items()}) as graph:
        assert places(graph.callers("a.ts:4").callers) == ["b.js:5", "c.vue:4"]


def test_a_prototype_has_the_members_of_an_instance():
    check("""
        //- m.ts
        class Cart { total() {} }
        class Till { total() {} }
        Cart.prototype.total() //-> m.ts:Cart.total
    """)


def test_an_index_file_is_searched_without_parsing_the_modules_that_lack_the_name():
    files = {f"lib/m{n}.ts": f"export function f{n}() {{}}\n" for n in range(9)} | {
        "lib/index.ts": "".join(f"export * from './m{n}'\n" for n in range(9)),
        "index.ts": "export * from './lib'\nexport * from './old'\n",
        "old.js": "module.exports = require('./lib/m8')\n",
        "app.ts": "import { f0 } from './index'\nexport function run() { f0() }\n",
    }
    with project(files) as graph:
        assert [use.path for use in graph.dependencies("run").dependencies] == ["lib/m0.ts"]
        assert graph.snapshot.extracted <= 6
