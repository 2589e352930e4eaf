"""The languages that have only a basic graph."""

import pytest

from revgraph.indexer.extract import extract
from revgraph.indexer.languages import LANGUAGES, basic_language
from support.changes import changes
from support.fixtures import check, places, project, split
from support.fuzzing import mangled

# Where a language has modules, a namesake in another one is a decoy.
PROJECT = """
    #- astro/Card.astro
    ---
    function price(a) { return a }
    const total = price(1)  #-> ~astro/Card.astro:price
    ---
    <p>{total}</p>
    #- bash/lib/log.sh
    warn() { echo "$1"; }
    #- bash/old/log.bash
    stop() { exit; }
    #- bash/deploy
    #!/bin/sh
    . "$HERE/lib/log.sh"
    warn x  #-> ~bash/lib/log.sh:warn
    stop  #-> unknown
    #- clojure/shop/sales_tax.clj
    (ns shop.sales-tax)
    (defn ^:pure rate-of? [x] x)
    #- clojure/shop/cart.clj
    (ns shop.cart (:require [shop.sales-tax :as t]))
    (defn rate-of? [x] (t/rate-of? x))  #-> ~clojure/shop/sales_tax.clj:rate-of?
    #- cuda/add.cu
    __global__ void add(int *a) {}
    void run() { add<<<1, 2>>>(0); }  #-> ~cuda/add.cu:add
    #- elixir/tax.ex
    defmodule Shop.Tax do
      @spec rate(atom) :: float
      def rate(:pt), do: 1
      def rate(other) when is_atom(other), do: 2
    end
    #- elixir/cart.ex
    defmodule Shop.Cart do
      def rate(x), do: Shop.Tax.rate(x)  #-> ~elixir/tax.ex:Shop.Tax.rate
      def other(x), do: Enum.rate(x)  #-> unknown
      def piped(x), do: x |> rate  #-> ~elixir/cart.ex:Shop.Cart.rate
    end
    #- erlang/tax.erl
    -module(tax).
    rate(pt) -> 1;
    rate(_) -> 2.
    #- erlang/cart.erl
    rate(X) -> tax:rate(X).  #-> ~erlang/tax.erl:rate
    #- groovy/Cart.groovy
    class Cart {
        def rate(x) { x }
        void total() {
            rate(1)  #-> ~groovy/Cart.groovy:Cart.rate
        }
    }
    #- haskell/Shop/Tax.hs
    rate :: Int -> Int
    rate 0 = 1
    rate x = x
    #- haskell/Cart.hs
    import qualified Shop.Tax as T
    rate x = T.rate x  #-> rate=~haskell/Shop/Tax.hs:rate
    #- julia/cart.jl
    rate(x::T) where T = x
    function total(x)::Int
        rate(x)  #-> ~julia/cart.jl:rate
    end
    #- lua/shop/tax.lua
    function M.rate(x) end
    #- lua/cart.lua
    local t = require("shop.tax")
    local function rate(x) return t.rate(x) end  #-> ~lua/shop/tax.lua:M.rate
    #- objc/Cart.m
    @implementation Cart
    - (int)rate:(int)a in:(int)b { return 1; }
    - (int)total { return [self rate:1 in:2]; }  #-> ~objc/Cart.m:Cart.rate
    @end
    #- ocaml/tax.ml
    let rate x = x
    #- ocaml/cart.ml
    let rate x = Tax.rate x  #-> ~ocaml/tax.ml:rate
    #- perl/Shop/Tax.pm
    package Shop::Tax;
    sub rate { 1 }
    #- perl/cart.pl
    sub rate { Shop::Tax::rate(1) }  #-> ~perl/Shop/Tax.pm:rate
    #- powershell/tax.ps1
    function Get-Rate { 1 }
    #- powershell/bin/cart.ps1
    Get-Rate 1  #-> ~powershell/tax.ps1:Get-Rate
    #- r/tax.R
    tax.rate <- function(x) x
    #- r/cart.R
    total <- function(x) tax.rate(x)  #-> ~r/tax.R:tax.rate
    #- scala/Tax.scala
    object Tax { def rate(x: Int) = x }
    #- scala/Cart.scala
    class Cart { def rate = Tax.rate(1) }  #-> ~scala/Tax.scala:Tax.rate
    #- solidity/lib/Owned.sol
    contract Owned { modifier owner() { _; } }
    #- solidity/Cart.sol
    import "./lib/Owned.sol";
    contract Cart is Owned { function f() public owner {} }  #-> ~solidity/lib/Owned.sol:Owned.owner
    #- terraform/variables.tf
    variable "name" {}
    #- terraform/main.tf
    locals { name = var.name }  #-> name=~terraform/variables.tf:var.name
    resource "bucket" "logs" { a = local.name }  #-> name=~terraform/main.tf:local.name
    output "id" { value = bucket.logs.id }  #-> logs=~terraform/main.tf:bucket.logs
    #- zig/tax.zig
    pub fn rate(x: u8) u8 { return x; }
    #- zig/cart.zig
    const t = @import("tax.zig");
    fn rate() u8 { return t.rate(1); }  #-> ~zig/tax.zig:rate
"""


def test_a_use_is_inferred_from_its_name_in_every_language():
    covered = set(map(basic_language, split(PROJECT)[0]))
    assert covered >= {name for name, language in LANGUAGES.items() if language.is_basic}
    check(PROJECT)


def test_broken_sources_raise_nothing():
    for path, text in split(PROJECT)[0].items():
        for odd in mangled(text, rounds=3):
            assert extract(basic_language(path) or "bash", odd.encode()).facts


def test_an_answer_says_that_the_graph_is_basic_and_keeps_what_it_missed_as_mentions():
    files = {
        "tax.lua": "function rate() end\nfunction hides(rate) rate() end\n",
        "cart.lua": "rate()\napply(rate)\n",
    }
    with project(files) as graph:
        answer = graph.callers("rate")
    assert [(use.path, use.line, use.confidence) for use in answer.callers] == [
        ("cart.lua", 1, "inferred")
    ]
    assert sorted(places(answer.mentions)) == ["cart.lua:2", "tax.lua:2"]
    assert "only a basic graph" in answer.notes[0]


def test_its_files_still_mention_the_symbols_of_other_languages():
    files = {"app.py": "def serve(): ...\n", "run.sh": "curl http://host; python -c 'serve()'\n"}
    with project(files) as graph:
        assert places(graph.callers("serve").mentions) == ["run.sh:1"]


@pytest.mark.parametrize(
    ("language", "text", "defined"),
    [
        ("objective-c", "function y = rate(x)\n  y = x;\nend\n", []),  # MATLAB
        ("powershell", "$x = ]] @@\nfunction script:Get-A {\n  ]] (\n}\n", ["Get-A"]),
        ("haskell", "f :: Int\nf = g where g = 1\n", ["f"]),
        ("scala", "def f = { val local = 1; local }\n", ["f"]),
    ],
)
def test_what_is_a_definition(language, text, defined):
    assert extract(language, text.encode()).defined == defined


def test_a_change_is_never_a_finding_and_never_an_all_clear():
    fixture = """
        #- tax.lua
        function rate(country) return 1 end
        #- cart.lua
        print(rate("pt"))
        """
    with changes(fixture) as impact:
        renamed, edited = impact("function rate => function tax"), impact("return 1 => return 2")
    assert (renamed.breakages, places(renamed.unconfirmed)) == ([], ["cart.lua:1"])
    with changes({"a.lua": "function M.rate() end\n", "b.lua": "M.rate()\n"}) as impact:
        [use] = impact("function M.rate => function M.tax").unconfirmed
    assert "only likely to mean it" in use.reason
    assert [(each.path, "basic graph" in each.reason) for each in edited.unanalysed] == [
        ("tax.lua", True)
    ]
    assert [places(each.callers) for each in edited.symbols] == [["cart.lua:1"]]
