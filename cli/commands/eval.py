"""revgraph eval"""

from contextlib import ExitStack, closing
from pathlib import Path

import click

from ...indexer.base.errors import UsageError, UserError
from ..app import App
from ..arguments.options import format_option
from ..text.learning import end_with_evaluation

EXAMPLES = """\b
Examples:
  revgraph eval cases.jsonl --provider claude --judge claude/sonnet
  revgraph eval cases.jsonl --tools files --tools graph --clones ~/src --jobs 2
  revgraph eval cases.jsonl --only shop-12 shop-31 --again
  revgraph eval cases.jsonl --report --judge codex     judge the stored reviews
  revgraph eval cases.jsonl --report --format markdown

Exits with 1 if a review is partial or failed, or the judge left one undecided.
"""


@click.command(epilog=EXAMPLES)
@click.argument(
    "file", metavar="CASES", type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@click.argument("more_ids", metavar="", nargs=-1)
@click.option("--provider", metavar="P", help="Who serves the model; `none` for the graph alone.")
@click.option("--model", metavar="M", help="A model's name, or an alias from your config.")
@click.option("--base-url", metavar="URL", help="The provider's address.")
@click.option(
    "--tools",
    "levels",
    type=click.Choice(["none", "files", "graph"], case_sensitive=False),
    multiple=True,
    help="What the model may use. Repeat it to compare.  [default: graph]",
)
@click.option("--judge", "judge_name", metavar="M", help="The model that confirms each match.")
@click.option("--only", "ids", metavar="ID...", multiple=True, help="Take only these cases.")
@click.option(
    "--clones",
    metavar="DIR",
    multiple=True,
    help="A folder of clones to use in place of the network, or REPO=PATH. It can be repeated.",
)
@click.option(
    "--results",
    "results_file",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Where reviews are kept, to resume from.  [default: NAME.results.jsonl beside CASES]",
)
@click.option(
    "--jobs",
    type=click.IntRange(1, 64),
    default=1,
    metavar="N",
    help="Cases at once.  [default: 1]",
)
@click.option("--again", is_flag=True, help="Also review the cases that have a result.")
@click.option("--report", is_flag=True, help="Review nothing: use the stored results.")
@format_option("markdown")
@click.pass_obj
def eval(
    app: App,
    file: Path,
    more_ids: tuple[str, ...],
    provider: str | None,
    model: str | None,
    base_url: str | None,
    levels: tuple[str, ...],
    judge_name: str | None,
    ids: tuple[str, ...],
    clones: tuple[str, ...],
    results_file: Path | None,
    jobs: int,
    again: bool,
    report: bool,
    output: str,
) -> None:
    """Replay the changes in CASES, whose defects are known, and report how many are found.

    Nothing is posted or added to your history. Run it again to resume.
    """
    from msgspec.structs import replace

    from ...agent.providers.choose import with_model_flags
    from ...review.evaluation.cases import only, read_cases
    from ...review.evaluation.clones import Clones
    from ...review.evaluation.judge import choose_judge, judge
    from ...review.evaluation.replay import replay
    from ...review.evaluation.results import Results
    from ...review.evaluation.scores import evaluate

    if more_ids and not ids:
        raise UsageError(f"Give one cases file. To pick a case, write --only {more_ids[0]}.")
    if report and again:
        raise UsageError("--report reviews nothing, and --again everything. Give only one.")
    cases = only(read_cases(file), [*ids, *more_ids])
    results_file = results_file or file.with_suffix(".results.jsonl")
    results = Results(results_file)
    config = with_model_flags(app.config, provider, model, base_url)
    with app.progress() as listener, ExitStack() as stack:
        # Chosen first, so that a mistake in its name shows before any token is spent.
        judge_model = judge_name and stack.enter_context(closing(choose_judge(config, judge_name)))
        if not report:
            replay(
                cases,
                *(config.with_flags({"review.tools": level}) for level in levels or [None]),
                results=results,
                clones=Clones(clones, file.parent),
                jobs=jobs,
                again=again,
                listener=listener,
            )
        if judge_model:
            judge(cases, results, judge_model, jobs, listener)
    found = evaluate(cases, results, judge_model.name if judge_model else "")
    if report and levels:
        found = replace(found, columns=[c for c in found.columns if c.setup.tools in levels])
    if not found.columns:
        raise UserError(f"{results_file} holds no such review. Drop --report, or check --results.")
    end_with_evaluation(found, bool(judge_model), output)
