"""A change to a config file, as a value that can be shown first and written afterwards.

Invariant: a file is written whole or not at all, and only if it was valid, will be valid, and
still holds the bytes that the change was planned on. Only the keys that were named change.
"""

import difflib
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from .config import ConfigSettings, Sections, read_file
from .config_nodes import ConfigError, ConfigInputs, ConfigNode, Layer
from .config_splice import encoding_of, spliced
from .config_values import check
from .config_yaml import parse
from .folders import config_home, private_folder
from .text import split_lines
from .writing import rewrite


class ChangedMeanwhile(ConfigError):
    """Plan the edit again, and show it again."""


class SettingChange(NamedTuple):
    key: str  # dotted
    before: Any  # None: not set
    after: Any


class ConfigEdit(NamedTuple):
    path: Path
    changes: tuple[SettingChange, ...]  # empty if the file says all this already
    before: bytes | None  # None: there is no file yet
    after: bytes

    def diff(self) -> list[str]:
        """The lines of a unified diff, without the headers at its top."""
        sides = (_text(self.before or b""), _text(self.after))
        old, new = (split_lines(side.removeprefix("\ufeff")) for side in sides)
        return list(difflib.unified_diff(old, new, n=2, lineterm=""))[3:]

    def write(self) -> None:
        if not self.changes:
            return
        target = Path(os.path.realpath(self.path))  # A link into the user's dotfiles stays a link.
        if target.exists() and not os.access(target, os.W_OK):
            raise ConfigError(f"{self.path} is read-only. Make it writable, or edit it yourself.")

        def still_as_planned() -> None:
            if read_file(str(target)) != self.before:
                raise ChangedMeanwhile(
                    f"{self.path} was changed meanwhile, so nothing was written. Try again."
                )

        try:
            private_folder(target.parent)
            rewrite(target, self.after, still_as_planned)
        except OSError as error:
            raise ConfigError(f"{self.path} cannot be written: {error.strerror}.") from None


def own_file(given: Path | None = None) -> Path:
    """The user's config file, whether or not it exists. `given` is the one after --config."""
    return given or as_named(config_home() / "config.yml")


def as_named(path: Path) -> Path:
    """A .yml path, or its .yaml twin if the user has that."""
    twin = path.with_suffix(".yaml")
    return twin if twin.exists() else path


def written_in(path: Path, sections: Sections) -> dict[str, Any]:
    """What this one file sets, by dotted key and as it is spelled: the base for a changed list."""
    return dict(_leaves(_valid(read_file(str(path)) or b"", path, sections)))


def plan_edit(path: Path, values: Mapping[str, Any], sections: Sections) -> ConfigEdit:
    """By dotted key: a scalar, a list (which may hold mappings), or None to remove the key."""
    before = read_file(str(path))
    written = dict(_leaves(_valid(before or b"", path, sections)))
    wanted = {key: list(v) if isinstance(v, tuple) else v for key, v in values.items()}
    changes = tuple(
        SettingChange(key, written.get(key), value)
        for key, value in wanted.items()
        if written.get(key) != value
    )
    expected = {key: value for key, value in (written | wanted).items() if value is not None}
    text = _text(before or b"")
    try:
        for change in changes:
            text = spliced(text, change.key.split("."), change.after)
        after = text.encode(encoding_of(before or b""))
        exact = dict(_leaves(parse(after, str(path)))) == expected
    except (ConfigError, ValueError):
        after, exact = b"", False
    if not exact:  # as when the value is shared through an anchor
        keys = ", ".join(f"`{change.key}`" for change in changes)
        raise ConfigError(f"{path}: changing {keys} would alter more than that. Edit it yourself.")
    _valid(after, path, sections)
    return ConfigEdit(path, changes, before, after)


def _text(data: bytes) -> str:
    return data.decode(encoding_of(data))


def _valid(data: bytes, path: Path, sections: Sections) -> dict[str, ConfigNode]:
    keys = parse(data, str(path))
    check((*sections(), ConfigSettings), ConfigInputs([Layer(keys)]))
    return keys


def _leaves(keys: dict[str, ConfigNode], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, node in keys.items():
        if isinstance(node.value, dict):
            yield from _leaves(node.value, f"{prefix}{name}.")
        elif node.value is not None:
            yield prefix + name, _value(node)


def _value(node: ConfigNode) -> Any:
    if isinstance(node.value, dict):
        return dict(_leaves(node.value))
    return [_value(item) for item in node.value] if isinstance(node.value, list) else node.value
