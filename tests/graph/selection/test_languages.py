"""How each language loads code, and so which of its tests a change selects."""

from support.changes import changes
from support.selection import check


def test_javascript_workspaces_barrels_and_set_up_files():
    fixture = """
    #- package.json
    {"workspaces": ["packages/*"]}
    #- packages/core/package.json
    {"name": "@acme/core", "main": "build/out.js"}
    #- packages/core/jest.config.js
    module.exports = {
      setupFiles: ["<rootDir>/src/prepare.ts"],
      collectCoverageFrom: ["src/**/*.ts"],
    };
    #- packages/core/src/prepare.ts
    globalThis.ready = true;
    #- packages/core/src/all.ts
    export * from "./sum";
    export { default as max } from "./max";
    #- packages/core/src/sum.ts
    export function sum() {
      return "sum";
    }
    #- packages/core/src/max.ts
    export default () => "max";
    #- packages/core/src/lazy.ts
    export default function Page() {
      return "lazy";
    }
    #- packages/core/test/sum.test.ts
    import { sum } from "../src/all";
    it("adds", () => sum());
    #- packages/core/test/max.test.ts
    import { max } from "../src/all";
    it("picks", () => max());
    #- packages/core/test/every.test.ts
    import * as all from "../src/all";
    it("calls", () => Object.values(all).map((each) => each()));
    #- packages/core/test/lazy.test.ts
    it("renders", () => render(lazy(() => import("../src/lazy"))));
    #- packages/web/package.json
    {"name": "web", "dependencies": {"@acme/core": "*"}}
    #- packages/web/web.test.js
    const core = require("@acme/core");
    it("works", () => core.run());
    #- packages/docs/package.json
    {"name": "site"}
    #- packages/docs/style.js
    exports.style = function () {
      return "style";
    };
    #- packages/docs/style.test.js
    const { style } = require("@unknown/docs/style");
    it("works", () => style());
    """
    check(
        fixture,
        ('return "sum" => return 1', "every sum web"),
        ('"max"; => 1;', "every max web"),
        ('return "lazy" => return 1', "lazy web"),
        ("ready = true => ready = false", "every lazy max sum web"),
        ('return "style" => return 1', "style"),
        ({"packages/docs/__mocks__/fs.js": "exports.read = 1;"}, "style"),
    )


def test_go_packages_and_rust_crates_are_built_whole():
    fixture = """
    #- go.mod
    module acme.dev/shop
    #- tax/tax.go
    package tax
    func Rate() int { return 1 }
    #- tax/init.go
    package tax
    func init() { println("tax") }
    #- tax/tax_test.go
    package tax
    func TestRate(t *testing.T) {}
    #- tax/testdata/rates.txt
    one
    #- cart/cart.go
    package cart
    import _ "acme.dev/shop/tax"
    #- cart/cart_test.go
    package cart_test
    func TestCart(t *testing.T) {}
    #- mail/mail_test.go
    package mail
    func TestMail(t *testing.T) {}
    #- rust/Cargo.toml
    [workspace]
    members = ["base", "user", "apart"]
    #- rust/base/Cargo.toml
    [package]
    name = "base-kit"
    #- rust/base/src/lib.rs
    mod inline;
    pub fn one() -> u8 { 11 }
    #- rust/base/src/inline.rs
    #[test]
    fn works() {}
    #- rust/user/Cargo.toml
    [package]
    name = "user"
    [dependencies]
    base-kit = { workspace = true }
    #- rust/user/tests/user.rs
    #[test]
    fn uses() {}
    #- rust/apart/Cargo.toml
    [package]
    name = "apart"
    #- rust/apart/tests/apart.rs
    #[test]
    fn stands() {}
    """
    check(
        fixture,
        ('println("tax") => panic("tax")', "cart_test tax_test"),
        ("func TestRate => func TestTax", "tax_test"),
        ({"tax/testdata/rates.txt": "two"}, "tax_test"),
        ({"tax/init.go": None}, "cart_test tax_test"),
        ("{ 11 } => { 12 }", "inline user"),
        ("fn uses => fn needs", "user"),
    )


SPRING = """
    #- pom.xml
    <project/>
    #- src/main/java/shop/OrderController.java
    package shop;
    @Controller
    class OrderController {
        @GetMapping("/orders")
        String list() { return "orders" + Money.format(); }
    }
    #- src/main/java/shop/Money.java
    package shop;
    class Money {
        static String format() { return "money"; }
    }
    #- src/main/resources/application.properties
    port=1
    #- src/test/java/shop/WebTests.java
    package shop;
    import org.springframework.boot.test.context.SpringBootTest;
    @SpringBootTest
    class WebTests { @Test void lists() { mvc.perform(get("/orders")); } }
    #- src/test/java/shop/MoreWebTests.java
    package shop;
    class MoreWebTests extends WebTests {}
    #- src/test/java/shop/MoneyTests.java
    package shop;
    class MoneyTests { @Test void formats() { Money.format(); } }
    """


def test_a_context_test_may_load_any_class_or_resource():
    check(
        SPRING,
        ('"orders" + => "all" +', "MoreWebTests WebTests"),
        ('return "money" => return "cash"', "all"),
        ({"src/main/java/shop/Money.java": None}, "all"),
    )


def test_languages_that_load_by_name():
    fixture = """
    #- rails/Gemfile
    #- rails/config/application.rb
    class Application < Rails::Application; end
    #- rails/app/controllers/orders_controller.rb
    class OrdersController < ApplicationController
      def index = "ruby"
    end
    #- rails/test/orders_test.rb
    class OrdersTest < ActionDispatch::IntegrationTest; end
    #- php/composer.json
    {}
    #- php/src/Tax.php
    <?php class Tax { function rate() { return "php"; } }
    #- php/tests/TaxTest.php
    <?php class TaxTest { function testIt() { new Tax(); } }
    #- php/tests/OtherTest.php
    <?php class OtherTest { function testIt() {} }
    #- net/Shop/Shop.csproj
    <Project/>
    #- net/Shop/Words.cs
    static class Words { public static string Slug(this string s) { return "csharp"; } }
    #- net/Shop.Tests/Shop.Tests.csproj
    <Project><ProjectReference Include="../Shop/Shop.csproj"/></Project>
    #- net/Shop.Tests/SlugTests.cs
    class SlugTests { [Fact] void Slugs() { "a".Slug(); } }
    #- net/Shop.Tests/ApiTests.cs
    class ApiTests : WebApplicationFactory<Program> { [Fact] void Gets() {} }
    #- net/Shop.Tests/PlainTests.cs
    class PlainTests { [Fact] void Adds() {} }
    #- ios/Sources/Kit/Trim.swift
    extension String { func trimmed() -> String { return "swift" } }
    #- ios/Tests/KitTests/TrimTests.swift
    class TrimTests: XCTestCase { func testIt() { "a".trimmed() } }
    #- ios/Tests/KitTests/PadTests.swift
    class PadTests: XCTestCase { func testIt() {} }
    #- android/src/main/kotlin/Pad.kt
    package kit
    fun pad() = "kotlin"
    #- android/src/test/kotlin/KitTest.kt
    package kit
    class KitTest { @Test fun pads() { pad() } }
    #- c/hash.h
    int hash(void);
    #- c/hash.c
    int hash(void) { return 12345; }
    #- c/hash_test.cc
    #include "hash.h"
    TEST(Hash, Works) { hash(); }
    #- c/list_test.cc
    TEST(List, Works) {}
    """
    check(
        fixture,
        ('"ruby" => 1', "orders_test"),
        ('"php" => 1', "TaxTest"),
        ("class Tax { => class Duty {", "TaxTest"),
        ('"csharp" => ""', "ApiTests SlugTests"),
        ('"swift" => ""', "TrimTests"),
        ('"kotlin" => 1', "KitTest"),
        ("12345 => 1", "hash_test"),
    )


def test_code_that_a_framework_may_run_is_never_called_untested():
    with changes(SPRING) as impact:
        assert not impact('"orders" + => "all" +').untested
    fixture = """
    #- app/views.py
    def routed():
        return "routed"
    def named():
        return "named"
    def spare():
        return "spare"
    class Order:
        def badge(self):
            return "badge"
    #- app/urls.py
    from app import views
    urlpatterns = [path("", views.routed)]
    handler404 = "app.views.named"
    #- app/templates/order.html
    {{ order.badge }}
    #- app/plugins/csv.py
    def run():
        return "found"
    """
    with changes(fixture) as impact:
        words = ("routed", "named", "spare", "badge", "found")
        found = impact(*[f'return "{word}" => return 1' for word in words])
    assert [symbol.symbol for symbol in found.untested] == ["spare"]


def test_an_importer_may_return_its_local_functions():
    # With three definitions before it, `inner` has the same number as a definition and as a term.
    fixture = """
    //- tax.ts
    export function rate() { return 1; }
    //- cart.ts
    import { rate } from "./tax";
    function a() {} function b() {} function c() {}
    export function make() { function inner() {}; return { inner }; }
    //- tax.test.ts
    import { rate } from "./tax";
    test("rate", () => rate());
    //- cart.test.ts
    import { make } from "./cart";
    test("make", () => make());
    """
    check(fixture, ("return 1 => return 2", "tax"))
