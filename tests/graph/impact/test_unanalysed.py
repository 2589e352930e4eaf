"""A changed file is unanalysed if its edit can break a use that no check sees, and only then."""

from support.changes import changes

FIXTURE = """
    #- Cart.vue
    <template><p>{{ total }}</p></template>
    <script setup>const total = 1</script>
    <style>p { color: red }</style>
    #- page.php
    <?php $count = 1; ?>
    <b>@money</b>
    #- files.go
    //go:build linux

    package files
    // The page.
    //go:embed a.html
    var page string
    #- config/locales/en.yml
    en:
      cart:
        title: Basket
        hello: Hi %{name}
    #- site.css
    .row { margin: 0.5em; --gap: 2px }
    #- package.json
    {"main": "index.js", "dependencies": {
      "early": "^0.3.1",
      "left": "^1.2.3"
    }}
    #- package-lock.json
    {"lockfileVersion": 3}
    #- .github/workflows/ci.yml
    on: push
    """


def test_which_edits_are_listed():
    rows = {
        "{{ total }} => {{ sum }}": "its template changed",
        "@money => @cash": "its template changed",
        "build linux => build darwin": "a directive",
        "a.html => b.html": "a directive",
        "title: => heading:": "no longer has en.cart.title",
        "%{name} => %{user}": "placeholders in en.cart.hello",
        ".row => .line": "no longer has .row",
        "^1.2.3 => ^2.0.0": "configuration",
        "^0.3.1 => ^0.4.0": "configuration",
        "index.js => main.js": "configuration",
    }
    harmless = (
        "total = 1</script>\n<style>p { color: red => total = 2</script>\n<style>p { color: blue",
        "$count = 1 => $count = 2",
        "The page. => A page.",
        "Basket => Cart\n    more: More",
        "^0.3.1 => ^0.3.2",
        "0.5em => 1.5em",
        '"^1.2.3" => "^1.4.0",\n  "right": "^3.0.0"',
        '"lockfileVersion": 3 => "lockfileVersion": 4',
        "on: push => on: pull_request",
    )
    with changes(FIXTURE) as impact:
        for edit, words in rows.items():
            assert [words in each.reason for each in impact(edit).unanalysed] == [True], edit
        assert impact(*harmless).unanalysed == []
