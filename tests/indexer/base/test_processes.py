import os
import sys

import pytest

from revgraph.indexer.base import cgroups
from revgraph.indexer.base.processes import cores

V1 = "4:memory:/docker/a\n2:cpu,cpuacct:/docker/a\n0::/\n"
GIB = 2**30


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has cgroups")
@pytest.mark.parametrize(
    ("memberships", "files", "expected"),
    [
        ("", {}, 64),
        ("0::/\n", {"cpu.max": "max 100000", "memory.max": "max"}, 64),
        ("0::/\n", {"cpu.max": "250000 100000"}, 3),
        ("0::/\n", {"cpu.max": "10000 100000"}, 1),
        ("0::/\n", {"cpu.max": "800000 100000", "memory.max": GIB}, 4),
        ("0::/\n", {"memory.max": "max", "memory.high": GIB // 16}, 1),
        ("0::/pod/app\n", {"pod/cpu.max": "2000 1000", "pod/app/cpu.max": "max 1000"}, 2),
        ("0::/pod/app\n", {"other/cpu.max": "2000 1000"}, 64),
        (V1, {"cpu/cpu.cfs_quota_us": 400000, "cpu/cpu.cfs_period_us": 100000}, 4),
        (V1, {"cpu/cpu.cfs_quota_us": -1, "cpu/cpu.cfs_period_us": 100000}, 64),
        (V1, {"memory/docker/a/memory.limit_in_bytes": 2 * GIB}, 8),
        (V1, {"memory/memory.limit_in_bytes": 2**63 - 4096}, 64),
        ("nonsense\n0::/\n", {"cpu.max": "1 0", "memory.max": "²"}, 64),
    ],
)
def test_cores_stay_within_a_containers_limits(tmp_path, monkeypatch, memberships, files, expected):
    for name, content in {"memberships": memberships, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    monkeypatch.setattr(cgroups, "MEMBERSHIPS", str(tmp_path / "memberships"))
    monkeypatch.setattr(cgroups, "HIERARCHY", str(tmp_path))
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: range(64))
    assert cores() == expected
