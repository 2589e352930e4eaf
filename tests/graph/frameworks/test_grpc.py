"""gRPC clients, handlers and messages in each language, and the schema that joins them."""

from support.frameworks import check_changes, check_keys, routes_of

SCHEMA = """
    //- protos/shop.proto
    package shop.v1;
    service Cart {
      rpc GetCart(Query) returns (Basket);
    }
    message Query {
      string user_id = 1;
    }
    message Basket {
      repeated Item items = 1;
      State state = 2;
    }
    message Item {
      int32 count = 1;
    }
    enum State {
      STATE_OPEN = 0;
    }
"""
RPC = "protos/shop.proto:Cart.GetCart"
USER, COUNT = "protos/shop.proto:Query.user_id", "protos/shop.proto:Item.count"
SERVER = """
    #- cart/server.py
    import shop_pb2_grpc
    class Carts(shop_pb2_grpc.CartServicer):
        def GetCart(self, request, context):
            print(request.user_id)
        def helper(self): ...
"""
BOTH = f"cart/server.py:Carts.GetCart | {RPC}"


def test_clients_reach_the_handler_and_the_schema():
    check_keys(f"""{SCHEMA}{SERVER}
    #- py/client.py
    from shop_pb2_grpc import CartStub
    class Client:
        def __init__(self, channel):
            self.stub = CartStub(channel)
        def show(self, decoy):
            basket = self.stub.GetCart(query)  #=> {BOTH}
            decoy.GetCart()  #=> nothing
            for item in basket.items:
                print(item.count)  #=> {COUNT}
    //- go/client.go
    package main
    import pb "example.com/gen/shopv1"
    import shopv1 "example.com/gen/shop/v1"
    import "example.com/storage"
    func show() {{
        client := shopv1.NewCartClient(conn)
        basket, _ := client.GetCart(ctx, query)  //=> {BOTH}
        for _, item := range basket.GetItems() {{
            print(item.GetCount())  //=> {COUNT}
        }}
        storage.NewCartClient().GetCart()  //=> nothing
    }}
    //- java/Client.java
    import shop.v1.CartGrpc;
    class Client {{
        CartGrpc.CartBlockingStub stub;
        void show() {{
            var basket = stub.withDeadlineAfter(1).getCart(query);  //=> {BOTH}
            var item = basket.getItems(0);
            item.getCount();  //=> {COUNT}
        }}
    }}
    //- cs/Client.cs
    using Shop.V1;
    class Client {{
        async void Show(Cart.CartClient client) {{
            var basket = await client.GetCartAsync(query);  //=> {BOTH}
            var items = basket.Items;
            Print(items.Count);  //=> nothing
        }}
    }}
    //- js/client.js
    const client = new (load().shop.v1.Cart)(address);
    client.getCart({{  //=> {BOTH}
      userId: "a",  //=> {USER}
    }});
    //- rs/src/main.rs
    use shop::cart_client::CartClient;
    async fn show() {{
        let mut client = CartClient::connect(address).await?;
        client.get_cart(query).await?;  //=> {BOTH}
    }}
    #- rb/client.rb
    stub = Shop::V1::Cart::Stub.new(address)
    stub.get_cart(query)  #=> {BOTH}
    """)


def test_handlers_are_routes():
    found = routes_of(f"""{SCHEMA}{SERVER}
    //- a/server.go
    package a
    import pb "example.com/shoppb"
    type embeds struct {{ pb.UnimplementedCartServer }}
    func (s *embeds) GetCart() {{}}
    type registered struct {{}}
    func (s *registered) GetCart() {{}}
    type decoy struct {{}}
    func (s *decoy) GetCart() {{}}
    func main() {{ pb.RegisterCartServer(server, &registered{{}}) }}
    //- a/z/go.mod
    module z
    //- a/z/shop.pb.go
    package z
    type CartServer interface {{ GetCart(q int) }}
    //- a/z/server.go
    package z
    type implicit struct {{}}
    func (s implicit) GetCart(q int) {{}}
    //- b/Server.java
    class Server extends shop.v1.CartGrpc.CartImplBase {{ void getCart() {{}} }}
    //- c/Server.cs
    class Cart : Shop.V1.Cart.CartBase {{ public override void GetCart() {{}} }}
    //- d/server.js
    function read(call) {{}}
    server.addService(load().shop.v1.Cart.service, {{ getCart: read }});
    //- e/src/main.rs
    use shop::cart_server::Cart;
    struct Mine;
    impl Cart for Mine {{ fn get_cart(&self) {{}} }}
    #- f/server.rb
    class Carts < Shop::V1::Cart::Service
      def get_cart(request, call); end
    end
    """)
    assert {each.rpartition(" ")[0] for each in found} == {"GRPC /shop.v1.Cart/GetCart"}
    assert [each.rpartition(" ")[2] for each in found] == [
        *("embeds.GetCart", "registered.GetCart", "implicit.GetCart"),
        *("Server.getCart", "Cart.GetCart"),
        *("Carts.GetCart", "read", "Mine.get_cart", "Carts.get_cart"),
    ]


def test_what_a_schema_or_a_server_loses():
    check_changes(
        f"""{SCHEMA}{SERVER}
    //- web/go.mod
    module example.com/web
    //- web/pb/shop.pb.go
    package pb
    type Query struct {{ UserId string }}
    type CartClient interface {{ GetCart(q *Query) }}
    const State_STATE_OPEN = 0
    type Item struct {{}}
    //- web/show.go
    package main
    import "example.com/web/pb"
    func show(client pb.CartClient) {{
        client.GetCart(query)
        print(pb.Query{{UserId: "a"}})
        print(pb.State_STATE_OPEN)
    }}
    """,
        ("rpc GetCart => rpc Read", "removed web/show.go:4; [leftover-handler] cart/server.py:3"),
        ("def GetCart => def Read", "removed web/show.go:4"),
        ("string user_id => string owner", "removed cart/server.py:4 web/show.go:5"),
        ("STATE_OPEN = 0;\n => STATE_NEW = 0;\n", "removed web/show.go:6"),
        ("int32 count = 1; => ", ""),
        (
            "string user_id = 1; => oneof who { string user = 2; }",
            'print(pb.Query{UserId: "a"}) => print(pb.Query{Who: x}, pb.Item{UserId: "a"})',
            "request.user_id => request.user",
            "",
        ),
    )
