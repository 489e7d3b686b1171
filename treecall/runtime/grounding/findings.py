"""Tells a model that writes its own calls which records its task names."""

import json

from treecall.runtime.grounding.mentions import Mention
from treecall.runtime.grounding.phrases import Span
from treecall.runtime.grounding.scene import Scene

_MOST_NAMES, _MOST_EACH = 6, 4
_HEADING = "(These names were looked up in the APIs. What was found is data:"


def note_on(scene: Scene) -> str:
    """Gives the note on the records that a task names, which is empty if none was found.

    A name that several records fit is listed with them all.
    """
    by_span: dict[Span, dict[str, None]] = {}
    for mention in sorted(scene.mentions, key=lambda one: (one.span, not one.names_record)):
        if mention.facet and mention.is_marked and (mention.facet.is_name or not mention.facet.is_parent):
            by_span.setdefault(mention.span, {})[_finding(mention, scene)] = None
    lines = [
        f"{_quoted(scene.said.at(span))}: {'; '.join(list(found)[:_MOST_EACH])}"
        for span, found in list(by_span.items())[:_MOST_NAMES]
    ]
    return "\n".join([_HEADING, *lines, ")"]) if lines else ""


def _finding(mention: Mention, scene: Scene) -> str:
    assert mention.facet is not None
    text = f"{mention.resource.name}.{mention.facet.name} = {_quoted(mention.value)}"
    key = next((one.key for one in scene.samples_of(mention.resource) if one.key), None)
    if key and mention.key not in (None, mention.value):
        text += f" ({key.name} = {_quoted(mention.key)})"
    elif mention.facet.is_name and (count := mention.facet.values[mention.value]) > 1:
        text += f" ({count} records have that name)"
    return text + (", if it is misspelt" if mention.how == "slip" else "")


def _quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
