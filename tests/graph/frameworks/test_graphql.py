"""GraphQL's schemas, queries and resolvers, in files of their own and in strings."""

from support.frameworks import check_changes, check_keys, routes_of

APOLLO = """
    //- server/index.js
    import { gql } from "graphql-tag";
    export const typeDefs = gql`
      type Query {
        album(id: ID!): Album
      }
      type Album {
        title: String
        year: Int
      }
    `;
    function title() {}
    export const resolvers = {
      Query: {
        album() {},
      },
      Album: { title },
    };
    //- web/page.js
    export const PAGE = gql`
      query {
        album(id: 1) {  #=> Query.album | server/index.js:resolvers.Query.album
          year: title   #=> Album.title | server/index.js:title
        }
      }
      ${PARTS}
    `;
    export const decoy = `query { album }`;  //=> nothing
    #- web/card.graphql
    query { album(id: 2) { year } }
"""


def test_a_query_in_a_string_reaches_the_schema_and_the_resolver():
    check_keys(APOLLO)


def test_edits_to_a_schema_in_a_string():
    check_changes(
        APOLLO,
        ("title: String => ", "removed web/page.js:4; [leftover-resolver] server/index.js:16"),
        ("year: Int => ", "removed web/card.graphql:1"),
        ("id: ID! => key: ID!", "signature web/card.graphql:1 web/page.js:3"),
        ("id: ID! => id: ID!, lang: String", ""),
        ("album() {}, => ", "[default-resolver] web/card.graphql:1 web/page.js:3"),
    )


def test_edits_to_a_schema_file():
    check_changes(
        """
        #- schema.graphql
        type Query {
          album(id: ID): String
        }
        #- client.py
        from gql import gql
        QUERY = gql("{ album(id: 1) }")
        """,
        ("album(id: ID) => record(id: ID)", "removed client.py:2"),
        ("id: ID => key: ID", "signature client.py:2"),
    )


def test_the_resolvers_of_roots_are_routes():
    assert routes_of("""
        #- schema.graphql
        type Query { gqlgenField: Int }
        //- a.ts
        import { Query, Mutation } from "@nestjs/graphql";
        class Albums {
          @Query(() => Album, { name: "nest" })
          find() {}
        }
        //- b.ts
        import { Query } from "@nestjs/common";
        class Decoy { find(@Query("q") q) {} }
        //- Albums.java
        import org.springframework.graphql.data.method.annotation.MutationMapping;
        class Albums { @MutationMapping void spring() {} }
        //- schema.resolvers.go
        package graph
        type queryResolver struct{}
        func (r *queryResolver) GqlgenField() {}
        #- api.py
        import ariadne, graphene, strawberry
        query = ariadne.QueryType()
        @query.field("ariadne")
        def one(): ...
        class Query:
            @strawberry.field
            def straw_berry(self): ...
        class AlbumQuery(graphene.ObjectType):
            def resolve_graphene(self, info): ...
    """) == [
        "QUERY ariadne one",
        "QUERY gqlgenField queryResolver.GqlgenField",
        "QUERY graphene AlbumQuery.resolve_graphene",
        "QUERY nest Albums.find",
        "MUTATION spring Albums.spring",
        "QUERY strawBerry Query.straw_berry",
    ]
