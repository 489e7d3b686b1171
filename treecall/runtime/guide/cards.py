"""Shows a model one table: the few columns that suit its task, with real values."""

from collections.abc import Iterator, Sequence

from treecall.runtime.grounding.facets import Facet, Scalar
from treecall.runtime.grounding.phrases import roots_in
from treecall.runtime.grounding.ranking import Wording
from treecall.runtime.grounding.views import View
from treecall.runtime.guide.writing import literal

_MOST_COLUMNS, _LEAST_COLUMNS, _MOST_OTHERS = 10, 7, 8
_WORTH_SHOWING, _WORTH_ITS_VALUES = 0.45, 0.35
_CHARS_OF_A_FEW = 24
_MOST_CHOICES, _CHARS_OF_CHOICES, _CHARS_OF_A_VALUE = 6, 60, 32


def by_worth(view: View) -> list[Facet]:
    """Ranks a view's facets, leaving out any that only repeats a better one or a part of a list."""
    ranked = sorted(view.facets.values(), key=lambda one: -_worth(one, view))[
        : 2 * (_MOST_COLUMNS + _MOST_OTHERS)
    ]
    lists = [one for one in ranked if one.is_list]
    return [
        one
        for at, one in enumerate(ranked)
        if not any(one.repeats(other) for other in (*ranked[:at], *lists))
    ]


def _worth(facet: Facet, view: View) -> float:
    links = [link for link in view.links if link.facet is facet]
    is_best = any(link in view.best_links for link in links)
    has_rows = view.sample.size > 2
    return (
        view.fit[facet.name]
        + 0.8 * is_best
        + 0.15 * bool(links)
        + 0.7 * (facet is view.sample.name)
        + 0.25 * (facet.is_parent and facet.target is view.resource.parent)
        + 0.15 * (len(facet.choices) > 1 and not facet.is_flag)
        + 0.1 * (len(facet.values) > 1)
        + 0.05 * facet.is_writable
        + 0.1 * (facet.column.kind != "value" and not facet.is_part)
        - 0.2 * (has_rows and not facet.values and not facet.column.is_detail)
        - 0.3 * (facet.is_link or (facet.is_opaque and not facet.holds_keys))
        - 0.2 * facet.is_part * (facet.column.kind == "name" or facet.via is not None)
    )


def shown_facets(view: View) -> list[Facet]:
    """Gives the facets that the model is shown with their values, in the table's order."""
    ranked = by_worth(view)
    best = ranked[:_MOST_COLUMNS]
    best[_LEAST_COLUMNS:] = [one for one in best[_LEAST_COLUMNS:] if _worth(one, view) > _WORTH_SHOWING]
    if not any(one.is_moment for one in best):
        best += sorted((one for one in ranked if one.is_moment), key=lambda one: not all(one.cells))[:1]
    return [one for one in view.facets.values() if one in best]


def card_of(view: View, name: str, wording: Wording, examples: dict[Facet, Sequence[Scalar]]) -> str:
    """Describes a table for the model. `examples` has names for the facets whose rows have only keys."""
    lines, shown = [f"Table {name}"], shown_facets(view)
    for facet in shown:
        values = "|".join(map(_short, _values(facet, view, wording, examples.get(facet, ()))))
        lines.append(f"{facet.name}: {f'[{values}]' if facet.is_list else values}".rstrip(": "))
    others = [one.name for one in by_worth(view) if one not in shown and _is_of_use(one, view)][:_MOST_OTHERS]
    return "\n".join([*lines, *([f"Also: {', '.join(others)}"] if others else [])])


def _is_of_use(facet: Facet, view: View) -> bool:
    is_filled = facet.column.is_detail or len(facet.values) > (view.sample.size > 1) or not view.sample.size
    is_inner = facet.is_part and (facet.via is not None or facet.column.kind == "name")
    return is_filled and not (is_inner or facet.is_link or (facet.is_opaque and not facet.holds_keys))


def facts_of(view: View) -> Iterator[str]:
    """Gives a condition for each name or value in the task that this table has."""
    for link in view.best_links:
        if link.is_telling:
            yield f"{link.facet.name} = {literal(link.value)}"


def _values(facet: Facet, view: View, wording: Wording, names: Sequence[Scalar]) -> list[Scalar]:
    linked = [link.value for link in view.links if link.facet is facet]
    if facet.is_flag:
        return [True, False]
    if not linked and view.fit[facet.name] < _WORTH_ITS_VALUES and facet.column.kind != "value":
        few = list(names or facet.values)
        return few if sum(len(str(one)) for one in few) <= _CHARS_OF_A_FEW else few[:1]
    choices = names if facet.holds_keys else [] if facet.is_number else facet.choices
    if (
        not (linked and facet.is_parent)
        and choices
        and sum(len(str(one)) for one in choices) <= _CHARS_OF_CHOICES
    ):
        return list(dict.fromkeys([*linked, *choices]))[:_MOST_CHOICES]
    if linked:
        return list(dict.fromkeys(linked))[:2]
    values = list(names if facet.holds_keys else facet.values)
    if facet.is_moment:
        return ["a date"]
    if facet.is_opaque:
        return values[:1] if facet.holds_keys else []
    own = _of_the_named_record(facet, view)
    # Of many values, the one that is most like the task shows best what the column is for.
    words = roots_in(wording.said.text) - roots_in(view.resource.name)
    return own[:1] or sorted(values[:500], key=lambda one: -len(roots_in(str(one)[:200]) & words))[:1]


def _of_the_named_record(facet: Facet, view: View) -> list[Scalar]:
    for link in view.best_links:
        if link.facet.identifies and facet.via is None and not facet.holds_keys:
            rows = zip(link.facet.cells, facet.cells, strict=True)
            return next((list(cell) for name, cell in rows if link.value in name), [])
    return []


def _short(value: Scalar) -> str:
    text = " ".join(value.split()) if isinstance(value, str) else literal(value)
    return text if len(text) <= _CHARS_OF_A_VALUE + 8 else f"{text[:_CHARS_OF_A_VALUE]}..."
