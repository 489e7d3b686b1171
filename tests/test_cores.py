import os
import sys

import pytest

from treecall.cores import usable_cores

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="It reads Linux's files.")


def siblings(*groups):
    return {f"devices/system/cpu/cpu{at}/topology/thread_siblings_list": one for at, one in enumerate(groups)}


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({}, 4),
        (siblings("0,2", "1,3", "0,2", "1,3"), 2),
        ({"fs/cgroup/cpu.max": "max 100000\n"}, 4),
        ({"fs/cgroup/cpu.max": "250000 100000\n"}, 3),
        ({"fs/cgroup/cpu.max": "1600000 100000\n"}, 4),
        ({"fs/cgroup/cpu/cpu.cfs_quota_us": "50000\n", "fs/cgroup/cpu/cpu.cfs_period_us": "100000\n"}, 1),
        ({"fs/cgroup/cpu/cpu.cfs_quota_us": "-1\n", "fs/cgroup/cpu/cpu.cfs_period_us": "100000\n"}, 4),
    ],
)
def test_shared_cores_and_a_containers_quota_lower_the_count(tmp_path, monkeypatch, files, cores):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1, 2, 3})
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)

    assert usable_cores(tmp_path) == cores
