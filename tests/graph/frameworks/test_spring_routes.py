from support.frameworks import check_changes, check_keys, routes_of

LIBRARY = """
    //- src/main/java/a/Books.java
    package a;
    import org.springframework.web.bind.annotation.*;
    @RestController
    @RequestMapping(Books.BASE)
    class Books implements Loans {
      static final String BASE = "/books";
      @GetMapping("/{isbn:.+}") String show(String isbn) { return isbn; }
      @RequestMapping(method = {RequestMethod.POST, RequestMethod.PUT}) void save() {}
      public void lend() {}
    }
    //- src/main/java/a/Loans.java
    package a;
    import org.springframework.web.bind.annotation.PostMapping;
    interface Loans { @PostMapping(path = "/{isbn}/loans") void lend(); }
    //- src/main/java/a/Shelves.java
    package a;
    import org.springframework.web.reactive.function.server.*;
    class Shelves {
      Object all() {
        return RouterFunctions.route().path("/shelves", b -> b.GET("/{id}", this::one)).build()
          .andRoute(RequestPredicates.DELETE("/shelves"), this::clear);
      }
      void one(ServerRequest request) {}
      void clear(ServerRequest request) {}
    }
    //- src/main/kotlin/a/Tags.kt
    package a
    import org.springframework.web.bind.annotation.*
    import org.springframework.web.reactive.function.server.router
    @RestController
    class Tags {
      @GetMapping(value = ["/tags"]) fun list() = 1
      fun more() = router { "/v2".nest { GET("/tags") { ok() } } }
    }
    //- src/main/java/b/Remote.java
    package b;
    import org.springframework.cloud.openfeign.FeignClient;
    import org.springframework.web.bind.annotation.GetMapping;
    @FeignClient(name = "library", path = "/books")
    interface Remote {
      @GetMapping("/{id}") String find(String id); //=> src/main/java/a/Books.java:Books.show
    }
    //- src/main/java/b/Client.java
    package b;
    import org.springframework.web.client.*;
    class Client {
      RestTemplate rest;
      void run(RestClient given, java.util.Map<String, String> map) {
        rest.put("http://library/books", 1);     //=> src/main/java/a/Books.java:Books.save
        rest.getForObject("https://example.com/tags", null); //=> nothing
        map.put("/books", "");                   //=> nothing
        given.get().uri(b -> b.path("/tags").build()); //=> ~src/main/kotlin/a/Tags.kt:Tags.list
        RestClient.create("http://library/books").post()
          .uri(String.format("/%s/loans", id));  //=> src/main/java/a/Books.java:Books.lend
      }
    }
    //- src/test/java/a/BooksTest.java
    package a;
    import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.*;
    class BooksTest {
      void run() {
        mvc.perform(get("/books/{isbn}", 1));    //=> src/main/java/a/Books.java:Books.show
        client.delete().uri("/shelves");         //=> src/main/java/a/Shelves.java:Shelves.clear
      }
    }
    //- src/main/resources/templates/book.html
    <a th:href="@{/books/{id}(id=${book.id})}">Open</a>
    <form th:action="@{'/books/' + ${book.id} + '/loans'}" method="post"></form>
"""


def test_annotations_and_router_functions_give_routes():
    assert routes_of(LIBRARY) == [
        "POST /books Books.save",
        "PUT /books Books.save",
        "GET /books/{isbn} Books.show",
        "POST /books/{isbn}/loans Books.lend",
        "DELETE /shelves Shelves.clear",
        "GET /shelves/{id} Shelves.one",
        "GET /tags Tags.list",
        "GET /v2/tags Tags.more",
    ]


def test_each_client_reaches_its_handler():
    check_keys(LIBRARY)


def test_another_path_breaks_clients_and_links():
    page = "src/main/resources/templates/book.html"
    check_changes(
        LIBRARY,
        ("{isbn}/loans => {isbn}/lend", f"removed src/main/java/b/Client.java:11 {page}:2"),
        ("{isbn:.+} => {code}", "[old-parameter] src/main/java/a/Books.java:7"),
    )
