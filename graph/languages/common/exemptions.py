"""What an exemption is, and those that several languages or frameworks have."""

from enum import IntEnum
from typing import NamedTuple


class Risk(IntEnum):
    """How likely an exempt use is to be broken after all."""

    NONE = 0  # it is shown to be fine, so it is not listed
    LOW = 1
    MEDIUM = 2
    HIGH = 3


class Exemption(NamedTuple):
    """A named reason why a use that looks broken is not a finding."""

    name: str
    reason: str  # it follows a clause such as "`rate` was removed; "
    risk: Risk = Risk.MEDIUM


EXPECTED_FAILURE = Exemption("expected-failure", "this test expects such an error", Risk.LOW)
CAUGHT_ERROR = Exemption("caught-error", "this code catches the error that it would get")
FEATURE_TEST = Exemption("feature-test", "this code first tests what is available", Risk.LOW)
IGNORE_COMMENT = Exemption("ignore-comment", "a comment tells the type checker to ignore this line")
CONDITIONAL_BUILD = Exemption(
    "conditional-build", "only some builds have this code, and they may define it another way"
)
NOT_BUILT = Exemption("not-built", "no build is known to take this file", Risk.LOW)
DOC_COMMENT = Exemption("doc-comment", "this use stands in a comment", Risk.LOW)
DECORATED = Exemption(
    "decorated", "a decorator, annotation or macro may change what it has or takes", Risk.HIGH
)
CODE_GENERATOR = Exemption("code-generator", "a code generator may write what is missing")
DYNAMIC_NAMES = Exemption("dynamic-names", "its module or class makes names as it runs", Risk.HIGH)
OUTSIDE_BASE = Exemption(
    "outside-base", "a base from outside the repository may have it", Risk.HIGH
)
