"""Edits to Protobuf and GraphQL schemas."""

from support.changes import changes, check_table

ORDER = """
    //- order.proto
    package shop;
    message Order {
      int32 count = 1;
      string note = 2;
      Item item = 3;
      reserved 7 to 9;
      oneof pay { string card = 4; }
    }
    message Item { string sku = 1; }
    message Price { double net = 1; }
    enum State { NEW = 0; PAID = 1; }
    service Orders { rpc Add(Order) returns (Item); }
"""


def test_protobuf_wire_format():
    check_table(
        ORDER,
        ("count = 1 => count = 5", "wire order.proto:3"),
        ("int32 count => string count", "wire order.proto:3"),
        ("int32 count => double weight", "wire order.proto:3"),
        ("int32 count => repeated int32 count", "wire order.proto:3"),
        ("int32 count => int64 count", "[same-encoding] order.proto:3"),
        ("int32 count => optional int32 amount", ""),
        ("string note = 2; => reserved 2;", ""),
        ("string note = 2; => string note = 2; bool gift = 5;", ""),
        ("reserved 7 to 9; => bool gift = 8;", "wire order.proto:6"),
        ("string card => sint64 card", "wire order.proto:7"),
        ("Item item => Price item", "wire order.proto:5"),
        ("Item item => shop.Item item", ""),
        ("Item => Article", ""),
        ("PAID = 1 => PAID = 2", "wire order.proto:11"),
        ("Add(Order) => Add(stream Order)", "wire order.proto:12"),
        ("returns (Item) => returns (Price)", "wire order.proto:12"),
        ("package shop => package store", "wire order.proto:12"),
    )


def test_an_edit_that_removes_a_line_of_a_schema_is_no_all_clear():
    with changes(ORDER) as impact:
        assert impact("enum State => message Gift {}\nenum State").is_clear
        assert [each.path for each in impact("string note => string memo").unanalysed] == [
            "order.proto"
        ]


def test_graphql_documents():
    check_table(
        """
        #- schema.graphql
        type Query {
          album(id: ID!): Album
        }
        type Album {
          title: String
          year: Int
        }
        #- page.graphql
        query Page {
          album(id: 1) { title, liked @client }
        }
        """,
        ("title: String => name: String", "removed page.graphql:2"),
        ("year: Int => ", ""),
        ("id: ID! => key: ID!", "signature page.graphql:2"),
        ("id: ID! => id: ID!, lang: String!", "signature page.graphql:2"),
        ("id: ID! => id: ID!, lang: String, first: Int! = 1", ""),
        ({"github.graphql": "query { viewer { login } }"}, ""),
    )
