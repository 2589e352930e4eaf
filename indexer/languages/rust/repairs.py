"""Rust syntax that is newer than the grammar."""

from ..common.respelling import Respelling

RESPELLINGS = (
    Respelling(rb"\b(safe) (?:fn|static) "),
    Respelling(rb"\b(const) (?:(?:unsafe )?trait |[\w:]++(?:<[^\n{]{0,80}>)? for )"),
    Respelling(rb"[:+] (~const|\[const\]) "),
)
