"""Several models tried in order until one answers.

Invariant: each model starts with tools that have read nothing, so what a failed conversation
read never counts for the one that answered.
"""

from msgspec.structs import replace

from ...indexer.base.events import Event, Listener, ignore
from ..model import (
    PERMANENT_ERRORS,
    Answer,
    Cancelled,
    ModelError,
    ModelReply,
    Task,
    Usage,
)
from .base import ModelProvider


class FallbackChain:
    def __init__(self, members: list[ModelProvider]) -> None:
        self.members = members
        self.name = ", then ".join(member.name for member in members)
        self._given_up: dict[ModelProvider, ModelError] = {}  # Later passes do not ask these again.

    def prompt_room(self) -> int:
        """What fits every member that can be asked, so that any of them can take over."""
        rooms, errors = [], []
        for member in self.members:
            try:
                rooms.append(member.prompt_room())
            except ModelError as error:
                errors.append(error)
        if not rooms:
            raise _together(errors, Usage())
        return min(rooms)

    def run(self, task: Task[Answer], listener: Listener = ignore) -> ModelReply[Answer]:
        spent, errors = Usage(), []
        for member in self.members:
            if member in self._given_up:
                errors.append(self._given_up[member])
                continue
            try:
                reply = member.run(task, listener)
                return replace(reply, usage=spent + reply.usage)
            except Cancelled:
                raise
            except ModelError as error:
                spent += error.usage
                errors.append(error)
                if isinstance(error, PERMANENT_ERRORS):
                    self._given_up[member] = error
                if member is not self.members[-1]:
                    listener(Event(member.name, str(error), finished=True, warning=True))
            task = replace(task, tools=task.tools and task.tools.fresh())
        raise _together(errors, spent)

    def close(self) -> None:
        for member in self.members:
            member.close()


def _together(errors: list[ModelError], spent: Usage) -> ModelError:
    """One error with all the messages. It has the type of the last."""
    error = type(errors[-1])("\n".join(map(str, errors)))
    vars(error).update(vars(errors[-1]), usage=spent)
    return error
