"""The `watch`, `ci`, `hooks`, `slack` and `cluster` settings. No repository can set any."""

import re
from typing import Annotated, Literal

from msgspec import Meta, Struct

Mode = Literal["push", "request", "index"]
Depth = Literal["link", "summary", "full"]

_UNITS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86400}


def seconds(duration: str, key: str = "", least: int = 0) -> float:
    found = re.fullmatch(r"(\d{1,6}(?:\.\d+)?) ?([smhd]?)", duration.strip().lower(), re.ASCII)
    if not found:
        raise ValueError(f"`{key}` must be a time such as 90s, 5m or 2h, not `{duration[:60]}`.")
    if (value := float(found[1]) * _UNITS[found[2]]) < least:
        raise ValueError(f"`{key}` must be at least {least}s.")
    return value


class WatchEntry(Struct, frozen=True, forbid_unknown_fields=True):
    repo: Annotated[str, Meta(description="owner/repo, a URL, or the path of a clone.")]
    mode: Annotated[Mode | None, Meta(description="In place of `watch.mode`.")] = None
    publish: Annotated[bool, Meta(description="Post its reviews on the pull request.")] = False
    authors: Annotated[tuple[str, ...], Meta(description="Pick up only these people's.")] = ()
    labels: Annotated[tuple[str, ...], Meta(description="Only those with one of these.")] = ()
    base_branches: Annotated[
        tuple[str, ...], Meta(description="Only those into these branches; * matches anything.")
    ] = ()
    allow_external: Annotated[
        bool, Meta(description="On a public repository, review outsiders' pull requests too.")
    ] = False
    when: Annotated[str | None, Meta(description="In place of `watch.when`.")] = None


class WatchOptions(Struct, frozen=True):
    repos: Annotated[
        tuple[str | WatchEntry, ...], Meta(description="The repositories to watch.")
    ] = ()
    mode: Annotated[
        Mode, Meta(description="Review every push, review on request, or only keep the index warm.")
    ] = "push"
    interval: Annotated[str, Meta(description="The time between polls of a repository.")] = "2m"
    settle: Annotated[str, Meta(description="How long a push rests before its review.")] = "3m"
    reviews_per_hour: Annotated[
        int, Meta(ge=0, description="Beyond this many, reviews wait; 0 sets no limit.")
    ] = 20
    tokens_per_day: Annotated[
        int, Meta(ge=0, description="Output plus uncached input in 24 hours; 0 sets no limit.")
    ] = 20_000_000
    parallel: Annotated[
        int, Meta(ge=0, le=64, description="Reviews at once; 0 is the provider's limit.")
    ] = 0
    label: Annotated[str, Meta(description="The label that asks for a review.")] = "revgraph:review"
    when: Annotated[str, Meta(description="A shell command that can veto a review.")] = ""

    def __post_init__(self) -> None:
        seconds(self.interval, "watch.interval", least=1)
        seconds(self.settle, "watch.settle")


class Ci(Struct, frozen=True):
    wait: Annotated[str, Meta(description="How long the watch waits for running checks.")] = "15m"
    on_failure: Annotated[
        Literal["review", "skip"], Meta(description="What it does with a push whose checks fail.")
    ] = "review"

    def __post_init__(self) -> None:
        seconds(self.wait, "ci.wait")


class Hooks(Struct, frozen=True):
    started: Annotated[str, Meta(description="A shell command for each review that starts.")] = ""
    finished: Annotated[str, Meta(description="One for each job that ends with a review.")] = ""
    failed: Annotated[str, Meta(description="One for each job that is given up.")] = ""
    skipped: Annotated[str, Meta(description="One for each job that needs no review.")] = ""
    timeout: Annotated[str, Meta(description="How long a hook or `when` command may run.")] = "30s"

    def __post_init__(self) -> None:
        seconds(self.timeout, "hooks.timeout", least=1)


class SlackChannel(Struct, frozen=True, forbid_unknown_fields=True):
    id: str
    reply: Depth = "link"
    publish: Annotated[bool, Meta(description="False answers in Slack alone.")] = True


class Reactions(Struct, frozen=True):
    queued: Annotated[str, Meta(description="The emoji while it waits.")] = "hourglass_flowing_sand"
    clean: Annotated[str, Meta(description="For that verdict.")] = "white_check_mark"
    comments: Annotated[str, Meta(description="For that verdict.")] = "speech_balloon"
    blocking: Annotated[str, Meta(description="For that verdict.")] = "x"
    incomplete: Annotated[str, Meta(description="For that verdict.")] = "grey_question"
    failed: Annotated[str, Meta(description="For a job that is given up.")] = "warning"
    skipped: Annotated[str, Meta(description="For a skip or a refusal.")] = "fast_forward"


class Slack(Struct, frozen=True):
    channels: Annotated[
        tuple[str | SlackChannel, ...],
        Meta(description="The ids of channels whose links are reviewed."),
    ] = ()
    reactions: Reactions = Reactions()

    def __post_init__(self) -> None:
        for name in self.by_id():
            if not re.fullmatch("[CGD][A-Z0-9]+", name):
                raise ValueError(
                    f"`slack.channels` takes ids such as C0123ABCD, not `{name[:60]}`. "
                    "Slack shows the id at the end of a channel's details."
                )

    def by_id(self) -> dict[str, SlackChannel]:
        channels = (SlackChannel(each) if isinstance(each, str) else each for each in self.channels)
        return {channel.id: channel for channel in channels}


class Cluster(Struct, frozen=True):
    broker: Annotated[str, Meta(description="A Redis URL. With it, workers do the reviews.")] = ""

    def __post_init__(self) -> None:
        if self.broker and not self.broker.startswith(("redis://", "rediss://")):
            raise ValueError("`cluster.broker` must start with redis:// or rediss://.")


class WatchSettings(Struct, frozen=True):
    watch: WatchOptions = WatchOptions()
    ci: Ci = Ci()
    hooks: Hooks = Hooks()
    slack: Slack = Slack()
    cluster: Cluster = Cluster()
