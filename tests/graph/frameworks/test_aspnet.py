from support.frameworks import check_changes, check_keys, routes_of

STORE = """
    //- Web/Program.cs
    var app = WebApplication.Create();
    app.MapControllerRoute("default", "{controller=Home}/{action=Index}/{id?}");
    var api = app.MapGroup("/v1").WithTags("a");
    api.MapGroup("/notes").MapNotes();
    //- Web/Notes.cs
    static class Notes {
      public static void MapNotes(this RouteGroupBuilder group) {
        group.MapGet("/{id:int}", Find).WithName(nameof(Note));
        group.RequireAuthorization().MapMethods("/", [HttpMethods.Post], () => 1);
      }
      static int Find(int id) => id;
    }
    //- Web/Orders.cs
    using Microsoft.AspNetCore.Mvc;
    [Route("api/[controller]")]
    public abstract class Api : ControllerBase {}
    public class OrdersController : Api {
      [HttpGet("{id}")] public int Get(int id) => id;
      [HttpPost, Route("~/buy")]
      public object Buy() => CreatedAtRoute("Note", 1); //=> Web/Notes.cs:Notes.Find
      [NonAction] public void Help() {}
      protected void Log() {}
    }
    //- Web/Home.cs
    using Microsoft.AspNetCore.Mvc;
    public class HomeController : Controller {
      public int Index() => 1;
      [HttpPost] public object SaveAsync() =>
        RedirectToAction("Index", new { id = 1 }); //=> Web/Home.cs:HomeController.Index
    }
    //- Web/Views/Orders/Form.cshtml
    <form asp-controller="Home" asp-action="Save"></form>
    <a asp-page="/Terms">Terms</a>
    //- Web/Pages/Terms.cshtml
    @page "/legal"
    //- Web.Tests/OrdersTests.cs
    public class OrdersTests {
      public void Run(HttpClient client, Cache cache) {
        client.GetAsync($"api/orders/{id}"); //=> Web/Orders.cs:OrdersController.Get
        client.GetFromJsonAsync<int>("/v1/notes/1"); //=> Web/Notes.cs:Notes.Find
        new HttpRequestMessage(HttpMethod.Post, "/buy"); //=> Web/Orders.cs:OrdersController.Buy
        cache.GetAsync("/Home"); //=> ~Web/Home.cs:HomeController.Index
      }
    }
"""


def test_attributes_conventions_groups_and_pages_give_routes():
    assert routes_of(STORE) == [
        "ANY / HomeController.Index",
        "ANY /Home HomeController.Index",
        "ANY /Home/Index HomeController.Index",
        "ANY /Home/Index/{id} HomeController.Index",
        "POST /Home/Save HomeController.SaveAsync",
        "POST /Home/Save/{id} HomeController.SaveAsync",
        "GET /api/Orders/{id} OrdersController.Get",
        "POST /buy OrdersController.Buy",
        "GET /legal 1",
        "POST /v1/notes Notes.MapNotes",
        "GET /v1/notes/{id} Notes.Find",
    ]


def test_requests_and_links_lead_to_actions_in_any_case():
    check_keys(STORE)


def test_a_lost_path_name_or_action_breaks_its_uses():
    check_changes(
        STORE,
        ('MapGroup("/v1") => MapGroup("/v2")', "removed Web.Tests/OrdersTests.cs:4"),
        ("api/[controller] => v3/[controller]", "removed Web.Tests/OrdersTests.cs:3"),
        ("api/[controller] => API/orders", ""),
        ("SaveAsync => Store", "removed Web/Views/Orders/Form.cshtml:1"),
        ('nameof(Note) => "One"', "removed Web/Orders.cs:7"),
        ('@page "/legal" => <p>', "removed Web/Views/Orders/Form.cshtml:2"),
    )
