import pytest

from revgraph.graph.queries.implementations import implementations
from revgraph.graph.queries.symbols import one
from revgraph.indexer.manifests.composer import parse_composer
from support.fixtures import check, places, project


def test_names_follow_namespaces_and_every_form_of_use():
    check(r"""
        //- Shop/Tax.php
        <?php namespace Shop;
        class Tax { static function of() {} }
        function rate() {}
        const LIMIT = 1;
        //- Other/Tax.php
        <?php namespace Other;
        class Tax { static function of() {} }
        function rate() {}
        function helper() {}
        //- global.php
        <?php function helper() {} function rate() {} class Cart {}
        //- App/main.php
        <?php namespace App;
        use Shop\{Tax as Duty, function rate, const LIMIT};
        use function Other\rate as other, Other\helper as aid;
        use Other;
        use Vendor\Tax;
        Duty::of();        //-> Shop/Tax.php:Tax.of, Duty=Shop/Tax.php:Tax
        Other\Tax::of();   //-> Other/Tax.php:Tax.of
        \Shop\Tax::of();   //-> Shop/Tax.php:Tax.of
        Tax::of();         //-> external
        rate(LIMIT);       //-> Shop/Tax.php:rate, LIMIT=Shop/Tax.php:LIMIT
        other();           //-> Other/Tax.php:rate
        aid();             //-> Other/Tax.php:helper
        helper();          //-> global.php:helper
        new Cart();        //-> external
        new \Cart();       //-> global.php:Cart
        //- two.php
        <?php
        namespace A { function f() {} }
        namespace B {
            function f() {}
            f();           //-> two.php:B.f
            \A\f();        //-> two.php:A.f
        }
    """)


def test_autoloading_chooses_between_classes_of_one_full_name():
    check(r"""
        //- api/composer.json
        {"name": "x/api", "require": {"x/core": "*"}, "autoload": {"psr-4": {"App\\": "src/"}}}
        //- api/src/User.php
        <?php namespace App; class User {}
        //- api/bin/User.php
        <?php namespace App; class User {}
        //- api/bin/run.php
        <?php
        new App\User();   //-> api/src/User.php:User
        new Core\Id();    //-> core/Id.php:Id
        //- web/composer.json
        {"name": "x/web", "autoload": {"psr-4": {"App\\": "src/", "Core\\": ""}}}
        //- web/src/User.php
        <?php namespace App; class User {}
        //- web/Id.php
        <?php namespace Core; class Id {}
        //- core/composer.json
        {"name": "x/core", "autoload": {"psr-4": {"Core\\": ""}}}
        //- core/Id.php
        <?php namespace Core; class Id {}
    """)


def test_members_come_from_the_class_then_its_traits_then_its_parent():
    check("""
        //- a.php
        <?php
        class Base { function run() {} function stop() {} static function make(): static {} }
        trait Quiet { function run() {} }
        trait Loud { function run() {} }
        enum Suit { case Hearts; function label() {} }
        class Job extends Base {
            use Quiet, Loud { Loud::run insteadof Quiet; Quiet::run as whisper; }
            private Suit $stop;
            function go() {
                $this->run();            //-> a.php:Loud.run
                $this->whisper();        //-> a.php:Job.whisper
                parent::run();           //-> a.php:Base.run
                $this->stop();           //-> a.php:Base.stop
                $this->stop?->label();   //-> a.php:Suit.label, stop=a.php:Job.stop
                static::make()->go();    //-> a.php:Job.go
                Suit::Hearts->label();   //-> a.php:Suit.label
                Suit::from(1)->label();  //-> a.php:Suit.label
                new self();              //-> a.php:Job
                usort($x, [$this, 'stop']);  //-> stop=a.php:Base.stop
                $f = $this->stop(...);   //-> stop=a.php:Base.stop
            }
        }
        class Decoy { function label() {} function go() {} }
    """)


def test_types_flow_from_declarations_comments_and_instanceof():
    check("""
        //- a.php
        <?php
        class A { function run() {} function only() {} }
        interface B { function run(); }
        /** @template T */
        class Box { /** @return T */ function get() {} }
        interface Source { /** @return array<string, A> */ function all(): array; }
        class Main implements Source {
            /** @var A[]|null */
            private $many;
            private $assigned;
            function __construct(private readonly A $one) { $this->assigned = new A(); }
            function all(): array { return []; }
            /**
             * @param Box<A> $box the box
             * @param array{0: B, 1: A} $pair
             */
            function go($box, array $pair, $any, A $known) {
                $this->one->run();                            //-> a.php:A.run
                $this->assigned->run();                       //-> a.php:A.run
                $this->many[0]->run();                        //-> a.php:A.run
                $box->get()->run();                           //-> a.php:A.run
                foreach ($this->all() as $k => $a) $a->run(); //-> a.php:A.run
                array_map(fn($a) => $a->run(), $this->many);  //-> run=a.php:A.run
                [, $second] = $pair; $second->run();          //-> a.php:A.run
                /** @var B $told */
                $told = $box->get(); $told->run();            //-> a.php:B.run
                if ($any instanceof B) { $any->run(); }       //-> a.php:B.run
                $any->run();                                  //-> unknown
                if ($known instanceof B) { $known->only(); }  //-> a.php:A.only
                if (!$any instanceof A) { return; }
                $any->run();                                  //-> a.php:A.run
            }
        }
    """)


SHOP = """<?php
interface Payer { function pay(int $sum); }
class Card implements Payer {
    const FEE = 1;
    function __construct(public int $limit = 0) {}
    function pay(int $sum) {}
}
#[Card(limit: 2)]
function buy(Payer $payer) {
    $payer->pay(sum: 1);
    new Card();
}
"""


@pytest.mark.parametrize("text", [SHOP, "\ufeff" + SHOP.replace("\n", "\r\n")])
def test_queries_reach_constructors_attributes_and_implementations(text):
    with project({"a.php": text}) as graph:
        assert places(graph.callers("Card::__construct").callers) == ["a.php:11", "a.php:8"]
        (use,) = graph.callers("Card::pay").callers
        assert (use.line, use.via) == (10, "Payer.pay")
        heirs = implementations(one(graph.codebase, "Payer::pay"), [graph.codebase])
        assert [heir.qualified for heir in heirs] == ["Card.pay"]
        nodes = graph.codebase.file("a.php").nodes()
        assert [(node.qualified, node.kind) for node in nodes[2:6]] == [
            ("Card", "class"),
            ("Card.FEE", "constant"),
            ("Card.__construct", "constructor"),
            ("Card.limit", "field"),
        ]


def test_composer_json_is_read_as_saved_and_garbage_is_empty():
    saved = b'\xef\xbb\xbf{"name": "a/b",\r\n"autoload-dev": {"psr-4": {"T\\\\": ["x", "y"]}}}'
    assert parse_composer(saved)[::3] == ("a/b", {"T\\": ["x", "y"]})
    for garbage in (b"{", b"[]", b'{"name": 1, "autoload": {"psr-4": 3}}'):
        assert not any(parse_composer(garbage))
