from support.frameworks import check_changes, check_keys, routes_of

PETS = """
    #- docs/openapi.yaml
    %YAML 1.2
    ---
    openapi: 3.1.0
    servers:
      - url: https://pets.example.com/{version}
        variables: {version: {default: v1}}
    paths:
      # One pet
      "/pets/{pet-id}":
        parameters: []
        get: {operationId: show}
        delete:
          operationId: remove
      /cats: *shared
    #- swagger.json
    {"swagger": "2.0", "basePath": "/old", "paths": {"/toys": {"post": {}}}}
    #- api.json
    {"paths": {"/decoy": {"get": {}}}}
    #- web/sdk.gen.ts
    client.post({ url: "/old/toys" });                                 //=> POST /old/toys
    request({ path: `/pets/{x}`.replace("{x}", x), method: "GET" });   //=> ~GET /v1/pets/{pet_id}
    #- web/pets.ts
    import createClient from "openapi-fetch";
    createClient({ baseUrl: "/v1" }).DELETE("/pets/{id}");             //=> DELETE /v1/pets/{pet_id}
"""
SERVED = """
    #- openapi.yaml
    openapi: 3.1.0
    paths:
      /pets:
        get: {}  #=> app.py:pets
    #- broken/openapi.yaml
    openapi: 3.1.0
    paths: [
    #- app.py
    from fastapi import FastAPI
    app = FastAPI()
    @app.get("/pets")
    def pets(): ...
    @app.get("/pets/all/pets")
    def others(): ...
    #- web.js
    fetch("/pets");  //=> app.py:pets
"""


def test_a_file_provides_the_routes_of_a_server_that_is_not_seen():
    assert routes_of(PETS) == [
        "POST /old/toys 1",
        "ANY /v1/cats 14",
        "DELETE /v1/pets/{pet_id} 12",
        "GET /v1/pets/{pet_id} 11",
    ]
    check_keys(PETS)
    check_changes(
        PETS,
        ("    delete: =>     put:", "removed web/pets.ts:2"),
        ("    delete: =>     [delete:", "[other-provider] web/pets.ts:2"),
    )


def test_a_file_that_describes_the_code_does_not_hide_a_removal():
    assert routes_of(SERVED) == ["GET /pets pets", "GET /pets/all/pets others"]
    check_keys(SERVED)
    check_changes(
        SERVED,
        ('get("/pets") => get("/cats")', "removed web.js:1; [described-route] openapi.yaml:4"),
    )
