"""Show what was posted or would be."""

import sys
from collections.abc import Sequence

from ...indexer.base.errors import UserError
from ...indexer.base.text import one_line, plural
from ...review.forge.errors import ForgeError
from ...review.publish.model import HeadMoved, Post, Publication
from ...review.run import RunResult
from ..output import Part, print_lines, print_text


def print_delivery(result: RunResult, output: str) -> None:
    """What a run posted, or would post. Raises the error that kept it from posting."""
    sys.stdout.flush()
    run, publication, error = result.id, result.publication, result.post_error
    later = f" `revgraph publish {run}` posts this run, without a model." if run else ""
    if publication is None:
        which = f" This is run {run}." if run and isinstance(error, HeadMoved) else ""
        raise UserError(f"{error}{later if isinstance(error, ForgeError) else which}")
    if result.review.outcome != "skipped":
        print_publication(publication, err=output != "text")
    if publication.status == "dry run" and later:
        print_text((later.strip(), "dim"), err=True)


def print_publication(publication: Publication, err: bool) -> None:
    """`err` keeps stdout to a review in another format."""
    post = publication.post
    if post is None:
        print_text(("Nothing posted. ", "bold"), publication.reason, err=err)
    elif publication.status == "posted":
        counts = plural(len(post.comments), "line comment")
        counts += f", {plural(len(post.replies), 'thread')} marked fixed" if post.replies else ""
        print_text(("Posted", "bold green"), f" ({counts}): {publication.url}", err=err)
    else:
        title = [("Dry run: nothing is posted. It would be this.", "bold")]
        print_lines([title, *post_lines(post)], err=err)


def post_lines(post: Post) -> list[Sequence[Part]]:
    texts = [(f"Review of {post.commit[:10]}, as {post.event}", post.body)]
    for each in post.comments:
        lines = f"{each.start}-{each.line}" if each.start else each.line
        side = " (before)" if each.side == "old" else ""
        texts.append((f"Comment on {one_line(each.path)}:{lines}{side}", each.body))
    texts += [(f"Reply to F{e.number}, which is then resolved", e.body) for e in post.replies]
    texts.append(("Summary comment", post.summary))
    rows: list[Sequence[Part]] = []
    for title, body in texts:
        rows += [[], [(f"── {title}", "cyan")], [body]]
    return rows
