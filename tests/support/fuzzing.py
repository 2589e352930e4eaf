"""Seeded runs of mangled text. FUZZ_ROUNDS makes them longer."""

import os
import random

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 80))
ODD = [*"\"'`\\/*#<>[]{}()=:;,.@%$^~|-\n\r\t \0\x0cé²", "\ufeff", "9" * 5000, "\n ", "null"]


def mangled(*samples, rounds=ROUNDS):
    pick = random.Random(samples[0])
    for _ in range(rounds):
        text = pick.choice(samples)
        for _ in range(pick.randint(1, 4)):
            at, other = pick.randint(0, len(text)), pick.randint(0, len(text))
            piece = pick.choice(["", pick.choice(ODD), text[other : other + 12]])
            text = text[:at] + piece + text[at + pick.choice([0, 0, 1, 5]) :]
        yield text


def as_saved(text):
    """With a BOM, with CRLF, and without a final newline."""
    return [form.encode() for form in ("\ufeff" + text, text.replace("\n", "\r\n"), text.strip())]
