"""Finds the resources of a catalog by name, by noun, or by one of their operations."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from treecall.config import SourceConfig
from treecall.tools.resources import conventions
from treecall.tools.resources.conventions import kind_of
from treecall.tools.resources.homes import Homes
from treecall.tools.resources.inference import Inference
from treecall.tools.resources.naming import name_tables
from treecall.tools.resources.overrides import Overrides
from treecall.tools.resources.paths import SLOT, Route
from treecall.tools.resources.resource import Resource, Use
from treecall.tools.resources.words import folded, snake
from treecall.tools.tool import Tool


class Resources:
    """Holds a catalog's resources. A source is read on first use, or at once if it has overrides to check."""

    def __init__(self, tools: Iterable[Tool], sources: Mapping[str, SourceConfig]) -> None:
        self._sources = {name: one for name, one in sources.items() if one.openapi or one.postman or one.http}
        self._tools = defaultdict[str, list[Tool]](list)
        self._read: dict[str, _Source] = {}
        for tool in tools:
            self._tools[tool.source].append(tool)
        for name in (name for name, source in self._sources.items() if source.resources):
            self._source(name)

    def __iter__(self) -> Iterator[Resource]:
        return (resource for name in self._sources for resource in self.of_source(name))

    @property
    def settings(self) -> str:
        """Says which sources are read and what overrides they have, without reading any."""
        return ascii([(name, source.resources) for name, source in self._sources.items()])

    @cached_property
    def shared_names(self) -> frozenset[str]:
        """Gives the folded names that several sources have a table of."""
        return frozenset(
            name for name, count in Counter(folded(one.name) for one in self).items() if count > 1
        )

    @cached_property
    def by_importance(self) -> list[Resource]:
        """Lists the resources, first those that own their records and have the most operations."""
        return sorted(self, key=lambda one: (not one.owns_records, -len(one.operations) - len(one.children)))

    def of_source(self, name: str) -> Sequence[Resource]:
        return self._source(name).resources if name in self._sources else ()

    def use_of(self, tool: Tool) -> Use | None:
        """Says which resource an operation belongs to, and what it does there."""
        return self._source(tool.source).uses.get(tool.name) if tool.source in self._sources else None

    def referred_to(self, name: str, holder: Resource) -> Resource | None:
        """Finds the collection whose records a field of `holder`, such as `author_id`, names."""
        return self._source(holder.source).referred_to(name, holder)

    def home_of(self, source: str, fields: frozenset[str], met_in: Resource | str) -> Resource | None:
        """Finds the collection that keeps records with these fields, which were met in a list or a field."""
        return self._source(source).homes.of(fields, met_in) if source in self._sources else None

    def _source(self, name: str) -> "_Source":
        if name not in self._read:
            self._read.setdefault(name, _Source(self._sources[name], self._tools[name]))  # Threads may race.
        return self._read[name]


class _Source:
    def __init__(self, config: SourceConfig, tools: Sequence[Tool]) -> None:
        by_document = defaultdict[tuple[str, str | None], list[Tool]](list)
        for tool in tools:
            by_document[tool.document, tool.endpoint.server].append(tool)
        routes: dict[Resource, Route] = {}
        self._weights: Counter[Resource] = Counter()
        for inference in map(Inference, by_document.values()):
            routes |= inference.routes
            self._weights.update(inference.weights)
        self._by_noun = defaultdict[str, list[Resource]](list)
        for resource in routes:
            if not resource.is_single:
                self._by_noun[kind_of(resource.noun)].append(resource)
        for resource in routes:
            self._find_parent_by_placeholder(resource)
            self._find_parent_in_query(resource)
        name_tables(routes, self._weights)
        self.resources = Overrides(config, tools, list(routes)).resources
        self.uses: dict[str, Use] = {}
        for resource in sorted(self.resources, key=lambda one: (not one.owns_records, -self._weights[one])):
            for role, tool in resource.operations:
                self.uses.setdefault(tool.name, Use(resource, role))

    @cached_property
    def homes(self) -> Homes:
        return Homes(self.resources, self._weights)

    def referred_to(self, name: str, holder: Resource) -> Resource | None:
        parts = (conventions.without_id(name) or snake(name)).split("_")
        if conventions.is_id(name) and not conventions.without_id(name):
            return None
        wanted = ["_".join(parts[start:]) for start in range(len(parts) if conventions.is_id(name) else 1)]
        if parts == ["parent"] and conventions.is_id(name):
            return holder
        if conventions.is_person("_".join(parts)):
            wanted.append("user")
        for noun in wanted:
            found = [one for one in self._by_noun.get(kind_of(noun), ()) if _is_in_reach(one, holder)]
            if found:
                return max(found, key=lambda one: (one.owns_records, len(one.home), self._weights[one]))
        # In `legal_hold_policy_assignments`, a `policy_id` is that of a `legal_hold_policy`.
        longer = holder.noun.partition(f"_{parts[-1]}_")[0] + f"_{parts[-1]}"
        found = [one for one in self._by_noun.get(kind_of(longer), ()) if _is_in_reach(one, holder)]
        return found[0] if found and conventions.is_id(name) else None

    def _find_parent_by_placeholder(self, resource: Resource) -> None:
        """Finds the parent that a placeholder names: `{book_id}` is a book, even with no list above it."""
        slot, above = resource.home.count(SLOT) - 1, resource.parent
        if not 0 <= slot < len(resource.scope):
            return
        if above and (above.listing or resource.parent_slots != (slot,)):
            return
        argument = resource.scope[slot]
        if not conventions.without_id(argument) and kind_of(resource.noun) in map(
            kind_of, resource.home[-2:]
        ):
            return  # The segment before a bare `{id}` says what is listed, and not whose id that is.
        name = argument if conventions.without_id(argument) else "_".join((*resource.home[-2:-1], argument))
        fitting = [
            one
            for one in self._by_noun.get(kind_of(conventions.without_id(name)), ())
            if one.listing and not one.scope and resource not in one.lineage and _takes(one, argument)
            if not (above and one.get) or conventions.are_alike(above.details, one.details)
        ]
        if parent := max(fitting, key=lambda one: (one.owns_records, self._weights[one]), default=None):
            resource.parent, resource.parent_slots = parent, (slot,)
            resource.reasons.append(f"Its path takes `{argument}`, which names one {parent.noun}.")

    def _find_parent_in_query(self, resource: Resource) -> None:
        in_path = resource.home.count(SLOT)
        for slot, argument in list(enumerate(resource.scope))[in_path:]:
            parent = None if resource.parent else self.referred_to(argument, resource)
            if parent and resource not in parent.lineage and not parent.shared_scope:
                resource.parent, resource.parent_slots = parent, (slot,)
                resource.reasons.append(f"Its list needs `{argument}`, which names one {parent.noun}.")


def _takes(resource: Resource, placeholder: str) -> bool:
    """Says whether a placeholder may hold the id of one of a resource's records."""
    if resource.key_arguments:
        return all(conventions.is_same_id(placeholder, one) for one in resource.key_arguments)
    return conventions.is_id(placeholder) and conventions.id_field(resource.record, resource.noun) is not None


def _is_in_reach(target: Resource, holder: Resource) -> bool:
    """Says whether a record of `holder` knows enough to look one of the target's up."""
    if target.overrides.hidden:
        return False
    is_under_same_parents = holder.home[: len(target.home)] == target.home
    can_be_listed = is_under_same_parents and len(target.scope) == target.home.count(SLOT)
    return can_be_listed or (target.get is not None and target.owns_records and not target.shared_scope)
