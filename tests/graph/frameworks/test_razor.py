from support.fixtures import check
from support.frameworks import check_changes

SHOP = """
    //- Models/Cart.cs
    using System.Collections.Generic;
    namespace Shop.Models;
    public class Cart {
        public string Owner { get; set; }
        public List<Line> Lines { get; set; }
    }
    public class Line { public int Total() => 1; }
    public class Refund { public int Total() => 2; }
    //- Controllers/CartController.cs
    public class CartController : Controller {
        public object Index() { return View(); }
    }
    //- Views/_ViewImports.cshtml
    @using Shop.Models
    //- Views/Cart/Index.cshtml
    @model Cart
    <input asp-for="Owner" /> help@Model.Owner @* @Model.Owner *@ //-> Owner=Models/Cart.cs:4
    @foreach (var line in Model.Lines) {
        <p>@line.Total().</p> //-> Models/Cart.cs:7
    }
    @{
        var first = Model.Lines[0];
        <b>@(first.Total() + 1)</b> //-> Models/Cart.cs:7
    }
    <partial name="_Footer" />
    //- Views/Shared/_Footer.cshtml
    <hr>
    //- Parts/Counter.razor
    <button @onclick="Add">@Step</button> //-> Add=Parts/Counter.razor:Add
    @code {
        [Parameter] public int Step { get; set; }
        void Add() { }
    }
    //- Parts/Home.razor
    <Counter Step="2" /> //-> Step=Parts/Counter.razor:Step
"""


def test_a_view_sees_its_model_and_a_component_its_code():
    check(SHOP)


def test_what_a_view_or_a_component_loses():
    index, counter = "Views/Cart/Index.cshtml", "Parts/Counter.razor"
    check_changes(
        SHOP,
        ("string Owner => string Buyer", f"removed {index}:2"),
        ({index: None}, "removed Controllers/CartController.cs:2"),
        ({"Views/Shared/_Footer.cshtml": None}, f"removed {index}:10"),
        ("@Step => @Size", "int Step => int Size", "removed Parts/Home.razor:1"),
        ("void Add => void Grow", f"removed {counter}:1"),
        ({counter: None}, "removed Parts/Home.razor:1"),
    )
