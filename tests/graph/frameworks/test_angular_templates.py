from support.fixtures import check
from support.frameworks import check_changes

SHOP = """
    //- src/app/till.ts
    export class Till { open() { return 1 } }
    export class Door { open() { return 2 } }
    //- src/app/cart.ts
    import { Component, inject, signal, OnInit } from "@angular/core"
    import { Till } from "./till"
    @Component({ selector: "app-cart", templateUrl: "./cart-page.html" })
    export class Cart implements OnInit {
      till = inject(Till)
      tills = signal<Till[]>([])
      item = 0
      clear(all: boolean) { return all }
    }
    //- src/app/cart-page.html
    <button (click)="till.open(); clear(true)"></button> //-> open=src/app/till.ts:Till.open
    @for (item of tills(); track item; let i = $index) {
      @if (i > 0 && item; as shown) { {{ item.open() | money: (i ? 1 : 2) : "x" }} } }
    @for (one of tills(); track one) { {{ one.open() }} } //-> open=src/app/till.ts:1
    <p *ngFor="let one of tills(); let i = index">{{ one.open() }}</p> //-> src/app/till.ts:1
    <app-price [amount]="item" (paid)="clear($event)" /> //-> item=src/app/cart.ts:Cart.item
    <app-price title="x" [unit]="1" /> //-> unit=src/app/price.ts:Price.currency
    <!-- {{ clear() }} -->
    //- src/app/price.ts
    import { Component, Input, Pipe, input, output } from "@angular/core"
    @Component({ selector: "app-price", template: `
      <b>{{ label() }}</b>` }) //-> label=src/app/price.ts:Price.label
    export class Price {
      @Input() amount = 0
      currency = input.required<number>({ alias: "unit" })
      paid = output()
      title = "not an input"
      label() { return "" }
    }
    @Pipe({ name: "money" })
    export class Money {}
"""


def test_a_template_sees_its_component_and_the_inputs_of_others():
    check(SHOP)


def test_what_a_template_loses():
    page = "src/app/cart-page.html"
    check_changes(
        SHOP,
        ("clear(all: boolean) { return all } => ", f"removed {page}:1 {page}:6"),
        ("(all: boolean) => (all: boolean, now: Date)", f"signature {page}:1 {page}:6"),
        ("(all: boolean) => ()", f"[extra-argument] {page}:1 {page}:6"),
        ("clear(all => async clear(all", f"[result-dropped] {page}:1 {page}:6"),
        ("label() { => caption() {", "removed src/app/price.ts:3"),
        ("@Input() amount => amount", f"removed {page}:6"),
        ('@Input() amount => @Input("amount") value', ""),
        ('alias: "unit" => alias: "coin"', f"removed {page}:7"),
        ("paid = output() => ", f"[plain-attribute] {page}:6"),
        ('title = "not an input" => ', ""),
        ('"app-price" => "app-cost"', f"removed {page}:6 {page}:7"),
        ('"money" => "cash"', f"removed {page}:3"),
        ({page: None}, "removed src/app/cart.ts:3"),
    )
