"""Settings as they were written: values that know their source, before any type is applied."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from .errors import UserError

# Keys of a field's `Meta.extra`.
REPOSITORY_MARK = "repository_may_set"
ADDS_UP_MARK = "adds_up"


class ConfigError(UserError):
    """A setting cannot be used. The text starts with the place where it stands."""


class ConfigNode(NamedTuple):
    """A value as it was written."""

    value: Any  # a scalar, a list of nodes or a dict of nodes
    source: str  # FILE:LINE, a variable's name, or "the command line"
    text: str = ""  # a scalar's own spelling


class Layer(NamedTuple):
    """The top-level keys of one file."""

    keys: dict[str, ConfigNode]
    trusted: bool = True  # False for a repository's own file


class ConfigInputs(NamedTuple):
    """Everything that can set a value. Later ones win."""

    layers: Sequence[Layer]
    environment: Mapping[str, str] = {}
    flags: Mapping[str, Any] = {}


class Setting(NamedTuple):
    """One effective value."""

    key: str  # dotted
    value: Any
    source: str  # as in ConfigNode, or "default"
