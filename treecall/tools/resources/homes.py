"""Finds the home of a record by its fields: the users, say, for a record in a list of subscribers."""

from collections.abc import Iterable, Mapping
from functools import lru_cache

from treecall.tools.resources.conventions import kind_of
from treecall.tools.resources.resource import Resource

_ALIKE = 0.8
_TELLING = 8
"""Records with fewer fields than this may have the same ones by chance, as tags and categories do."""
_MOST_REMEMBERED = 4096


class Homes:
    """Finds records' homes. `weights` say how many operations lie under a record of each resource."""

    def __init__(self, resources: Iterable[Resource], weights: Mapping[Resource, int]) -> None:
        self._fields = {
            one: [frozenset(fields) for fields in (one.record, one.details) if fields] for one in resources
        }
        self._weights = weights
        self.of = lru_cache(_MOST_REMEMBERED)(self._find)

    def _find(self, fields: frozenset[str], met_in: Resource | str) -> Resource | None:
        """Finds the home of records with these fields.

        `met_in` is the resource whose operation gave the record, or the noun that it is nested under.
        """
        noun = kind_of(met_in if isinstance(met_in, str) else met_in.noun)
        ranks = {}
        for resource, shapes in self._fields.items():
            is_namesake = kind_of(resource.noun) == noun
            if any(_are_alike(fields, theirs, is_namesake=is_namesake) for theirs in shapes):
                keeps = _keeps_records(resource)
                ranks[resource] = (
                    keeps and resource is met_in and resource.update is not None,
                    keeps,
                    fields in shapes,
                    self._weights.get(resource, 0),
                    resource is met_in,
                    is_namesake,
                )
        return max(ranks, key=ranks.__getitem__, default=None)


def _are_alike(ours: frozenset[str], theirs: frozenset[str], *, is_namesake: bool) -> bool:
    """Says whether two sets of fields are of one kind of record. Under one noun, one may be a summary."""
    shared = len(ours & theirs)
    if is_namesake:
        return shared > 0 and shared >= _ALIKE * min(len(ours), len(theirs))
    return shared >= _TELLING and shared >= _ALIKE * max(len(ours), len(theirs))


def _keeps_records(resource: Resource) -> bool:
    """Says whether a resource gives or changes its records at their own paths, unlike a list of members."""
    has_own_path = resource.owns_records and bool(resource.key_arguments)
    return has_own_path and bool(resource.details or resource.update)
