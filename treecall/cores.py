"""Counts the processor cores that this process can keep busy."""

import math
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path


def usable_cores(system: Path = Path("/sys")) -> int:
    """Counts the cores that this process can use.

    On Linux, two threads of one core count once, and a container gets no more than its quota.
    """
    if sys.platform != "linux":
        return os.cpu_count() or 1
    return min(_limits(system))


def _limits(system: Path) -> Iterator[int]:
    allowed = os.sched_getaffinity(0)
    yield len(allowed)
    with suppress(OSError):
        cpus = system / "devices/system/cpu"
        yield len({(cpus / f"cpu{one}/topology/thread_siblings_list").read_text() for one in allowed})
    for names in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        with suppress(OSError):
            quota, period = " ".join((system / "fs/cgroup" / name).read_text() for name in names).split()
            if quota.isdigit():  # Without a quota, it is `max` or -1.
                yield math.ceil(int(quota) / int(period))
