"""Names in Protobuf and GraphQL files."""

from support.fixtures import check


def test_protobuf_types_by_scope_package_and_nearest_copy():
    check("""
        //- protos/money.proto
        package shop.common;
        message Money {}
        message Item {}
        //- cart/protos/money.proto
        package shop.common;
        message Money {}
        //- protos/order.proto
        package shop.orders;
        import "money.proto";
        message Order {
          message Item {}
          Item item = 1;                    //-> Item=protos/order.proto:Order.Item
          common.Item other = 2;            //-> Item=protos/money.proto:Item
          map<string, .shop.common.Money> m = 3;  //-> Money=protos/money.proto:Money
          google.protobuf.Empty none = 4;   //-> Empty=external
        }
        service Orders {
          rpc Add(Order.Item) returns (Order);  //-> Item=protos/order.proto:Order.Item
        }
        //- cart/protos/cart.proto
        package shop.common;
        message Cart { Money total = 1; }   //-> Money=cart/protos/money.proto:Money
    """)


def test_graphql_selections_follow_the_types_of_their_fields():
    check("""
        #- schema.graphql
        schema { query: Root }
        type Root { albums(filter: Filter): [Album!]! }
        type Album { title: String }
        type Track { title: String }
        input Filter { order: Order }
        enum Order { NEWEST }
        #- more.graphql
        extend type Album { tracks: [Track] }
        #- page.graphql
        query Page {
          albums(filter: {         #-> albums=schema.graphql:Root.albums
            order:                 #-> order=schema.graphql:Filter.order
            NEWEST}) {             #-> NEWEST=schema.graphql:Order.NEWEST
            tracks: title          #-> schema.graphql:Album.title
            tracks {               #-> more.graphql:Album.tracks
              title                #-> schema.graphql:Track.title
              ...Parts             #-> page.graphql:Parts
            }
          }
        }
        fragment Parts on Track { title }  #-> schema.graphql:Track.title
    """)
