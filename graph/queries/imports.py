"""What an imported name stands for, as the import spells it."""

from ...indexer.facts import MEMBER, MODULE, NAME
from ..resolve.files import File


def origins_of(file: File, alias: str) -> list[str]:
    """For `from a.b import c as d` and the alias `d`, it is `a.b.c`."""
    origins = []
    for imported in file.facts.imports:
        index, names = imported.term, []
        while imported.alias == alias and (term := file.term(index)).op in (MEMBER, MODULE, NAME):
            names.append(file.names[index])
            if term.op != MEMBER:
                origins.append(".".join(reversed(names)))
                break
            index = term.target
    return origins
