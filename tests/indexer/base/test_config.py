from typing import Annotated, Any, Literal

import platformdirs
import pytest
from msgspec import Meta, Struct

from revgraph.indexer.base.config import Config, repository_may_set, user_file_for
from revgraph.indexer.base.config_nodes import ConfigError
from revgraph.indexer.base.config_schema import json_schema
from revgraph.indexer.base.folders import cache_home, config_home


class Rule(Struct, frozen=True):
    id: str
    paths: tuple[str, ...] = ()


class Review(Struct, frozen=True):
    verify: Annotated[bool, repository_may_set("Check findings.")] = True
    steps: Annotated[int, repository_may_set("Turns.", ge=1, le=99)] = 10
    rules: Annotated[tuple[Rule, ...], repository_may_set("Rules.")] = ()
    publish: bool = False


class Settings(Struct, frozen=True):
    provider: Literal["ollama", "openai"] | None = None
    model: Annotated[str, Meta(description="Which model.")] = ""
    exclude: Annotated[tuple[str, ...], repository_may_set("Left out.")] = ()
    extra: dict[str, Any] = {}
    review: Annotated[Review, repository_may_set("A mark that opens nothing.")] = Review(steps=20)


class Other(Struct, frozen=True):
    jobs: int = 0

    def __post_init__(self):
        if self.jobs == 13:
            raise ValueError("jobs cannot be 13")


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode() if isinstance(text, str) else text)


@pytest.fixture
def load(home):
    def load(user=None, repository=None, own=None):
        if user is not None:
            write(home / "config/config.yml", user)
        if own is not None:
            write(home / "config/repositories/acme/shop.yml", own)
        files = {".revgraph/config.yml": repository.encode()} if repository else {}
        return Config.load(None, lambda: [Settings, Other]).for_repository("acme/shop", files.get)

    return load


def test_each_layer_wins_over_those_before_it_and_names_its_source(load, home, monkeypatch):
    def steps(config):
        (setting,) = [s for s in config.effective() if s.key == "review.steps"]
        assert config.section(Settings).review.steps == setting.value
        return setting.value, setting.source.removeprefix(f"{home}/config/")

    text = "review:\n  steps: {}\n".format
    assert steps(load()) == (20, "default")
    assert steps(load(text(1))) == (1, "config.yml:2")
    assert steps(load(text(1), text(2))) == (2, ".revgraph/config.yml:2")
    assert steps(load(text(1), text(2), text(3))) == (3, "repositories/acme/shop.yml:2")
    monkeypatch.setenv("REVGRAPH_REVIEW_STEPS", "4")
    config = load(text(1), text(2), text(3))
    assert steps(config.with_flags({"review.steps": None})) == (4, "REVGRAPH_REVIEW_STEPS")
    assert steps(config.with_flags({"review.steps": 5})) == (5, "the command line")


def test_mappings_merge_and_lists_replace(load):
    settings = load(
        "exclude: [a]\nextra: {seed: 1, top_p: 0.5}\nreview: {publish: true}",
        "exclude: [b]\nreview: {verify: false}",
        "extra: {seed: 2}",
    ).section(Settings)
    assert settings.exclude == ("b",)
    assert settings.extra == {"seed": 2, "top_p": 0.5}
    assert settings.review == Review(verify=False, steps=20, publish=True)


def test_one_repository_leaves_nothing_behind_for_the_next(load):
    config = load(None, "exclude: [b]", "model: private")
    assert config.for_repository("acme/other", {}.get).section(Settings) == Settings()


@pytest.mark.parametrize("text", ["provider: openai", "review:\n  publish: true", "jobs: 2"])
def test_a_repository_sets_only_marked_fields(load, text):
    with pytest.raises(ConfigError, match=r"^\.revgraph/config\.yml:\d: a repository cannot set"):
        load(None, text)


def test_the_mark_is_enforced_without_the_list_of_sections():
    files = {".revgraph/config.yaml": b"provider: openai"}
    with pytest.raises(ConfigError, match="cannot set `provider`"):
        Config.load().for_repository("acme/shop", files.get).section(Settings)


def test_a_broken_repository_file_can_be_passed_over(load, monkeypatch):
    with pytest.raises(ConfigError, match="REVGRAPH_REPOSITORY_CONFIG=false"):
        load(None, "[")
    monkeypatch.setenv("REVGRAPH_REPOSITORY_CONFIG", "false")
    assert load(None, "[").section(Settings) == Settings()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\nmodle: x", ":2: unknown key `modle`. The nearest is `model`."),
        ("review:\n  verfy: no", ":2: unknown key `review.verfy`. The nearest is `review.verify`."),
        ("verify: no", "`verify:` indented under `review:`"),
        ("review.verify: no", "`verify:` indented under `review:`"),
        ("review:\n  rules:\n  - id: a\n    path: b", ":4: unknown key `review.rules.path`"),
        ("review:\n  rules:\n  - paths: b", "missing required field `id`"),
        ("provider: olama", "one of ollama, openai, not `olama`. Did you mean `ollama`?"),
        ("review:\n\n  steps: 0", ":3: `review.steps` must be a whole number, at least 1"),
        ("review:\n  steps: true", "must be a whole number"),
        ("review:\n  verify: maybe", ":2: `review.verify` must be true or false, not `maybe`"),
        ("review: 3", ":1: `review` takes indented `key: value` lines"),
        ("exclude:\n  - a\n  - [b]", ":3: `exclude` must be text, not a list"),
        ("jobs: 13", ":1: jobs cannot be 13"),
        ("model: a\nmodel: b", ":2: `model` is already set on line 1"),
        ("model:a", ":1: expected `key: value`"),
        ("model: a\n---\njobs: 1", ":3: a second document"),
        ("review:\n\tverify: no", "Indent with spaces"),
        ("model:\xa0a\njobs: 1", "no-break space"),
        ("exclude:\n  - *.js", "needs quotes"),
        ("exclude:\n  - !keep", "needs quotes"),
        ("model: !!int x", "not valid YAML"),
        ("extra: &a {b: *a}", "nests too deeply"),
        (b"\nmodel: caf\xe9\n", ":2: this is not UTF-8"),
        pytest.param("#" * 300_000, "larger than 256 KB", id="huge"),
        pytest.param(
            "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)),
            "more than 20,000 values",
            id="alias bomb",
        ),
    ],
)
def test_a_mistake_names_its_place_and_remedy(load, home, text, message):
    with pytest.raises(ConfigError) as raised:
        load(text)
    assert str(raised.value).startswith(f"{home}/config/config.yml")
    assert message in str(raised.value)


CLEAN = "model: café\nexclude:\n  - '2024'\nreview:\n  verify: false\n"


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n"),
        f"---\n{CLEAN}provider:\n---\n",
        CLEAN.replace("false", "No"),
        CLEAN.replace("false", '"false"'),
        CLEAN.replace("\n  - '2024'", " 2024"),
        CLEAN.replace("verify: false", "<<: {verify: off}"),
    ],
)
def test_a_file_loads_however_it_was_saved_or_typed(load, data):
    expected = Settings(model="café", exclude=("2024",), review=Review(verify=False, steps=20))
    assert load(data).section(Settings) == expected


def test_text_that_looks_like_a_number_keeps_its_spelling(load):
    assert load("model: 3.10").section(Settings).model == "3.10"


@pytest.mark.parametrize("text", ["", "# nothing yet\n", "review:\n  # verify: false\n"])
def test_a_file_of_comments_sets_nothing(load, text):
    assert load(text).section(Settings) == Settings()


def test_yaml_is_read_too_but_not_beside_yml(load, home):
    write(home / "config/config.yaml", "model: a")
    assert load().section(Settings).model == "a"
    with pytest.raises(ConfigError, match="both exist"):
        load("model: b")


def test_a_named_file_replaces_the_users_and_must_exist(home):
    write(home / "config/config.yml", "provider: openai")
    write(home / "other.yml", "model: a")
    assert Config.load(home / "other.yml").section(Settings) == Settings(model="a")
    with pytest.raises(ConfigError, match="no config file"):
        Config.load(home / "absent.yml")


def test_variables_hold_lists_and_mappings(load, monkeypatch):
    monkeypatch.setenv("REVGRAPH_EXCLUDE", "a, b/**")
    monkeypatch.setenv("REVGRAPH_EXTRA", '{"seed": 1}')
    monkeypatch.setenv("REVGRAPH_PROVIDER", "")
    assert load().section(Settings) == Settings(exclude=("a", "b/**"), extra={"seed": 1})
    monkeypatch.setenv("REVGRAPH_JOBS", "many")
    with pytest.raises(ConfigError, match=r"^REVGRAPH_JOBS: `jobs` must be a whole number"):
        load().section(Other)


@pytest.mark.parametrize("chosen", ["", "{}/xdg"])
def test_the_folders_are_those_of_the_platform(tmp_path, monkeypatch, chosen):
    monkeypatch.setenv("HOME", str(tmp_path))
    for kind in ("CACHE", "CONFIG"):
        monkeypatch.delenv(f"REVGRAPH_{kind}_HOME")
        monkeypatch.setenv(f"XDG_{kind}_HOME", chosen.format(tmp_path))
    usual = platformdirs.PlatformDirs("revgraph", appauthor=False)
    assert (cache_home(), config_home()) == (usual.user_cache_path, usual.user_config_path)


def test_files_that_passed_are_parsed_again_only_for_a_section_that_they_set(load, home):
    load("jobs: 2 # hunter2", "exclude: a")
    [note, _] = notes = list((home / "cache/config").iterdir())
    assert not any("hunter2" in each.read_text() for each in notes)
    for damage in (None, b"", b"\xff"):
        if damage is not None:
            note.write_bytes(damage)
        config = load(repository="exclude: a")
        assert (config.section(Other).jobs, config.section(Settings).exclude) == (2, ("a",))
    with pytest.raises(ConfigError, match="a repository cannot set `jobs`"):
        load(repository="jobs: 2 # hunter2")
    with pytest.raises(ConfigError, match="unknown key `jbos`"):
        load("jbos: 2")


def test_another_install_checks_the_files_again(load, home, monkeypatch):
    load("jobs: 2")
    monkeypatch.setattr("revgraph.indexer.base.config.__file__", str(home / "config"))
    load("jobs: 2")
    assert len(list((home / "cache/config").iterdir())) == 2


def test_a_repository_name_stays_inside_the_folder(home):
    assert user_file_for("/../../x") == home / "config/repositories/x.yml"


def test_the_schema_holds_what_each_kind_of_file_may_set():
    keys = json_schema([Settings])["properties"]
    assert keys["model"] == {"type": "string", "description": "Which model.", "default": ""}
    assert keys["review"]["properties"]["steps"]["default"] == 20
    schema = json_schema([Settings], for_repository=True)
    assert set(schema["properties"]) == {"exclude", "review"}
    assert set(schema["properties"]["review"]["properties"]) == {"verify", "steps", "rules"}
    assert schema["$defs"]["Rule"]["additionalProperties"] is False
