"""Notice when a model's final answer reports less than a reply that could not be used.

A model that is told its answer is malformed may get past the schema by leaving out what it had to
say. So the results in each unusable reply are counted, as far as they can be made out.

Invariant: a reply that may have been the answer counts as at least one result, unless it shows
that it had none.
"""

from __future__ import annotations

import json
import re
from typing import TYPE_CHECKING, Any

from .answer import json_in, schema_of, without_thoughts
from .lenient_json import parse_json, unpacked
from .results import ResultList, says_nothing

if TYPE_CHECKING:
    from pydantic import BaseModel

# The parameters of tools for reading, be they ours or those that a model knows from elsewhere.
_READING_PARAMETER = re.compile(
    r"(?i).*(path|file|dir|symbol|name|pattern|query|regex|glob|command|cmd|start|end|range"
    r"|offset|limit|depth|side|repo).*"
)
_QUOTED_KEY = re.compile(r"""[{,]\s*\\*["']([^"'\\]+)\\*["']\s*:""")


class AnswerAttempts:
    """What one conversation has reported so far."""

    def __init__(self, answer: type[BaseModel]) -> None:
        self._results = ResultList(schema_of(answer))
        self._most = 0
        # Loose about quotes and what follows the key, as this is for text that is not JSON.
        opening = rf"\b{self._results.name}\W{{1,8}}?\[\s*"
        self._filled_list = re.compile(rf"{opening}\{{|\b{self._results.name}:\s*\n\s*- ")
        self._empty_list = re.compile(opening + r"\]")

    def add_submission(self, arguments: Any) -> None:
        """An attempt at the answer: its value, or its text if that is not JSON."""
        if isinstance(arguments, str):
            arguments = parse_json(arguments) or arguments
        if arguments and isinstance(arguments, dict | list):
            self._note(self._results.count(arguments))
        else:
            self.add_broken(arguments if isinstance(arguments, str) else json.dumps(arguments))

    def add_broken(self, text: str) -> None:
        """What there is of a reply that was cut off or malformed."""
        text = without_thoughts(text)
        self._note(self._count_in_text(text))
        has_other_keys = not self._results.known_keys.issuperset(_QUOTED_KEY.findall(text))
        if has_other_keys or not self._empty_list.search(text):
            self._note(1)

    def add_unknown_call(self, arguments: Any) -> None:
        """A call of a tool that was not offered may be the answer under another name."""
        arguments = unpacked(arguments)
        if not (isinstance(arguments, dict) and all(map(_READING_PARAMETER.fullmatch, arguments))):
            self.add_submission(arguments)

    def add_text(self, text: str) -> None:
        """A whole reply without a call. It may be JSON, YAML, Markdown or prose."""
        answers = [value for value in json_in(text) if isinstance(value, dict | list)]
        for value in answers:
            self._note(self._results.count(value))
        if answers:
            self.add_remark(text)
        elif not says_nothing(without_thoughts(text)):
            self.add_broken(text)
            if not re.match(r"\s*(```\w*\s*)?\{", without_thoughts(text)):
                self._note(1)  # Outside JSON, an empty list says nothing of the text around it.

    def add_remark(self, text: str) -> None:
        """Text beside a call or an answer. It counts only if it starts a list of results."""
        if self._filled_list.search(without_thoughts(text)):
            self._note(1)

    def reported_more_than(self, answer: BaseModel) -> bool:
        name = self._results.name
        return bool(name) and len(getattr(answer, name)) < self._most

    def _count_in_text(self, text: str) -> int:
        """Each result has the same first key, so that key's occurrences count them."""
        count = 0
        if self._results.keys:
            count = len(re.findall(rf"""["']{self._results.keys[0]}\\*["']\s*:""", text))
        return count or int(bool(self._filled_list.search(text)))

    def _note(self, count: int) -> None:
        self._most = max(self._most, count)
