"""One `revgraph triage`: open the run, have a person or a model decide, and end as chosen."""

from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol

from ..indexer.base.config import Config
from ..indexer.base.errors import UsageError, UserError
from ..indexer.base.events import Listener
from .history.lookup import chosen_run
from .history.store import History
from .publish.triage_ending import Ending, check_ending, end
from .reporting.markdown import to_markdown
from .triage.agent import TriageAgent
from .triage.state import Triage


class TriageOptions(NamedTuple):
    by_agent: bool = False
    instructions: str = ""  # for the agent
    ending: Ending | None = None
    force: bool = False


class TriageInterface(Protocol):
    """How the user takes part."""

    def progress(self) -> AbstractContextManager[Listener]: ...

    def show_decisions(self, triage: Triage) -> None: ...

    def interact(self, triage: Triage, agent: TriageAgent, ending: Ending | None) -> Ending | None:
        """Let the user decide on the findings. None if they leave without an ending."""
        ...


class TriageResult(NamedTuple):
    message: str = ""
    report: str = ""  # Markdown, for the ending `report`


def run_triage(
    name: str | None, config: Config, options: TriageOptions, interface: TriageInterface
) -> TriageResult:
    """`name` is a run's id or a pull request. None means the last review of this clone."""
    if options.instructions and not options.by_agent:
        raise UsageError("--instructions are for a model. Add --agent.")
    with History() as history:
        triage = Triage(history, chosen_run(history, name))
        agent = TriageAgent(triage, config)
        if options.ending:
            check_ending(triage, options.ending, options.by_agent)
        if options.by_agent:
            with interface.progress() as listener:
                problems = agent.decide(options.instructions, listener)
            interface.show_decisions(triage)
            if problems:
                raise UserError(" ".join([*problems, "Nothing is posted.", resume_hint(triage)]))
            ending = options.ending or "report"
        elif not (ending := interface.interact(triage, agent, options.ending)):
            return TriageResult(f"Your decisions are saved. {resume_hint(triage)}")
        with interface.progress() as listener:
            message = end(triage, ending, config, listener, options.by_agent, options.force)
        if ending == "report":
            return TriageResult(report=to_markdown(triage.chosen()))
        return TriageResult(message)


def resume_hint(triage: Triage) -> str:
    return f"`revgraph triage {triage.run.id}` goes on."
