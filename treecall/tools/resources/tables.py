"""Holds the tables that one caller can use, by name, with what replies have shown of them so far."""

import difflib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from treecall.tools.resources import conventions
from treecall.tools.resources.index import Resources
from treecall.tools.resources.learned import Facts, LearnedFacts
from treecall.tools.resources.records import Record, fields_of
from treecall.tools.resources.resource import Resource
from treecall.tools.resources.table import Table
from treecall.tools.resources.words import folded, singular, snake
from treecall.tools.tool import Tool

_NEAREST = 5


class Tables:
    """Finds the tables that one caller can use.

    For a source, `person` names whose learned facts to use, and gives an empty text if they are everybody's.
    """

    def __init__(
        self,
        resources: Resources,
        learned: LearnedFacts,
        allows: Callable[[Tool], bool] = lambda _: True,
        person: Callable[[str], str] = lambda _: "",
    ) -> None:
        self.allows = allows
        self.resources = resources
        self._learned = learned
        self._person = person
        self._tables: dict[Resource, Table] = {}
        self._nested: dict[tuple[Resource, str], Resource] = {}

    def __iter__(self) -> Iterator[Table]:
        """Yields each table, followed by those of the lists that its records hold."""
        nested: dict[str, Table] = {}
        for resource in self._readable:
            yield (table := self.of(resource))
            inner = self.nested_in(table)
            yield from (one for one in inner if nested.setdefault(one.resource.full_name, one) is one)

    def of(self, resource: Resource) -> Table:
        facts = self._learned.of(resource, self._person(resource.source))
        if resource not in self._tables or self._tables[resource].facts is not facts:
            self._tables[resource] = Table(resource, facts, self._look_up)
        return self._tables[resource]

    def of_tool(self, tool: Tool) -> Table | None:
        """Gives the table that an operation reads, changes or acts on."""
        use = self.resources.use_of(tool)
        return self.of(use.resource) if use else None

    def can_read(self, resource: Resource) -> bool:
        return resource.reader is not None and self.allows(resource.reader)

    def learn(self, resource: Resource, facts: Facts) -> None:
        if facts != self.of(resource).facts:
            self._learned.keep(resource, facts, self._person(resource.source))
            self._tables.clear()  # A reference depends on the table that it leads to.

    def learn_from(self, resource: Resource, records: list[Record], *, are_details: bool = False) -> None:
        """Notes the fields that these records have."""
        if records:
            self.learn(resource, self.of(resource).facts.after(records, are_details=are_details))

    def name_of(self, resource: Resource) -> str:
        """Gives a table's name in a statement, which has its source if another source has that name too."""
        return resource.full_name if folded(resource.name) in self.resources.shared_names else resource.name

    def named(self, name: str, source: str = "") -> list[Table]:
        """Gives every table that the name may mean, which is more than one only across sources."""
        written, name = name, folded(name)
        if found := [one for one in self._by_name.get(name, ()) if _is_in(one, source)]:
            if source and (exact := [one for one in found if one.name == written]):
                found = exact  # One source may have both `event_sources` and `eventsources`.
            return [self.of(one) for one in found]
        holders = [one for one in self._readable if _is_in(one, source)]
        # The name of a nested list is known only once the columns of its holder are, which takes time.
        likely = [one for one in holders if name.startswith(folded(singular(one.name)))]
        for some in (likely, holders):
            nested = (inner for one in some for inner in self.nested_in(self.of(one)))
            if tables := [one for one in nested if name in _nested_names(one.resource)]:
                return sorted(tables, key=lambda one: folded(one.name) != name)[
                    : 1 if some is likely else None
                ]
        return []

    def nearest(self, name: str) -> list[str]:
        known = [one.name for one in self._readable]
        alike = [one for one in known if conventions.kind_of(name) in folded(one)]
        close = difflib.get_close_matches(snake(name), known, _NEAREST, 0.5)
        return (
            list(dict.fromkeys([*close[:1], *sorted(alike, key=len), *close]))[:_NEAREST] or known[:_NEAREST]
        )

    def home_of(self, argument: str, holder: Resource) -> Table | None:
        """Gives the table whose records an argument of another table's operation names."""
        return self._look_up("user" if conventions.is_handle(argument) else argument, holder, False)

    def namesakes(self, table: Table) -> list[Table]:
        """Gives the other tables of its source whose records have the same noun."""
        own = table.resource
        return [
            self.of(one)
            for one in self._readable
            if one is not own and (one.source, one.noun) == (own.source, own.noun)
        ]

    def nested_in(self, table: Table) -> list[Table]:
        """Gives a table for each list of records in a table's records, unless that has a path of its own."""
        holder = table.resource
        if holder.nested_in:
            return []
        lists = {name: shape[0] for name, shape in table.fields.items() if isinstance(shape, list)}
        return [
            self.of(self._nested_resource(table, name))
            for name, item in lists.items()
            if (isinstance(item, dict) or item == "dict")
            and snake(name) not in holder.children
            and folded(singular(holder.name) + name) not in self._by_name
        ]

    @cached_property
    def _readable(self) -> list[Resource]:
        return [one for one in self.resources if self.can_read(one)]

    @cached_property
    def _by_name(self) -> dict[str, list[Resource]]:
        found = defaultdict(list)
        for resource in self._readable:
            found[folded(resource.name)].append(resource)
        return found

    def _nested_resource(self, table: Table, field: str) -> Resource:
        holder, shape = table.resource, table.fields[field]
        assert isinstance(shape, list)
        keys = (
            one if folded(holder.noun) in folded(one) else f"{holder.noun}_{one}" for one in table.key_columns
        )
        shared = table.address_columns[: len(table.address_columns) - len(table.key_columns)]
        scope = table.scope_columns if holder.is_single or not table.key else (*shared, *keys)
        known = self._nested.get((holder, field))
        if known is None or known.scope != scope:
            self._nested[holder, field] = known = Resource(
                name=f"{singular(holder.name)}_{snake(field)}",
                source=holder.source,
                noun=singular(snake(field)),
                scope=scope,
                home=holder.home,
                parent=holder,
                parent_slots=tuple(range(len(scope))),
                shared_scope=len(scope),
                owns_records=False,
                nested_in=field,
                record=fields_of(shape[0]),
                reasons=[f"Each {holder.noun} has a list of them in its field `{field}`."],
            )
        return known

    def _look_up(self, name: str, holder: Resource, is_table: bool) -> Table | None:
        if is_table:
            source, _, name = name.rpartition(".")
            return next(iter(self.named(name, source or holder.source)), None)
        found = self.resources.referred_to(name, holder)
        return self.of(found) if found and self.can_read(found) else None


def _is_in(resource: Resource, source: str) -> bool:
    return not source or folded(resource.source) == folded(source)


def _nested_names(resource: Resource) -> Iterable[str]:
    return folded(resource.name), folded(resource.nested_in or "")
