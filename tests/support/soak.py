"""Keep a watch process busy with pushes and requests, kill it now and then, and audit the forge."""

import os
import random
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from revgraph.review.publish.record import PostingRecord
from revgraph.review.queue.records import JobRequest
from revgraph.review.watch.admission import admit
from support.watching import eventually, variant


class Sample(NamedTuple):
    finished: int
    megabytes: float
    handles: int
    threads: int
    children: int


def sample(pid, finished):
    """Linux only."""
    process = Path(f"/proc/{pid}")
    pages, tasks = int((process / "statm").read_text().split()[1]), list(process.glob("task/*"))
    children = []
    for task in tasks:
        with suppress(OSError):
            children += (task / "children").read_text().split()
    megabytes = round(pages * os.sysconf("SC_PAGE_SIZE") / 2**20, 1)
    return Sample(finished, megabytes, len(os.listdir(process / "fd")), len(tasks), len(children))


class Soak:
    """Half of the pull requests are drafts, which are reviewed only because they are asked for."""

    def __init__(self, rig, seed, width):
        self.rig, self.random, self.width = rig, random.Random(seed), width
        self.counts, self.samples, self.pulls = Counter(), [], []
        watch = {"interval": "1s", "reviews_per_hour": 0, "tokens_per_day": 0}
        rig.configure(watch=watch, publishing={"recheck": False})
        self.context, self.child = rig.context(), rig.spawn("watch")
        eventually(lambda: self._one("SELECT count(*) FROM watch_notes WHERE kind = 'cursor'"))

    def run(self, reviews, kill_every, seconds):
        """Until that many more jobs have finished and nothing is open. Then it takes a sample."""
        goal, deadline, active = self.finished + reviews, time.monotonic() + seconds, []
        next_kill = self.finished + self.random.uniform(0, kill_every)
        while active or self.finished < goal:
            assert time.monotonic() < deadline, self.child.log.read_text()[-3000:]
            assert self.child.poll() is None, self.child.log.read_text()[-3000:]
            more = self.finished + len(active) < goal
            if more and len(active) < self.width:
                active.append(self._open())
            self._advance(active, more)
            if kill_every and self.finished >= next_kill and self._running():
                time.sleep(self.random.uniform(0, 0.5))
                self.child.kill()
                self.child.wait()
                self.child, self.counts["kills"] = self.rig.spawn("watch"), self.counts["kills"] + 1
                next_kill = self.finished + self.random.uniform(1, 2 * kill_every)
            time.sleep(0.1)
        queue = self.context.queue
        eventually(lambda: not (queue.open_jobs() or queue.unreported() or queue.unanswered()), 300)
        taken = [time.sleep(0.2) or sample(self.child.pid, self.finished) for _ in range(5)]
        self.samples.append(Sample(*map(min, zip(*taken, strict=True))))  # between two polls

    @property
    def finished(self):
        return self._one("SELECT count(*) FROM jobs WHERE state = 'finished'")

    def audit(self):
        """What must all be zero."""
        [watched] = self.context.watch_list
        faults = Counter(lost=0, posted_twice=0, summaries_twice=0)
        for pull in self.pulls:
            record = PostingRecord.read(watched.forge, watched.forge.pull(pull.number))
            commits = [each.commit for each in record.rounds]
            faults["lost"] += commits[-1:] != [pull.head]
            repeated = len(commits) - len(set(commits))
            faults["posted_twice"] += repeated + len(record.duplicate_reviews)
            faults["summaries_twice"] += len(record.summaries) > 1
            self.counts["posts"] += len(commits)
        faults["failed"] = self._one("SELECT count(*) FROM jobs WHERE state = 'failed'")
        faults["judged_twice"] = self._one(
            "SELECT count(*) - count(DISTINCT head) FROM runs WHERE outcome = 'complete'"
        )
        faults["requests_lost"] = self.counts["requests"] - self._one(
            "SELECT count(*) FROM requests WHERE source != 'watch'"
        )
        self.counts["jobs"] = self._one("SELECT count(*) FROM jobs")
        self.counts["cut_off"] = self._one("SELECT count(*) FROM attempts WHERE tokens IS NULL")
        self.context.close()
        return dict(faults)

    def _advance(self, active, more):
        """Close the reviewed pull requests or push to them, and now and then overtake a review."""
        for pull in list(active):
            done = self._is_done(pull)
            if done and not (more and self.random.random() < 0.6):
                pull.close()
                active.remove(pull)
            elif done or (more and self.random.random() < 0.01):
                self._push(pull, force=not done or self.random.random() < 0.5)

    def _open(self):
        asked = self.random.random() < 0.5
        pull = self.rig.open(self._change(), title="WIP: asked for" if asked else "Picked up")
        if asked and hasattr(pull, "fields"):  # Gitea goes by the title.
            pull.fields["draft"] = True
        pull.asked = asked
        self.pulls.append(pull)
        self._ask(pull)
        return pull

    def _push(self, pull, force):
        pull.push(self._change(), onto=pull.base if force else None)
        self.counts["force_pushes"] += force
        self._ask(pull)

    def _change(self):
        self.counts["commits"] += 1
        return variant(self.counts["commits"])

    def _ask(self, pull):
        if pull.asked and self.random.random() < 0.5:
            pull.comment("/revgraph review")
            self.counts["requests"] += 1
        elif pull.asked:
            admission = admit(self.context, JobRequest(url=pull.url, source="enqueue"))
            self.counts["requests"] += not admission.refusal

    def _is_done(self, pull):
        """A comment must have been read too: one on a closed pull request asks for nothing."""
        ended = "SELECT count(*) FROM jobs WHERE head = ? AND state IN ('finished', 'failed')"
        return self._one(ended, pull.head) and not self._unread()

    def _unread(self):
        stored = self._one("SELECT count(*) FROM requests WHERE source != 'watch'")
        return stored < self.counts["requests"]

    def _running(self):
        return self._one("SELECT count(*) FROM jobs WHERE state = 'running'")

    def _one(self, sql, *values):
        return self.context.history.database.rows(sql, values)[0][0]
