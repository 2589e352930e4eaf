"""A watch that is killed, and whose forge fails, must lose and repeat nothing. Linux only.

The first half has kills. The second is one process, so that a leak would show.
"""

import random

from .corpora import Corpus
from .measuring import BenchmarkError, Options, print_heading, print_row
from .speed.watch import rigged

# isort: split
from support.github_fake import Call
from support.github_state import Refusal
from support.soak import Sample, Soak

CORPORA = ()


def run(corpora: list[Corpus], options: Options) -> None:
    jobs = 10 if options.quick else 1_000
    with rigged() as rig:
        dice, hub, spoiled = random.Random(1), rig.hub, []
        hub.remaining = 10**9

        def spoil(call: Call, share: float) -> None:
            if dice.random() < share:
                spoiled.append(call.writes)
                raise Refusal(502, "Bad Gateway")

        def landed_and_spoiled(call: Call) -> None:
            if call.writes:
                spoil(call, 0.03)

        soak = Soak(rig, seed=1, width=10)
        hub.before, hub.after = (lambda call: spoil(call, 0.01)), landed_and_spoiled
        print_heading(*Sample._fields)
        for tenth in range(10):
            reviews = jobs * (tenth + 1) // 10 - soak.finished
            soak.run(reviews, kill_every=12 if tenth < 5 else 0, seconds=60 + jobs)
            hub.calls.clear()
            rig.model.requests.clear()
            print_row(*soak.samples[-1])
        hub.before = hub.after = lambda call: None
        faults = soak.audit()
        print(faults, dict(soak.counts), f"502s: {len(spoiled)}, to writes: {sum(spoiled)}")
        if any(faults.values()):
            raise BenchmarkError("The watch lost, repeated or failed a job.")
