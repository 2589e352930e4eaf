"""The limits that Linux sets for this process's container or service, in cgroups v1 and v2.

Invariant: a limit that cannot be read is no limit. A group is also bound by those around it.
"""

import math
import os
from collections.abc import Iterator

MEMBERSHIPS, HIERARCHY = "/proc/self/cgroup", "/sys/fs/cgroup"


def cpu_limit() -> float:
    """In cores. Infinite if there is none."""
    limits = [math.inf]
    for group in _groups("cpu"):
        words = _words(group, "cpu.max") or _words(group, "cpu.cfs_quota_us", "cpu.cfs_period_us")
        if len(words) == 2 and all(word.isdecimal() and int(word) for word in words):
            limits.append(int(words[0]) / int(words[1]))
    return min(limits)


def memory_limit() -> float:
    """In bytes. Infinite, or larger than any machine's memory, if there is none."""
    files = ("memory.max", "memory.high", "memory.limit_in_bytes")
    words = [word for group in _groups("memory") for word in _words(group, *files)]
    return min([int(word) for word in words if word.isdecimal()], default=math.inf)


def _groups(controller: str) -> Iterator[str]:
    """The folder of our group, and of each around it. A container may see only the outermost."""
    for line in _text(MEMBERSHIPS).splitlines():
        controllers, _, path = line.partition(":")[2].partition(":")
        if not controllers or controller in controllers.split(","):  # v2 lists none
            parts = path.split("/")
            root = os.path.join(HIERARCHY, controller if controllers else "")
            yield from (os.path.join(root, *parts[:end]) for end in range(1, len(parts) + 1))


def _words(folder: str, *names: str) -> list[str]:
    return [word for name in names for word in _text(os.path.join(folder, name)).split()]


def _text(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.read())
    except OSError:
        return ""
