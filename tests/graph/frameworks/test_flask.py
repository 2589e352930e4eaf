from support.frameworks import check_changes, check_keys, routes_of

BLOG = """
    #- blog/__init__.py
    from flask import Flask
    from . import posts, admin
    def create_app():
        app = Flask(__name__)
        app.register_blueprint(posts.bp)
        admin.bp.register_blueprint(admin.users)
        app.register_blueprint(admin.bp, url_prefix="/manage")
        return app
    #- blog/posts.py
    from flask import Blueprint, url_for
    from flask.views import MethodView
    bp = Blueprint("posts", __name__, url_prefix="/posts")
    @bp.route("/<int:number>", methods=("GET", "POST"))
    def show(number):
        return url_for(".feed")  #=> blog/posts.py:rss
    @bp.get("/feed", endpoint="feed")
    def rss(): ...
    class Drafts(MethodView):
        def get(self): ...
        def delete(self): ...
    bp.add_url_rule("/drafts/<path:name>", view_func=Drafts.as_view("drafts"))
    #- blog/admin.py
    import flask
    bp = flask.Blueprint("admin", __name__, url_prefix="/admin")
    users = flask.Blueprint("users", __name__, url_prefix="/users")
    def page(name):
        users.add_url_rule(f"/{name}", name, lambda: name)
    page("active")
    page("banned")
    flask.url_for("posts.show", number=1)  #=> blog/posts.py:show
    flask.url_for("posts.drafts")          #=> blog/posts.py:Drafts
    flask.url_for("admin.users.banned")    #=> admin.users.banned
    flask.url_for("show")                  #=> nothing
    #- blog/templates/menu.html
    {{ url_for("posts.drafts") }}          #=> blog/posts.py:Drafts
    #- tests/test_posts.py
    import requests
    from blog import create_app
    def test_posts(unknown):
        client = create_app().test_client()
        client.post("/posts/1")                     #=> blog/posts.py:show
        client.delete("/posts/drafts/a/b")          #=> ~blog/posts.py:Drafts.delete
        unknown.get("/posts/feed")                  #=> ~blog/posts.py:rss
        requests.get("http://localhost/posts/feed") #=> blog/posts.py:rss
"""


def test_blueprints_nest_and_a_registered_prefix_replaces_their_own():
    assert routes_of(BLOG) == [
        "GET /manage/users/active page",
        "GET /manage/users/banned page",
        "DELETE /posts/drafts/{name} Drafts.delete",
        "GET /posts/drafts/{name} Drafts.get",
        "GET /posts/feed rss",
        "GET /posts/{number} show",
        "POST /posts/{number} show",
    ]


def test_urls_and_endpoints_lead_to_their_views():
    check_keys(BLOG)


def test_a_function_gives_its_endpoint_its_name():
    check_changes(
        BLOG,
        ("def show( => def detail(", "removed blog/admin.py:8"),
        ("def rss( => def atom(", ""),
        ('("GET", "POST") => ("GET",)', "removed tests/test_posts.py:5"),
    )


def test_a_helper_returns_what_this_call_gave_it():
    check_keys("""
        #- app.py
        import flask, requests
        app = flask.Flask(__name__)
        @app.get("/feed")
        def feed(): ...
        def traced(thing):
            return thing
        traced(requests.Session()).get("/feed")  #=> app.py:feed
        traced({}).get("/feed")                  #=> ~app.py:feed
    """)
