import pytest

from revgraph.graph.bindings.expressions import HOLE
from revgraph.graph.bindings.model import Consumer, Provider
from revgraph.graph.bindings.routes import ROUTE, path_of_regex


def spellings(path):
    return ROUTE.spellings(Provider(ROUTE, path.replace("…", HOLE), None))


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("a/<int:id>/<any(x, y):kind>", ["/a/{id}/{kind}"]),
        ("/a/:id(\\d+)/:from-:to", ["/a/{id}/{from}-{to}"]),
        ("/a/{id:[0-9]{3}}/{rest...}", ["/a/{id}/{rest}"]),
        ("/a/:page?", ["/a/{page}", "/a"]),
        ("/files:batch", ["/files:batch"]),
        ("/a/…/b", ["/a/{?}/b"]),
        (path_of_regex(r"^a/(?P<id>[^/]+)\.(json|xml)/?$"), ["/a/{id}.{value}/"]),
    ],
)
def test_each_way_to_write_a_parameter_is_shown_alike(written, shown):
    assert [each.label.removeprefix("ANY ") for each in spellings(written)] == shown


@pytest.mark.parametrize(
    ("route", "url", "confidence"),
    [
        ("/a/{id}", "/a/7/?q=/b#c", "exact"),
        ("/a/{id}.json", "http://localhost:8000/a/….json", "exact"),
        ("/a/{id}", "/a/7/b", None),
        ("/a/{id}", "https://example.com/a/7", None),
        ("/api/a/{id}", "…/a/7", "inferred"),
        ("…/a/{id}", "/api/a/7", "inferred"),
        ("/a", "/a…", "inferred"),
        ("/a/<path:rest>", "/a/b/c", "inferred"),
        ("/a/new", "/a/…", "possible"),
        ("/*", "/a", "possible"),
        ("/{name}", "…/a", None),
    ],
)
def test_a_url_is_exact_only_if_both_ends_are_whole(route, url, confidence):
    fit = ROUTE.fit(spellings(route)[0], Consumer(ROUTE, url.replace("…", HOLE), None))
    assert (fit and fit.confidence) == confidence
