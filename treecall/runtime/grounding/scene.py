"""Works out what one task is about: the records that it names, and the few tables that can use them."""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import replace

from treecall.compression.focus import Likeness
from treecall.runtime.grounding import ranking
from treecall.runtime.grounding.facets import Facet, Sample, Scalar, Under
from treecall.runtime.grounding.mentions import Mention, mentions_in
from treecall.runtime.grounding.phrases import Said, Span, roots_in
from treecall.runtime.grounding.ranking import Wording
from treecall.runtime.grounding.samples import Looks, is_plain_list, is_proved, search_argument
from treecall.runtime.grounding.views import Link, View, is_same_kind, links_of
from treecall.runtime.tables.listing import all_of
from treecall.tools import Tool
from treecall.tools.resources.resource import Resource
from treecall.tools.resources.words import folded

_MOST_TABLES = 400
_LOOKED_AT, _WITH_TARGETS, _TARGETS_EACH = 5, 2, 4
_LOOKED_AT_FOR_A_NAME = 12
_ROUNDS = 3
_MOST_SEARCHES = 4
_FOR_THE_LAST_TABLE = 3.0


class Scene:
    def __init__(
        self,
        said: Said,
        looks: Looks,
        likeness: Likeness,
        found: Sequence[Tool],
        *,
        is_change: bool,
        before: Resource | None = None,
    ) -> None:
        """Sets the scene for a task.

        `found` are the tools that suit the task, the best first. `before` is the last task's table.
        """
        self.found = found
        self._before = before
        self.said = said
        self.looks = looks
        self.mentions: list[Mention] = []
        self.wording = Wording(said, (), likeness)
        self.views: list[View] = []
        """The view of the likeliest table comes first."""
        self.is_change = is_change
        self._likeness = likeness
        self._sources = {tool.source for tool in found} | ({before.source} if before else set())
        uses = [looks.tables.resources.use_of(tool) for tool in found]
        self._retrieved = {use.resource: 1 / (1 + at / 2) for at, use in list(enumerate(uses))[::-1] if use}
        self._resources: list[Resource] = []
        self._samples: dict[Resource, list[Sample]] = {}

    async def explore(self, *, widely: bool = True) -> None:
        """Ranks the tables, looks at the best for the task's names, and ranks them again with those.

        Unless it is to look `widely`, it keeps to the tables of the tools that were found.
        """
        self._resources = await asyncio.to_thread(self._in_reach if widely else self._of_the_tools)
        for resource in self._resources:
            if known := is_plain_list(resource) and not resource.parent and self.looks.known(resource):
                self._samples[resource] = [known]
        await self._rank()
        for _ in range(_ROUNDS):
            if not await self._look(self._worth_a_look()):
                break
        if self.unknown and not await self._search():
            wider = (one.resource.lineage[-1] for one in self.views[:_LOOKED_AT_FOR_A_NAME])
            if await self._look((one, ()) for one in wider if is_plain_list(one)):
                await self._look(self._worth_a_look())

    async def enter(self, resource: Resource) -> View:
        """Looks at the table that has been chosen, and at those that it refers to."""
        resource = next((one for one in self._resources if one.identity == resource.identity), resource)
        if resource not in self._resources:
            self._resources.append(resource)
        # The model has chosen the table, so it may be read if nothing else tells its columns.
        may_look = is_proved(resource) or all(
            one.is_parent for one in self._sample_of(resource).facets.values()
        )
        for _ in range(2):
            view = await asyncio.to_thread(self._view, resource)
            targets = self._targets(view, most=2 * _TARGETS_EACH)
            await self._look([(resource, view.under)] * may_look + targets, ranks=False)
        if may_look and not self._sample_of(resource).size:  # Another parent's rows show the values too.
            await self._look([(resource, ())], ranks=False)
        view = await asyncio.to_thread(self._full_view, resource)
        by_key = [one.mention for one in view.links if one.value != one.mention.value or one.facet.stands_in]
        return await asyncio.to_thread(self._full_view, resource) if await self.confirm(by_key) else view

    async def confirm(self, mentions: Iterable[Mention]) -> bool:
        """Reads the mentions' tables anew, as a name may have passed to another key. Says whether it did."""
        resources = {one.resource for one in mentions if one.key is not None}
        for resource in resources:
            self._samples[resource] = await all_of(list(map(self.looks.renewed, self.samples_of(resource))))
        if resources:
            await asyncio.to_thread(self._find_mentions)
        return bool(resources)

    @property
    def unknown(self) -> list[Span]:
        """Gives the phrases that look like names, and are neither a record's nor words of the API's own."""
        unmet = (
            span for span in self.said.literals if not any(one.span.meets(span) for one in self.mentions)
        )
        known = roots_in(" ".join(f"{one.source} {one.name}" for one in self._resources))
        sources = set(map(folded, self._sources))
        texts = ((span, self.said.at(span)) for span in unmet)
        return [span for span, text in texts if not (roots_in(text) <= known or folded(text) in sources)]

    async def whole(self, resource: Resource, phrase: str) -> Sample | None:
        """Gives the rows among which to look for a phrase: all of them as they are now, or a search's."""
        under = self._view(resource).under_parents
        if not is_plain_list(resource):
            return None
        if (sample := await self.looks.at(resource, under)).is_whole:
            sample = await self.looks.at(resource, under, anew=True)
        elif search_argument(self.looks.tables.of(resource)):
            sample = await self.looks.search(resource, phrase, under)
        else:
            return None
        self._samples.setdefault(resource, []).insert(0, sample)
        return sample

    def names_for(self, view: View) -> dict[Facet, Sequence[Scalar]]:
        """Gives names for each facet whose rows have only the keys of other records."""
        found: dict[Facet, Sequence[Scalar]] = {}
        for facet in (one for one in view.facets.values() if one.holds_keys and one.target):
            other = self._sample_of(facet.target or view.resource)
            if other.key and other.name:
                rows = zip(other.key.cells, other.name.cells, strict=True)
                names = {key[0]: name[0] for key, name in rows if key and name}
                found[facet] = [names[key] for key, _ in facet.values.most_common() if key in names]
        return found

    def as_held(self, facet: Facet, text: str) -> Scalar | None:
        """Gives what a reference equals for the record of this name. Some equal nothing but its key."""
        for sample in self.samples_of(facet.target) if facet.target else ():
            for name in (one for one in sample.facets.values() if one.is_name):
                if (spelt := name.spelling_of(text)) is None:
                    continue
                if name.is_key or (facet.column.kind in ("name", "list") and not name.stands_in):
                    return spelt
                return sample.key_of(name, spelt)
        return None

    def samples_of(self, resource: Resource) -> list[Sample]:
        return self._samples.get(resource, [])

    def features(self, view: View) -> dict[str, float]:
        retrieved = self._retrieved.get(view.resource, 0)
        return ranking.features(view, self.wording, retrieved, is_change=self.is_change)

    def has_table_for(self, tool: Tool) -> bool:
        use = self.looks.tables.resources.use_of(tool)
        return use is not None and self._is_table(use.resource)

    def _is_table(self, resource: Resource) -> bool:
        """Says whether to treat a resource as a table.

        An operation that works out a reply of no known shape from its arguments is better called.
        """
        tables = self.looks.tables
        if not tables.can_read(resource):
            return False
        is_function = len(resource.scope) > len(resource.parent_slots) and not is_plain_list(resource)
        return not is_function or any(one.field for one in tables.of(resource).columns.values())

    def _of_the_tools(self) -> list[Resource]:
        tables, own = self.looks.tables, [one for found in self._retrieved for one in found.lineage]
        targets = (one.target for resource in own for one in self.looks.unread(resource).facets.values())
        return [one for one in dict.fromkeys((*own, *targets)) if one and tables.can_read(one)]

    def _in_reach(self) -> list[Resource]:
        tables = self.looks.tables
        sources = sorted(self._sources)
        own = [one for source in sources for one in tables.resources.of_source(source) if self._is_table(one)]
        own.sort(key=lambda one: (-self._retrieved.get(one, 0), -self.wording.share(one.name)))
        nested = (inner.resource for one in own[:_MOST_TABLES] for inner in tables.nested_in(tables.of(one)))
        return [*own[:_MOST_TABLES], *{one.full_name: one for one in nested}.values()]

    def _worth_a_look(self) -> list[tuple[Resource, Under]]:
        """Gives the tables to look at next.

        One under a parent waits until the task is known to name that parent.
        """
        wanted: list[tuple[Resource, Under]] = []
        for at, view in enumerate(self.views[:_LOOKED_AT]):
            for resource in filter(is_plain_list, view.resource.lineage[::-1]):
                own = view if resource is view.resource else self._view(resource)
                if not resource.scope or own.is_addressed:
                    wanted.append((resource, own.under))
            wanted += self._targets(view, _TARGETS_EACH) if at < _WITH_TARGETS else ()
        return wanted

    def _targets(self, view: View, most: int) -> list[tuple[Resource, Under]]:
        """Gives the tables whose names a view's rows lack, or may have only some of."""
        facets = [one for one in view.facets.values() if one.target and not one.is_parent]
        facets.sort(key=lambda one: (not one.holds_keys, -view.fit.get(one.name, 0)))
        filled = (one.target for one in facets if one.values or view.fit.get(one.name, 0) > 0.6)
        wanted = []
        for target in dict.fromkeys((*view.resource.lineage[1:], *filled)):
            if target and is_plain_list(target):
                own = self._view(target)
                wanted += [(target, own.under_parents)] if not target.scope or own.is_addressed else []
        return wanted[:most]

    async def _look(self, wanted: Iterable[tuple[Resource, Under]], *, ranks: bool = True) -> bool:
        """Looks at those of the tables that are new, and says whether there were any."""
        new = [
            (resource, under)
            for resource, under in dict.fromkeys(wanted)
            if not any(one.under == under for one in self.samples_of(resource))
        ]
        samples = await all_of([self.looks.at(resource, under) for resource, under in new])
        await self._take(
            [replace(one, under=under) for one, (_, under) in zip(samples, new, strict=True)], ranks
        )
        return bool(new)

    async def _search(self) -> bool:
        """Has the API look for the unknown names in its long lists. Says whether it found them all."""
        roots = [one for view in self.views[:_LOOKED_AT] for one in view.resource.lineage[::-1]]
        for view in self.views[:1] if self.is_change else ():
            roots += (one.target for one in view.facets.values() if one.target and one.is_writable)
        searches = []
        for resource in dict.fromkeys(filter(is_plain_list, roots)):
            own, argument = self._view(resource), search_argument(self.looks.tables.of(resource))
            is_seen = any(one.is_whole for one in self.samples_of(resource))
            if argument and not is_seen and (not resource.parent or own.is_addressed):
                searches += [(resource, self.said.at(span), own.under_parents) for span in self.unknown[:2]]
        samples = await all_of([self.looks.search(*one) for one in searches[:_MOST_SEARCHES]])
        await self._take([one for one in samples if one.size], ranks=True)
        return not self.unknown

    async def _take(self, samples: list[Sample], ranks: bool) -> None:
        for sample in samples:
            self._samples.setdefault(sample.resource, []).append(sample)
        if samples:
            await (self._rank() if ranks else asyncio.to_thread(self._find_mentions))

    async def _rank(self) -> None:
        await asyncio.to_thread(self._rank_now)

    def _find_mentions(self) -> None:
        samples = [one for some in self._samples.values() for one in some]
        numbered = {
            one: key.name for one in self._resources if (key := self._sample_of(one).key) and key.is_number
        }
        self.mentions = mentions_in(self.said, samples, numbered if self.said.numbers else {})
        if (wording := Wording(self.said, self.mentions, self._likeness)).marked != self.wording.marked:
            self.wording = wording

    def _rank_now(self) -> None:
        self._find_mentions()
        usable = [one for one in self._resources if not self.is_change or self._can_change(one)]
        texts = [text for one in usable for text in ranking.descriptions_of(one, is_change=self.is_change)]
        labels = [ranking.label_of(facet) for one in usable for facet in self._sample_of(one).facets.values()]
        self.wording.likeness([*texts, *labels])  # The encoder is quicker with them all at once.
        views = list(map(self._view, usable))
        for view in views:
            is_followed = self._before is not None and view.resource.identity == self._before.identity
            view.score = ranking.score(self.features(view)) + _FOR_THE_LAST_TABLE * is_followed
        self.views = sorted(views, key=lambda one: -one.score)

    def _can_change(self, resource: Resource) -> bool:
        return any(tool.is_write and self.looks.tables.allows(tool) for _, tool in resource.operations)

    def _sample_of(self, resource: Resource) -> Sample:
        """Gives a table's latest sample with rows, since the latest look knew most of the task."""
        samples = self.samples_of(resource)
        with_rows = next((one for one in reversed(samples) if one.size), None)
        return with_rows or next(iter(samples[::-1]), None) or self.looks.unread(resource)

    def _view(self, resource: Resource) -> View:
        sample = self._sample_of(resource)
        links = links_of(sample, sample.facets, self.mentions)
        unused = [
            one for one in self.mentions if one.is_marked and all(one.span != it.mention.span for it in links)
        ]
        for facet in sample.facets.values() if unused else ():
            if facet.target and not is_same_kind(facet.target, resource):
                other = self._sample_of(facet.target)
                for link in links_of(other, other.facets, unused):
                    if outer := self._seen_from(facet, link.facet):
                        links.append(replace(link, facet=outer))
        return self._with(sample, sample.facets | {link.facet.name: link.facet for link in links}, links)

    def _with(self, sample: Sample, facets: dict[str, Facet], links: list[Link]) -> View:
        links = [replace(one, facet=facets[one.facet.name]) for one in links]
        values = {one.mention.span for one in links if one.is_telling}
        return View(sample, facets, links, self.wording.fit(facets, sample.resource, values))

    def _full_view(self, resource: Resource) -> View:
        """Gives a table's view, with those fields of referenced records that the task seems to mean."""
        view = self._view(resource)
        facets, links = dict(view.facets), list(view.links)
        used = {link.mention.span for link in links}
        own_names = (name for name, one in view.facets.items() if not one.is_part)
        spent = roots_in(" ".join([view.resource.name, *own_names])) & self.wording.roots
        for facet in view.facets.values():
            if not facet.target or facet.via or is_same_kind(facet.target, view.resource):
                continue
            other = self._view(facet.target)
            for inner in other.facets.values():
                own = [
                    one
                    for one in other.links
                    if one.facet is inner and one.is_telling and one.mention.span not in used
                ]
                words = roots_in(inner.name)
                is_new = self.wording.share(inner.name) >= 0.5 and not (words & spent or inner.is_flag)
                if (own or inner.stands_in or (is_new and not inner.is_name)) and (
                    outer := self._seen_from(facet, inner)
                ):
                    outer = facets.setdefault(outer.name, outer)
                    links += (replace(one, facet=outer) for one in own)
        return self._with(view.sample, facets, links)

    def _seen_from(self, via: Facet, inner: Facet) -> Facet | None:
        """Gives a facet of the record that `via` names, if a statement can reach it.

        A path leads to a plain field of any record. A name there takes a join on one key.
        """
        target, reference = via.target, via.column.reference
        assert target is not None and reference is not None
        key = reference.field or (own.name if (own := self._sample_of(target).key) else "")
        is_joinable = not target.scope and len(target.key_arguments) <= 1
        is_plain = via.leads_to(inner)
        is_in_reach = (
            key and (is_plain or is_joinable) and not (inner.is_part or inner.is_parent or via.is_list)
        )
        return inner.seen_from(via, key) if is_in_reach else None
