"""composer.json."""

from typing import NamedTuple

from .values import PackageInfo, Read, json_object, strings, table, text, text_at


class ComposerPackage(NamedTuple):
    name: str
    version: str
    requires: dict[str, str]  # package -> constraint, those for development included
    psr4: dict[str, list[str]]  # namespace prefix, such as "App\\" -> folders
    psr0: dict[str, list[str]]
    others: tuple[str, ...]  # the files and folders under `classmap` and `files`


def parse_composer(data: bytes) -> ComposerPackage:
    found = json_object(data)
    sections = [table(found.get(key)) for key in ("autoload", "autoload-dev")]
    prefixes: dict[str, dict[str, list[str]]] = {"psr-4": {}, "psr-0": {}}
    for section in sections:
        for standard, known in prefixes.items():
            for prefix, folders in table(section.get(standard)).items():
                known.setdefault(prefix, []).extend(strings(folders))
    requires = table(found.get("require-dev")) | table(found.get("require"))
    return ComposerPackage(
        name=text_at(found, "name"),
        version=text_at(found, "version"),
        requires={name: text(constraint) or "" for name, constraint in requires.items()},
        psr4=prefixes["psr-4"],
        psr0=prefixes["psr-0"],
        others=tuple(
            strings([section.get(key) for section in sections for key in ("classmap", "files")])
        ),
    )


def read_package_info(path: str, data: bytes, read: Read) -> PackageInfo:
    found = parse_composer(data)
    # A name without a vendor is the language itself, or an extension of it.
    requires = {name: accepted for name, accepted in found.requires.items() if "/" in name}
    return PackageInfo(found.name, found.version, requires)
