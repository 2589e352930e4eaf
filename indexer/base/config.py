"""Settings from files, the environment and flags, in layers of which the later ones win.

Each part of revgraph declares its settings as a frozen Struct whose fields are top-level keys.

Invariant: a repository's own file can change only the fields marked with `repository_may_set`.
A section that no file, variable or flag touches costs no parsing and no import, once those files
have passed their check.
"""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from importlib.util import source_hash
from pathlib import Path
from typing import Annotated, Any, NamedTuple, TypeVar

from msgspec import Meta, Struct
from msgspec.structs import replace

from .config_nodes import (
    ADDS_UP_MARK,
    REPOSITORY_MARK,
    ConfigError,
    ConfigInputs,
    ConfigNode,
    Layer,
    Setting,
)
from .folders import cache_home, config_home, private_folder

Section = TypeVar("Section", bound=Struct)
Sections = Callable[[], Sequence[type[Struct]]]

REPOSITORY_FILE = ".revgraph/config.yml"
_FOLDER_VARIABLES = {f"REVGRAPH_{kind}_HOME" for kind in ("CACHE", "DATA", "CONFIG")}


def repository_may_set(description: str, **limits: Any) -> Meta:
    """Use it in place of `Meta` on a field that a stranger's repository can safely set.

    Mark each field of a nested Struct on its own: a mark on the Struct itself has no effect.
    """
    return Meta(description=description, extra={REPOSITORY_MARK: True}, **limits)


# For a list to which each layer adds. `Config.lists` gives each layer's own.
ADDS_UP = Meta(extra={ADDS_UP_MARK: True})


class ConfigFile(NamedTuple):
    """A layer that is parsed only if its keys are needed."""

    data: bytes
    name: str
    trusted: bool = True

    @property
    def keys(self) -> dict[str, ConfigNode]:
        return _parse(self.data, self.name)


class ConfigSettings(Struct, frozen=True):
    repository_config: Annotated[
        bool, Meta(description=f"Read a repository's own {REPOSITORY_FILE}.")
    ] = True


class Config(Struct, frozen=True):
    user: tuple[ConfigFile, ...] = ()
    repository: tuple[ConfigFile, ...] = ()
    environment: dict[str, str] = {}
    flags: dict[str, Any] = {}
    # Gives every section there is. Without them, a top-level key cannot be called unknown.
    sections: Sections = tuple
    written: frozenset[str] | None = None  # the top-level keys of the files, once they are checked

    @classmethod
    def load(cls, file: Path | None = None, sections: Sections = tuple) -> "Config":
        """The user's config.yml, or `file` in its place, and the REVGRAPH_* variables."""
        if file is None:
            user = _layers(str(config_home() / "config.yml"), read_file)
        elif (data := read_file(str(file))) is not None:
            user = (ConfigFile(data, str(file)),)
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
        config = replace(self, repository=own)._checked()
        if not config.section(ConfigSettings).repository_config:
            return config
        try:
            theirs = _layers(REPOSITORY_FILE, read, trusted=False)
            return replace(self, repository=(*theirs, *own))._checked() if theirs else config
        except ConfigError as error:  # The other layers have passed their check above.
            raise ConfigError(
                f"{error}\nThat file is in {name}. To go on without it, "
                "set REVGRAPH_REPOSITORY_CONFIG=false."
            ) from None

    def with_flags(self, flags: Mapping[str, Any]) -> "Config":
        """Keys are dotted. None stands for a flag that was not given."""
        given = self.flags | {key: value for key, value in flags.items() if value is not None}
        return replace(self, flags=given)

    def section(self, section: type[Section]) -> Section:
        keys = section.__struct_encode_fields__
        in_files = self.user if self.written is None else self.written.intersection(keys)
        if not (in_files or self.environment or self.flags):
            return section()
        from .config_values import build

        return build(section, self._inputs())

    def lists(self, key: str) -> list[tuple[str, ...]]:
        """Each layer's value of a list of texts, whichever part of revgraph declares it."""
        in_files = self.written is None or key.partition(".")[0] in self.written
        if not (in_files or self.environment or key in self.flags):
            return []
        from .config_values import lists_of

        return lists_of(key, self._inputs())

    def effective(self) -> Iterator[Setting]:
        """Every setting of every section, with the place that its value comes from."""
        from .config_values import settings_of

        for section in (*self.sections(), ConfigSettings):
            yield from settings_of(section, self._inputs())

    def _inputs(self) -> ConfigInputs:
        layers = [Layer(file.keys, file.trusted) for file in (*self.user, *self.repository)]
        return ConfigInputs(layers, self.environment, self.flags)

    def _checked(self) -> "Config":
        """A mistake shows in any command, not only in the one that would use the setting."""
        files = (*self.user, *self.repository)
        if not files:
            return replace(self, written=frozenset())
        # Parsing and checking would add a quarter to a query, so files that pass leave a
        # note in the cache, with their top-level keys.
        reader = (self.sections.__qualname__, Path(__file__).stat().st_ctime_ns)  # of this install
        name = source_hash(ascii((files, reader)).encode()).hex()
        with suppress(OSError, ValueError):
            *keys, end = (cache_home() / "config" / name).read_text("utf-8").split("\n")
            if end == name:  # The note is whole.
                return replace(self, written=frozenset(keys))
        keys = [key for file in files for key in file.keys]
        if sections := self.sections():
            from .config_values import check

            check((*sections, ConfigSettings), self._inputs())
            with suppress(OSError):
                note = private_folder(cache_home() / "config") / name
                note.write_text("\n".join([*keys, name]), "utf-8")
        return replace(self, written=frozenset(keys))


def user_file_for(repository: str) -> Path:
    """Where the user keeps settings for one repository. No name leads out of the folder."""
    parts = [part for part in repository.replace("\\", "/").split("/") if part.strip(".")]
    return config_home() / "repositories" / ("/".join(parts).replace(":", "_") + ".yml")


def _layers(
    path: str, read: Callable[[str], bytes | None], trusted: bool = True
) -> tuple[ConfigFile, ...]:
    names = (path, path.removesuffix(".yml") + ".yaml")
    found = [(name, data) for name in names if (data := read(name)) is not None]
    if len(found) > 1:
        raise ConfigError(f"{names[0]} and {names[1]} both exist. Keep one of them.")
    return tuple(ConfigFile(data, name, trusted) for name, data in found)


@lru_cache(maxsize=64)
def _parse(data: bytes, name: str) -> dict[str, ConfigNode]:
    from .config_yaml import parse

    return parse(data, name)


def read_file(path: str) -> bytes | None:
    try:
        return Path(path).read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise ConfigError(f"{path} cannot be read: {error.strerror}.") from None
