"""Ruby's grammar, and the state of a walk over one file."""

from typing import NamedTuple

from ...facts import TOP, UNKNOWN
from ..common.branching import Branching
from .repairs import RESPELLINGS

CONSTANTS = ("constant", "scope_resolution")


class BodyState(NamedTuple):
    """The part of the extractor's state that a class body or a method replaces."""

    class_index: int
    method_index: int
    self_term: int
    on_class: bool
    assumed: int = 0
    member_flags: int = 0
    section: str = ""
    conditional: int = 0


class RubyExtractor(Branching):
    grammar = "ruby"
    handler_modules = (
        "calls",
        "names",
        "expressions",
        "definitions",
        "macros",
        "assignments",
        "statements",
    )
    skipped = ("comment", "nil", "global_variable", "heredoc_content", "undef")
    skipped += ("string_content", "hash_key_symbol", "uninterpreted")
    respellings = RESPELLINGS
    tuples = ("right_assignment_list",)
    literals = {  # noqa: RUF012
        "integer": "Integer",
        "float": "Numeric",
        "heredoc_beginning": "String",
    }

    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self.class_index = TOP
        self.method_index = TOP
        self.self_term = UNKNOWN
        self.on_class = False  # `self` is the class, not one of its instances
        self.assumed = 0  # ASSUMED inside a block that may be run with another `self`
        self.conditional = 0
        self.member_flags = 0  # STATIC in `class << self`, LOCAL in `class << other`
        self.section = ""  # the last bare `private`, `module_function` or the like
        self.fields: dict[tuple[int, str, bool], int] = {}
        self.block_types: dict[int, int] = {}  # a block's node -> the holder of its methods

    def in_class_body(self) -> bool:
        return self.class_index != TOP and self.method_index == TOP

    def body_state(self) -> BodyState:
        return BodyState(
            self.class_index,
            self.method_index,
            self.self_term,
            self.on_class,
            self.assumed,
            self.member_flags,
            self.section,
            self.conditional,
        )

    def restore(self, body_state: BodyState) -> None:
        self.class_index = body_state.class_index
        self.method_index = body_state.method_index
        self.self_term = body_state.self_term
        self.on_class = body_state.on_class
        self.assumed = body_state.assumed
        self.member_flags = body_state.member_flags
        self.section = body_state.section
        self.conditional = body_state.conditional


EXTRACTOR = RubyExtractor
