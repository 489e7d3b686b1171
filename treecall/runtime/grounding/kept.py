"""Keeps the samples that a process has read, in memory, for each caller apart."""

import threading
from collections.abc import Hashable
from dataclasses import replace

from cachetools import TTLCache

from treecall.runtime.grounding.facets import Sample
from treecall.tools.resources.resource import Resource

_SECONDS = 1800
_MOST_CELLS = 2_000_000


class Samples:
    """Caches samples for threads to share. No caller is ever given a sample that was read for another."""

    def __init__(self) -> None:
        self._kept: TTLCache[tuple[str, str, Hashable], Sample] = TTLCache(
            _MOST_CELLS, _SECONDS, getsizeof=_cells
        )
        self._lock = threading.Lock()

    def get(self, caller: str, resource: Resource, what: Hashable) -> Sample | None:
        with self._lock:
            found = self._kept.get((caller, resource.identity, what))
        # The resource of a nested list is made anew for each run.
        return replace(found, resource=resource) if found and found.resource is not resource else found

    def keep(self, caller: str, what: Hashable, sample: Sample) -> None:
        if _cells(sample) <= _MOST_CELLS:
            with self._lock:
                self._kept[caller, sample.resource.identity, what] = sample

    def forget(self, resource: Resource) -> None:
        """Drops every caller's samples of a table that has been written to."""
        with self._lock:
            for key in [key for key in self._kept if key[1] == resource.identity]:
                self._kept.pop(key, None)


def _cells(sample: Sample) -> int:
    return (sample.size + 1) * (len(sample.facets) + 1)
