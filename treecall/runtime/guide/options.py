"""Lists the first question's options: the likeliest tables or, for a change, what could be done to them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from treecall.retriever.text import title
from treecall.runtime.grounding.phrases import roots_in
from treecall.runtime.grounding.scene import Scene
from treecall.runtime.grounding.views import View, is_same_kind
from treecall.runtime.guide.cards import by_worth
from treecall.runtime.guide.simple import Verb
from treecall.tools import Tool
from treecall.tools.resources import conventions
from treecall.tools.resources.resource import Resource
from treecall.tools.resources.tables import Tables
from treecall.tools.resources.words import snake, words

_MOST_TABLES = 5
_WITHIN = 4.5
"""A table that scores this much less than the best is not worth its tokens."""
_WEIGHT_OF_THE_SCORE = 0.7
"""The ranking's score has this weight beside the log of the probability that the model gives an option."""
_LEAST_ODDS = 0.005
_LIKE_AN_ACTION = 0.5
_COLUMNS, _ACTIONS, _TITLE_WORDS = 4, 2, 10


@dataclass(frozen=True, slots=True)
class Option:
    resource: Resource
    table: str
    """This is the table's name in a statement."""
    verb: Verb = "select"
    action: str = ""
    score: float = field(default=0, compare=False)

    def __str__(self) -> str:
        """Gives the words by which the model chooses this option."""
        return opening_of(self.verb, self.table, self.action)

    @property
    def tool(self) -> Tool | None:
        resource = self.resource
        tools = {"insert": resource.create, "update": resource.update, "delete": resource.delete}
        return resource.actions.get(self.action) if self.verb == "call" else tools.get(self.verb)


def opening_of(verb: Verb, table: str, action: str) -> str:
    words = {"select": "", "insert": "INSERT INTO ", "update": "UPDATE ", "delete": "DELETE FROM "}
    return words.get(verb, f"CALL {action} ON ") + table


def options_in(scene: Scene, *, is_taught: bool = False) -> dict[str, list[Option]]:
    """Gives each table's options under the line that describes it, with the likeliest first. It blocks."""
    found = {}
    for view in likeliest(scene):
        name = scene.looks.tables.name_of(view.resource)
        read = Option(view.resource, name, score=view.score)
        if options := list(_changes(read, view, scene, is_taught)) if scene.is_change else [read]:
            verbs = ", ".join(f"{one.verb.upper()} {one.action}".strip() for one in options)
            if state := _state_meant(view, scene):
                verbs = verbs.replace("UPDATE", f"UPDATE ({state})")
            found[_line(name, view) + f". Can {verbs}" * scene.is_change] = options
    return found


def likeliest(scene: Scene) -> list[View]:
    """Gives the few tables that are worth offering.

    A table that can use fewer of the task's names than another is left out, and so is a second list of the
    same records.
    """
    near = [view for view in scene.views if view.score >= scene.views[0].score - 2 * _WITHIN]
    uses = {
        view: len({link.mention.span for link in view.links} & set(scene.wording.marked)) for view in near
    }
    kept: list[View] = []
    for view in (one for one in near if uses[one] == max(uses.values())):
        is_near = not kept or view.score >= kept[0].score - _WITHIN
        if is_near and len(kept) < _MOST_TABLES and not any(_are_twins(view, other) for other in kept):
            kept.append(view)
    return kept


def beliefs(scores: Sequence[float], odds: Sequence[float]) -> list[float]:
    """Joins the ranking's scores with the model's probabilities, into probabilities."""
    joined = [
        _WEIGHT_OF_THE_SCORE * a + math.log(max(b, _LEAST_ODDS)) for a, b in zip(scores, odds, strict=True)
    ]
    weights = [math.exp(one - max(joined)) for one in joined]
    return [one / sum(weights) for one in weights]


def short_title(tool: Tool) -> str:
    return " ".join(title(tool).rstrip(".").split()[:_TITLE_WORDS])


def _are_twins(one: View, other: View) -> bool:
    is_alike = conventions.are_alike(one.resource.record, other.resource.record)
    return is_alike and is_same_kind(one.resource, other.resource)


def _line(name: str, view: View) -> str:
    """Describes a table in about 25 tokens."""
    resource = view.resource
    facets = [one for one in by_worth(view) if not one.is_parent][:_COLUMNS]
    named = {link.facet: link.value for link in view.best_links if link.is_telling}
    columns = ", ".join(f"{one.name} = {named[one]}"[:60] if one in named else one.name for one in facets)
    about = f": {short_title(resource.reader)}" if resource.reader and not resource.nested_in else ""
    return f"{name}({columns}){about}"


def _changes(read: Option, view: View, scene: Scene, is_taught: bool) -> Iterator[Option]:
    tables, resource = scene.looks.tables, view.resource
    if _is_a_list_of_its_parent(resource, tables):
        return
    table = tables.of(resource)
    editors = {tool for column in table.columns.values() for tool in table.list_editors(column).values()}
    # A task that names one of the table's records, and nothing new, is not about a new one.
    named = (one for one in view.best_links if one.is_record and one.facet.identifies)
    is_there = any(named) and resource.owns_records and not scene.unknown
    tools: dict[tuple[Verb, str], Tool | None] = {
        ("insert", ""): None if is_there else resource.create,
        ("update", ""): resource.update or next(iter(editors), None),
        ("delete", ""): resource.delete,
    }
    actions = [one for one, tool in resource.actions.items() if tool not in editors]
    asked_for = _asked_for(actions, scene)
    # An untaught model takes any action that it is shown. A taught one knows that to abort is to `cancel`.
    for action in asked_for or (_likest(actions, scene) if is_taught else ()):
        tools["call", action] = resource.actions[action]
    for (verb, action), tool in tools.items():
        if tool and tables.allows(tool):
            yield replace(read, verb=verb, action=action)


def _state_meant(view: View, scene: Scene) -> str:
    """Finds the value that a verb stands for: to `retire` a record is to set its state to `retired`."""
    given = {link.value for link in view.links}
    for facet in (one for one in view.facets.values() if one.is_writable and one.is_state):
        for value in (one for one in facet.choices if one not in given):
            if (own := roots_in(str(value))) and own <= scene.wording.roots:
                return f"{facet.name} = {value}"
    return ""


def _asked_for(actions: list[str], scene: Scene) -> list[str]:
    """Gives the actions whose verb the task has, in that word or in another."""
    wording = scene.wording
    verbs = [" ".join(words(one)[:1]) for one in actions]
    alike = dict(zip(actions, wording.likeness(verbs), strict=True))
    said = {one for one, verb in zip(actions, verbs, strict=True) if roots_in(verb) & wording.roots}
    fitting = (one for one in actions if one in said or alike[one] > _LIKE_AN_ACTION)
    fitting = (one for one in fitting if not words(one)[1:] or wording.share(one) > 0.5)
    return sorted(fitting, key=lambda one: (-wording.share(one), len(one)))[:_ACTIONS]


def _likest(actions: list[str], scene: Scene) -> list[str]:
    verbs = [one for one in actions if not words(one)[1:] and not conventions.is_plural(one)]
    alike = dict(zip(verbs, scene.wording.likeness(verbs), strict=True))
    return sorted(verbs, key=lambda one: -alike[one])[:_ACTIONS]


def _is_a_list_of_its_parent(resource: Resource, tables: Tables) -> bool:
    """Says whether a table is changed by an UPDATE of its parent, as an issue's labels are.

    Such a table needs no options of its own.
    """
    if resource.parent is None:
        return False
    parent = tables.of(resource.parent)
    own = (
        one for one in parent.columns.values() if resource.parent.children.get(snake(one.name)) is resource
    )
    return any({"add", "remove"} <= parent.list_editors(one).keys() for one in own)
