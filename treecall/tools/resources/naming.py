"""Gives each resource of a source a table name of its own."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import count

from treecall.tools.resources.paths import SLOT, Route, nouns, parse
from treecall.tools.resources.resource import Resource
from treecall.tools.resources.words import singular, snake

_HUB = 12
"""A collection with this many operations under its records is one that the API is built around."""


def name_tables(routes: Mapping[Resource, Route], weights: Mapping[Resource, int]) -> None:
    """Names the tables. Of lists that end in one word, the main one keeps it and the others add a segment."""

    def claim(resource: Resource) -> tuple[int, ...]:
        operations = (resource.get, resource.create, resource.update, resource.delete)
        return (
            resource.listing is not None and not resource.is_single,
            resource.owns_records,
            weights.get(resource, 0) // _HUB,
            resource.get is not None or resource.update is not None,
            -len(nouns(routes[resource])),
            sum(tool is not None for tool in operations),
            weights.get(resource.parent, 0) if resource.parent else 0,
        )

    namesakes = defaultdict[str, list[Resource]](list)
    for resource in routes:
        namesakes[resource.name].append(resource)
    taken = set(namesakes)
    for name, resources in namesakes.items():
        main, *others = sorted(resources, key=claim, reverse=True)
        for resource in sorted(others, key=lambda one: len(routes[one])):
            resource.name = next(one for one in _longer_names(resource, routes[resource]) if one not in taken)
            taken.add(resource.name)
            if main.reader:
                resource.reasons.append(f"The name `{name}` went to {main.reader.path}.")


def _longer_names(resource: Resource, route: Route) -> Iterator[str]:
    name, said = resource.name, set(nouns(route))
    before = [
        singular(one) if route[at + 1 : at + 2] == (SLOT,) else one
        for at, one in enumerate(route)
        if one in said
    ][:-1]
    for start in reversed(range(len(before))):
        yield "_".join([*before[start:], name])
    yield "_".join(nouns(parse(resource.reader.path).route)) if resource.reader else name
    yield from (f"{name}_by_{snake(last)}" for last in (*resource.scope, *resource.key_arguments)[-1:])
    yield from (f"{name}_{number}" for number in count(2))
