from support.fixtures import check
from support.frameworks import check_changes

SHOP = """
    #- app/QuoteController.php
    <?php
    namespace App;
    class QuoteController {
        public function show(Quote $quote) {
            return view('quotes.show', compact('quote'))->with('title', 'Quote');
        }
    }
    #- app/Quote.php
    <?php
    namespace App;
    class Quote {
        /** @return Line[] */
        public function lines() {}
    }
    class Line { public function label() { return 1; } }
    class Note { public function label() { return 2; } }
    #- app/helpers.php
    <?php
    function money($cents) {}
    #- resources/views/quotes/show.blade.php
    <h1 title="a@b.c">{{ $title }}</h1><style>@media (width > 4em) {}</style>
    @foreach ($quote->lines() as $line)
        {!! $line->label() !!} #-> app/Quote.php:Line.label
        @include('quotes.row')
    @endforeach
    <x-card :max-size="money(1)" /> #-> money=app/helpers.php:money
    {{-- @include('quotes.legal') --}} @includeIf('quotes.legal')
    #- resources/views/quotes/row.blade.php
    @php $line->label(); @endphp #-> app/Quote.php:Line.label
    #- resources/views/quotes/legal.blade.php
    <small>Terms</small>
    #- resources/views/components/card.blade.php
    @props(['maxSize' => 1, 'tone'])
"""


def test_variables_are_followed_into_views():
    check(SHOP)


def test_what_a_view_loses():
    views = "resources/views"
    show, card = f"{views}/quotes/show.blade.php", f"{views}/components/card.blade.php"
    check_changes(
        SHOP,
        ("function lines => function rows", f"removed {show}:2"),
        ("'title' => 'heading'", f"removed {show}:1"),
        ("maxSize => limit", f"removed {show}:6"),
        ({show: None}, "removed app/QuoteController.php:5"),
        ({card: None}, f"removed {show}:6"),
        ({f"{views}/quotes/legal.blade.php": None}, f"[optional-template] {show}:7"),
    )


def test_laravel_has_a_dynamic_component_of_its_own():
    own = "app/View/Components/DynamicComponent.php"
    page = "resources/views/page.blade.php"
    fixture = f"#- {own}\n<?php class DynamicComponent {{}}\n#- {page}\n<x-dynamic-component />\n"
    check_changes(fixture, ({own: None}, f"[built-in] {page}:1"))
