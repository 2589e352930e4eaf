"""The keys in files of settings or translations."""

from collections.abc import Iterator

from msgspec import msgpack

from ...indexer.data_facts import ANY, Key
from ...indexer.facts import LIST, MAPPING
from ...indexer.languages import DOTENV, KEYS, PROPERTIES
from .expressions import HOLE, Expression
from .names import Word, keys


def keys_in(top: Expression) -> list[Word]:
    """With dots between nested keys, and a HOLE for those that are written elsewhere."""
    path, snapshot = top.file.path, top.file.rules.snapshot
    if snapshot.language(path):
        return list(_in_code(top))
    reader = PROPERTIES if path.endswith(".properties") else KEYS
    reader = DOTENV if ".env" in path.rpartition("/")[2] or "/env." in f"/{path}" else reader
    facts, problem = snapshot.parsed(reader, snapshot.read(path) or b"")
    found = [Key(ANY, 1)] if problem else msgpack.decode(facts, type=list[Key])
    return [Word(_with_hole(key.name), top.on_line(key.line)) for key in found]


def _with_hole(name: str) -> str:
    return name.removesuffix(ANY) + HOLE if name.endswith(ANY) else name


def _in_code(top: Expression) -> Iterator[Word]:
    """Of a source that gives one mapping. The outermost is the last to be made."""
    made = [at for at, term in enumerate(top.file.terms()) if term.op == MAPPING]
    if top.file.facts.problem or not made:
        yield Word(HOLE, top)
    else:
        yield from _nested(top.part(made[-1]), "")


def _nested(mapping: Expression, prefix: str) -> Iterator[Word]:
    if mapping.is_spread:
        yield Word(prefix + HOLE, mapping)
    for word, value in keys(mapping):
        yield Word(prefix + word.text, word.at)
        if value.term.op == MAPPING:
            yield from _nested(value, f"{prefix}{word.text}.")
        elif value.term.op != LIST and not value.term.keywords and value.named:
            yield Word(f"{prefix}{word.text}.{HOLE}", word.at)
