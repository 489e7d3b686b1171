"""Checks what a write sets against the task and the API, and mends it where it can."""

import json
import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace

from treecall.runtime.grounding.facets import Facet, Scalar
from treecall.runtime.grounding.phrases import Said, key_of
from treecall.runtime.grounding.scene import Scene
from treecall.runtime.grounding.views import View
from treecall.runtime.guide.options import Option
from treecall.runtime.guide.signals import DeadEnd, Impossible
from treecall.runtime.guide.simple import Setting, Simple
from treecall.runtime.guide.sources import Sources
from treecall.runtime.guide.writing import DAY, literal
from treecall.tools.resources import conventions
from treecall.tools.resources.inputs import Input, keyword_of, kinds_of
from treecall.tools.resources.resource import path_arguments
from treecall.tools.resources.table import Table
from treecall.tools.resources.words import folded, split_words

_MOST_OPTIONAL = 4
_MOST_CHOICES = 6
_WORTH_OFFERING = 0.3
_CLEARING = re.compile(
    r"\b(?:clear|empty|blank|wipe|erase|remove|delete|drop|unset|unassign|off|no|none|nobody|null)\b",
    re.IGNORECASE,
)


class Fields:
    """Holds the fields that one write takes. Its methods block."""

    def __init__(self, option: Option, view: View, scene: Scene) -> None:
        self.option = option
        self.view = view
        self.scene = scene
        self.table: Table = scene.looks.tables.of(option.resource)
        inputs = self.table.inputs(option.tool) if option.tool and option.verb != "delete" else []
        unasked = conventions.UPDATE_MASKS | conventions.DRY_RUNS
        own = (
            one
            for one in inputs
            if folded(one.name) not in unasked and (one.in_body or option.verb == "call")
        )
        in_parts = {one.column.name for one in view.facets.values() if one.path} - view.facets.keys()
        named = ((self._name_of(one), one) for one in own if one.name.isidentifier())
        self.inputs = {name: one for name, one in named if name not in in_parts or option.verb == "call"}
        """These are the write's inputs, by the names that the model knows them by."""

    @property
    def names(self) -> list[str]:
        """Gives the names that the statement may set.

        An UPDATE may name a column that cannot be set, so that the model is not forced into another.
        """
        if self.option.verb == "call":
            return list(self.inputs)
        facets = self.view.facets.values()
        if self.option.verb == "update":
            return [*self.inputs, *(one.name for one in facets if one.via is None)]
        own = (one for one in facets if one.is_parent or (one.is_writable and one.is_part and not one.via))
        return [*self.inputs, *(one.name for one in own), *self._key] or list(self.view.facets)

    @property
    def needed(self) -> list[str]:
        """Gives the fields without which the write cannot be made, with the parent of a new row."""
        parents = [
            one
            for one in self.view.facets.values()
            if one.is_parent and one.target is self.option.resource.parent
        ]
        places = (
            [*(one.name for one in parents[:1] if one.target), *self._key]
            if self.option.verb == "insert"
            else []
        )
        return list(dict.fromkeys([*places, *filter(self.is_required, self.inputs)]))

    @property
    def _key(self) -> list[str]:
        """Gives the key columns of a row that is made at its own path, as a member of a list is."""
        resource = self.option.resource
        is_at_own_path = resource.create and len(path_arguments(resource.create)) > len(resource.scope)
        return [one for one in self.table.key_columns if one.isidentifier()] if is_at_own_path else []

    def is_required(self, name: str) -> bool:
        field, tool = self.inputs.get(name), self.option.tool
        if not field or not tool or not field.is_required or self.option.verb == "update":
            return False
        return (
            "null" not in kinds_of(field.schema, tool) and keyword_of(field.schema, tool, "default") is None
        )

    def fit(self, name: str) -> float:
        wording = self.scene.wording
        return self.view.fit.get(name) or 0.5 * wording.share(name) + wording.likeness([split_words(name)])[0]

    def choices(self, name: str) -> list[Scalar]:
        field, tool = self.inputs.get(name), self.option.tool
        declared = keyword_of(field.schema, tool, "enum") if field and tool else None
        facet = self.view.facets.get(name)
        return [one for one in declared or () if isinstance(one, Scalar)] or (facet.choices if facet else [])

    def offer(self, shown: list[Facet]) -> str:
        """Tells the model which statement to write, and of the fields that its table does not show."""
        option = self.option
        verb = f"{option.verb.upper()} {option.action}".strip()
        required = self.needed
        known = {one.name for one in shown} if option.verb == "update" else set()
        others = sorted(
            (one for one in self.inputs if one not in (*required, *known)), key=lambda one: -self.fit(one)
        )
        least = 2 * _WORTH_OFFERING if option.verb == "update" else _WORTH_OFFERING
        others = [one for one in others[:_MOST_OPTIONAL] if self.fit(one) >= least or one in self.table.names]
        listed = [self._described(name) + " (required)" * (name in required) for name in (*required, *others)]
        return f"Use {verb}" + (f". It {'also ' * bool(known)}takes {', '.join(listed)}" if listed else "")

    def _described(self, name: str) -> str:
        choices = self.choices(name) if name not in self.view.facets else []
        return f"{name}: {'|'.join(map(str, choices[:_MOST_CHOICES]))}" if choices else name

    def _name_of(self, field: Input) -> str:
        column = self.table.column_for(field) if self.option.verb != "call" else None
        beside = (name for name, one in self.view.facets.items() if column and one.column.key == column.name)
        return column.name if column and column.name in self.view.facets else next(beside, field.name)


class Settings:
    """Checks and mends the values that a statement sets. Its methods block, and raise `DeadEnd`."""

    def __init__(self, fields: Fields, sources: Sources) -> None:
        self._fields = fields
        self._view = fields.view
        self._sources = sources
        self.doubts: list[str] = []

    def mend(self, simple: Simple) -> None:
        settings = list({(one.name, one.edit): self._mended(one) for one in simple.settings}.values())
        kept = [one for one in settings if self._is_asked_for(one, settings)]
        lost = " ".join(str(one.value) for one in settings if one not in kept)
        made = replace(simple, settings=kept)
        for span in self._fields.scene.unknown:
            name = self._fields.scene.said.at(span)
            if Said(lost).has(name) and not self._sources.is_used(span, made):
                self.doubts.append(f"The statement does not use {name}.")
        if simple.verb == "insert":
            kept = self._with_parents(kept)
        if simple.verb in ("insert", "update") and not kept:
            raise DeadEnd("The task gives none of the values that this statement sets.")
        for setting in kept:
            self._check(setting, simple)
        simple.settings = kept

    def _mended(self, setting: Setting) -> Setting:
        facet, value = self._view.facets.get(setting.name), setting.value
        items = [self._spelt(one, setting.name) for one in _items(setting)]
        if facet and facet.column.kind == "list" and not facet.path and setting.edit == "set" and items:
            # A small model writes `tags = 'x'` to add a tag, and means to lose none.
            return Setting(setting.name, items, "add" if self._fields.option.verb == "update" else "set")
        return replace(setting, value=items if isinstance(value, list) else next(iter(items), None))

    def _spelt(self, value: Scalar, name: str) -> Scalar:
        """Gives a record's name, or one of a field's choices, as the API spells it."""
        facet, field, tool = (
            self._view.facets.get(name),
            self._fields.inputs.get(name),
            self._fields.option.tool,
        )
        if not isinstance(value, str):
            return value
        if (
            DAY.fullmatch(value)
            and field
            and tool
            and keyword_of(field.schema, tool, "format") == "date-time"
        ):
            times = Counter(str(one)[10:] for one in facet.values.elements()) if facet else Counter()
            usual = [time for time, count in times.most_common(1) if count > 1 and 2 * count > times.total()]
            return value + next(iter(usual), "T00:00:00Z")
        key, said = key_of(value), self._fields.scene.said
        for link in self._view.links:  # The other table has no names, so its record is written by its key.
            is_meant = link.facet.via is facet and link.facet.stands_in and key_of(str(link.value)) == key
            if is_meant and link.mention.key is not None:
                self._sources.allow(link.mention.key, value)
                return link.mention.key
        named = (one for one in self._view.links if one.facet is facet and (facet.target or facet.is_list))
        spelt = [
            one.value
            for one in named
            if said.key[slice(*one.mention.span)] == key and one.mention.how != "slip"
        ]
        spelt += (one for one in self._fields.choices(name) if key_of(str(one)) == key)
        if facet and not spelt and (held := self._fields.scene.as_held(facet, value)) is not None:
            self._sources.allow(held, value)
            return held
        return next(iter(spelt), value)

    def _is_asked_for(self, setting: Setting, settings: list[Setting]) -> bool:
        """Says whether the task asks for a setting, since a small model fills in every field it sees."""
        fields, items = self._fields, _items(setting)
        if setting.name in fields.needed:
            return True
        texts = [one for one in items if not isinstance(one, bool) and one != ""]
        if texts and all(map(self._is_given, texts)):
            # One value of the task goes into one field.
            same = [one for one in settings if _items(one) == items]
            return max(same, key=lambda one: (one.name in fields.needed, self._worth(one))) is setting
        is_only = fields.option.verb == "update" and max(settings, key=self._worth) is setting
        return is_only or (not texts and fields.scene.wording.share(setting.name) == 1 and bool(items))

    def _worth(self, setting: Setting) -> float:
        is_given = any(map(self._is_given, _items(setting)))
        return self._fields.fit(setting.name) + is_given + 0.3 * (setting.name in self._fields.table.names)

    def _is_given(self, value: Scalar) -> bool:
        with suppress(ValueError, RecursionError):
            if isinstance(value, str) and isinstance(inner := json.loads(value), dict):
                return all(self._sources.gives(str(one)) for one in inner.values())
        return self._sources.gives(value)

    def _with_parents(self, settings: list[Setting]) -> list[Setting]:
        """Adds the parent that the task names to a new row's settings, where the model has left it out."""
        links = [one for one in self._view.best_links if one.is_record and one.facet.target]
        made = Simple("insert", "", settings=settings)
        unused = [one for one in links if not self._sources.is_used(one.mention.span, made)]
        taken = {one.name for one in settings}
        needed = (one for one in unused if one.facet.is_parent or one.mention.is_marked)
        return [
            *(Setting(one.facet.name, one.value) for one in needed if one.facet.name not in taken),
            *settings,
        ]

    def _check(self, setting: Setting, simple: Simple) -> None:
        fields, facet = self._fields, self._view.facets.get(setting.name)
        if simple.verb == "update" and facet and not fields.table.list_editors(facet.column):
            tool = fields.option.tool
            if not tool or not fields.table.input_for(facet.column.name, tool):
                noun = split_words(fields.option.resource.noun)
                raise Impossible(
                    f"I cannot change any {noun}'s {setting.name}: the API has no way to do that."
                )
        is_blank = simple.verb == "update" and not any(one != "" for one in _items(setting))
        if is_blank and not _CLEARING.search(fields.scene.said.text):
            self.doubts.append(f"The task may not mean to empty {setting.name}.")
        for value in _items(setting):
            is_choice = isinstance(value, bool) or value in fields.choices(setting.name)
            if not (is_choice or value == "" or self._is_given(value)):
                raise DeadEnd(
                    f"The task does not say that {setting.name} is to be {literal(value)}.",
                    "" if setting.name in fields.needed else setting.name,
                )


def _items(setting: Setting) -> list[Scalar]:
    value = setting.value
    return value if isinstance(value, list) else [] if value is None else [value]
