"""The options that choose a change and how it is reviewed, for `review` and `prompt`."""

from typing import Any

import click

from ...indexer.base.config import Config
from ...review.change import ReviewRequest
from .options import base_url_option, provider_option, repo_option, together

# It passes the values that `chosen` takes.
review_options = together(
    click.argument("pull", metavar="[PR]", required=False),
    repo_option,
    click.option(
        "--base",
        metavar="REV",
        help="Review what was added since REV.  [default: the default branch]",
    ),
    click.option("--head", metavar="REV", help="Review up to REV.  [default: the working tree]"),
    click.option(
        "--staged", is_flag=True, help="Review the staged files instead of the working tree."
    ),
    click.option("--commit", metavar="REV", help="Review one commit against its first parent."),
    click.option("--title", default="", help="What the change is meant to do."),
    provider_option,
    click.option(
        "--model",
        metavar="M",
        multiple=True,
        help="A model's name, or an alias from your config. Repeat it to merge several reviews.",
    ),
    base_url_option,
    click.option(
        "--lens",
        metavar="NAME",
        multiple=True,
        help="Review with this lens, such as security. Can be repeated.  [default: general]",
    ),
    click.option(
        "--tools",
        type=click.Choice(["none", "files", "graph"], case_sensitive=False),
        help="The model's tools. Only `graph` also sends the impact.  [default: graph]",
    ),
    click.option("--language", metavar="NAME", help="The language that the model writes in."),
)


def chosen(config: Config, options: dict[str, Any]) -> tuple[ReviewRequest, Config]:
    from ...agent.providers.choose import with_model_flags

    request = ReviewRequest(
        **{name: options[name] for name in ReviewRequest.__struct_fields__ if name in options}
    )
    models = options["model"]
    config = with_model_flags(
        config, options["provider"], next(iter(models), None), options["base_url"]
    )
    lenses = [name.strip().lower() for names in options["lens"] for name in names.split(",")]
    return request, config.with_flags(
        {
            "review.models": models if len(models) > 1 else None,
            "review.lenses": lenses or None,
            "review.tools": options["tools"],
            "review.language": options["language"],
        }
    )
