"""Shows a table as one task sees it: the facets that suit the task, and where the task's names fit in."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace

from treecall.runtime.grounding.facets import Facet, Sample, Scalar, Under
from treecall.runtime.grounding.mentions import Mention
from treecall.runtime.grounding.phrases import Span
from treecall.tools.resources.conventions import are_alike, kind_of
from treecall.tools.resources.resource import Resource


@dataclass(frozen=True, slots=True)
class Link:
    """A link joins something that the task names to a facet that can be compared with it."""

    facet: Facet
    value: Scalar
    mention: Mention
    is_record: bool
    """The value is a record's name or key, and not just something that a row has."""

    @property
    def is_telling(self) -> bool:
        """Says whether the task is likely to mean this link.

        A word may also be the name of its own column.
        """
        facet, mention = self.facet, self.mention
        is_choice = (len(facet.values) > 1 and (self.value in facet.choices or facet.is_list)) or (
            facet.is_state and not facet.is_part
        )
        return (
            mention.is_marked
            or (self.is_record and not facet.is_part)
            or (is_choice and facet.column.kind != "name")
        )


@dataclass(eq=False)
class View:
    sample: Sample
    facets: dict[str, Facet]
    links: list[Link]
    fit: dict[str, float] = field(default_factory=dict)
    """This says how well each facet's name suits the task's words, from 0 to about 1."""
    score: float = 0

    @property
    def resource(self) -> Resource:
        return self.sample.resource

    def without(self, names: Collection[str]) -> "View":
        facets = {name: one for name, one in self.facets.items() if name not in names}
        return replace(self, facets=facets, links=[one for one in self.links if one.facet.name in facets])

    def links_at(self, span: Span) -> list[Link]:
        """Gives the links of one phrase, the likeliest first."""
        return sorted((one for one in self.links if one.mention.span == span), key=self._worth, reverse=True)

    @property
    def best_links(self) -> list[Link]:
        """Gives the likeliest link for each thing that the task names, in the task's order."""
        return [self.links_at(span)[0] for span in sorted({one.mention.span for one in self.links})]

    @property
    def under(self) -> Under:
        """Gives the parents that the task names and, if the list is too long to look at, any other record."""
        is_long = not self.sample.is_whole or bool(self.sample.under)
        return self._under(
            lambda link: (
                link.facet.is_parent
                or (link.mention.how == "number" and (is_long or not link.facet.is_key))
                or (
                    is_long
                    and self.sample.was_read
                    and link.mention.is_marked
                    and link.facet.target is not None
                )
            )
        )

    @property
    def under_parents(self) -> Under:
        return self._under(lambda link: link.facet.is_parent)

    @property
    def is_addressed(self) -> bool:
        """Says whether the task names the parent, so that its list is one request away."""
        named = {link.facet.target for link in self.best_links if link.is_record and link.facet.is_parent}
        above = self.resource.lineage[1:]
        needed = (
            one for one, below in zip(above, [None, *above], strict=False) if not below or below.shared_scope
        )
        return bool(above) and named.issuperset(list(needed)[:2])

    def _under(self, counts: Callable[[Link], bool]) -> Under:
        found: dict[str, Scalar] = {}
        for link in self.best_links:
            if link.is_record and not link.facet.is_part and counts(link):
                key = link.mention.key if link.facet.is_parent and link.facet.column.kind == "name" else None
                found.setdefault(link.facet.name, key if isinstance(key, int) else link.value)
        return tuple(sorted(found.items(), key=lambda one: one[0]))

    def _worth(self, link: Link) -> float:
        facet = link.facet
        return (
            self.fit.get(facet.name, 0)
            + 0.6 * facet.is_parent
            + 0.5 * facet.is_name
            + 0.05 * (facet is self.sample.name or facet.is_list)
            + 0.2 * link.is_record
            - 0.3 * facet.is_part
        )


def links_of(sample: Sample, facets: dict[str, Facet], mentions: Sequence[Mention]) -> list[Link]:
    found: dict[tuple[Span, str], Link] = {}
    for mention in mentions:
        for link in _links(sample, facets, mention):
            known = found.get(place := (mention.span, link.facet.name))
            if known is None or link.is_record > known.is_record:
                found[place] = link
    return list(found.values())


def _links(sample: Sample, facets: dict[str, Facet], mention: Mention) -> Iterator[Link]:
    same = facets.get(mention.facet.name) if mention.facet else None
    if same and mention.resource is sample.resource:
        yield Link(same, mention.value, mention, same.is_name or same.target is not None)
    elif (
        same
        and mention.names_record
        and not same.is_parent
        and _lists_records_of(sample.resource, mention.resource)
    ):
        yield Link(same, mention.value, mention, is_record=True)
    elif (
        not mention.facet
        and sample.key
        and sample.key.is_number
        and is_same_kind(mention.resource, sample.resource)
    ):
        yield Link(sample.key, mention.value, mention, is_record=True)
    if mention.names_record:
        referring = [
            one for one in facets.values() if one.target and is_same_kind(one.target, mention.resource)
        ]
        by_name = [one for one in referring if _takes(one, mention)]
        yield from (Link(one, mention.value, mention, is_record=True) for one in by_name)
        if not by_name and isinstance(mention.key, int):
            yield from (Link(one, mention.key, mention, is_record=True) for one in referring)


def _lists_records_of(resource: Resource, home: Resource) -> bool:
    """Says whether a table lists records that belong to `home`, as a team's members are users."""
    return not resource.owns_records and home.owns_records and are_alike(resource.record, home.record)


def _takes(facet: Facet, mention: Mention) -> bool:
    """Says whether a facet can equal a mention. A key such as `dag_id` equals no other name."""
    return facet.column.kind in ("name", "list") or mention.facet is None or mention.facet.is_key


def is_same_kind(one: Resource, other: Resource) -> bool:
    return one is other or (one.source == other.source and kind_of(one.noun) == kind_of(other.noun))
