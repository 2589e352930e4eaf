"""revgraph enqueue"""

import click

from ..app import App
from ..arguments.options import format_option
from ..output import print_error, print_json, print_text


@click.command(
    epilog="Exits with 1 if it is refused, or if --wait brings no review or a partial one."
)
@click.argument("pull", metavar="PR")
@click.option("--no-publish", is_flag=True, help="Do not post it, even with `publish: true`.")
@click.option(
    "--wait",
    type=click.IntRange(1, 86400),
    metavar="SECONDS",
    help="Wait this long for the review, and print it.",
)
@format_option()
@click.pass_obj
def enqueue(app: App, pull: str, no_publish: bool, wait: int | None, output: str) -> None:
    """Ask the watch to review PR (owner/repo#7, a URL, or 7 in a clone)."""
    import msgspec

    from ...review.queue.records import JobRequest
    from ...review.watch.admission import admit
    from ...review.watch.context import WatchContext
    from ...review.watch.hooks import event_of
    from ...review.watch.status import outlook, wait_for

    with WatchContext(app.config) as context:
        admission = admit(context, JobRequest(url=pull, source="enqueue", publish=not no_publish))
        job, result = admission.job, msgspec.structs.asdict(admission)
        if job and not admission.refusal:
            posted = "will be posted" if admission.publishes else "will not be posted for you"
            if output == "text":
                line = f"{admission.status.capitalize()}: {job.label}. Its review {posted}."
                print_text(f"{line} {outlook(context, job)}".strip(), err=bool(wait))
        review = None
        if job and wait:
            job = wait_for(context, job.id, wait)
            result |= {
                "job": job,
                "review": (review := event_of(context, job, job.state)["review"]),
            }
    done = bool(wait and job and job.state == "finished")
    if output == "json":
        print_json(result)
    elif review and job:
        from ..text.review import show_review

        show_review(review, "text", False, job.run)
    if output == "text" and not done:
        if admission.refusal:
            print_error(f"Refused ({admission.refusal}). {admission.reason}")
        elif wait and job:
            still = "is still" if job.ended is None else "ended as"
            print_error(f"{job.label} {still} {job.state}. {job.reason}".strip())
    if not done and (admission.refusal or wait):
        raise click.exceptions.Exit(1)
    if review:
        raise click.exceptions.Exit(review.exit_code(None))
