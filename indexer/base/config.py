"""Settings from files, the environment and flags, in layers of which the later ones win.

Each part of revgraph declares its settings as a frozen Struct whose fields are top-level keys.

Invariant: a repository's own file can change only the fields marked with `repository_may_set`.
With no file, variable or flag, nothing is parsed and nothing more is imported.
"""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, NamedTuple, TypeVar

from msgspec import Meta, Struct

from .errors import UserError
from .folders import config_home

Section = TypeVar("Section", bound=Struct)
Sections = Callable[[], Sequence[type[Struct]]]

REPOSITORY_FILE = ".revgraph/config.yml"
REPOSITORY_MARK = "repository_may_set"
_FOLDER_VARIABLES = {f"REVGRAPH_{kind}_HOME" for kind in ("CACHE", "DATA", "CONFIG")}


def repository_may_set(description: str, **limits: Any) -> Meta:
    """Stands for `Meta` on a field that is safe in a stranger's hands. Mark each field of a nested
    Struct on its own: a mark on the Struct opens nothing."""
    return Meta(description=description, extra={REPOSITORY_MARK: True}, **limits)


class ConfigError(UserError):
    """A setting cannot be used. The text starts with the place where it stands."""


class Node(NamedTuple):
    """A value as it was written."""

    value: Any  # a scalar, a list of nodes or a dict of nodes
    source: str  # FILE:LINE, a variable's name, or "the command line"
    text: str = ""  # a scalar's own spelling


class Layer(NamedTuple):
    keys: dict[str, Node]
    trusted: bool = True


class Setting(NamedTuple):
    """One effective value."""

    key: str  # dotted
    value: Any
    source: str  # as in Node, or "default"


class ConfigSettings(Struct, frozen=True):
    repository_config: Annotated[
        bool, Meta(description=f"Read a repository's own {REPOSITORY_FILE}.")
    ] = True


class Config(Struct, frozen=True):
    user: tuple[Layer, ...] = ()
    repository: tuple[Layer, ...] = ()
    environment: dict[str, str] = {}
    flags: dict[str, Any] = {}
    # Gives every section there is. Without them, a top-level key cannot be called unknown.
    sections: Sections = tuple

    @classmethod
    def load(cls, file: Path | None = None, sections: Sections = tuple) -> "Config":
        """The user's config.yml, or `file` in its place, and the REVGRAPH_* variables."""
        if file is None:
            user = _layers(str(config_home() / "config.yml"), read_file)
        elif (data := read_file(str(file))) is not None:
            user = (_parse(data, str(file), trusted=True),)
        else:
            raise ConfigError(f"There is no config file at {file}. Check the path after --config.")
        environment = {
            name: text
            for name, text in os.environ.items()
            if name.startswith("REVGRAPH_") and name not in _FOLDER_VARIABLES and text.strip()
        }
        return cls(user, (), environment, {}, sections)._checked()

    def for_repository(self, name: str, read: Callable[[str], bytes | None]) -> "Config":
        """With that repository's file and the user's file for it, in place of any other's."""
        own = _layers(str(user_file_for(name)), read_file)
        config = Config(self.user, own, self.environment, self.flags, self.sections)
        if not config.section(ConfigSettings).repository_config:
            return config._checked()
        try:
            layers = (*_layers(REPOSITORY_FILE, read, trusted=False), *own)
            return Config(self.user, layers, self.environment, self.flags, self.sections)._checked()
        except ConfigError as error:
            if not str(error).startswith(".revgraph/"):
                raise
            raise ConfigError(
                f"{error}\nThat file is in {name}. To go on without it, "
                "set REVGRAPH_REPOSITORY_CONFIG=false."
            ) from None

    def with_flags(self, flags: Mapping[str, Any]) -> "Config":
        """Keys are dotted. None stands for a flag that was not given."""
        given = self.flags | {key: value for key, value in flags.items() if value is not None}
        return Config(self.user, self.repository, self.environment, given, self.sections)

    def section(self, section: type[Section]) -> Section:
        if not (self.user or self.repository or self.environment or self.flags):
            return section()
        from .config_values import build

        return build(section, self)

    def effective(self) -> Iterator[Setting]:
        """Every setting of every section, with the place that its value comes from."""
        from .config_values import settings_of

        for section in (*self.sections(), ConfigSettings):
            yield from settings_of(section, self)

    def _checked(self) -> "Config":
        """A mistake shows in any command, not only in the one that would use the setting."""
        if (self.user or self.repository) and (sections := self.sections()):
            from .config_values import check

            check((*sections, ConfigSettings), self)
        return self


def user_file_for(repository: str) -> Path:
    """Where the user keeps settings for one repository. No name leads out of the folder."""
    parts = [part for part in repository.replace("\\", "/").split("/") if part.strip(".")]
    return config_home() / "repositories" / ("/".join(parts).replace(":", "_") + ".yml")


def _layers(
    path: str, read: Callable[[str], bytes | None], trusted: bool = True
) -> tuple[Layer, ...]:
    names = (path, path.removesuffix(".yml") + ".yaml")
    found = [(name, data) for name in names if (data := read(name)) is not None]
    if len(found) > 1:
        raise ConfigError(f"{names[0]} and {names[1]} both exist. Keep one of them.")
    return tuple(_parse(data, name, trusted) for name, data in found)


def _parse(data: bytes, name: str, trusted: bool) -> Layer:
    from .config_yaml import parse

    return Layer(parse(data, name), trusted)


def read_file(path: str) -> bytes | None:
    try:
        return Path(path).read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise ConfigError(f"{path} cannot be read: {error.strerror}.") from None
