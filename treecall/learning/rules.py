"""The first layer of verification. Each rule gives the cause for which it rejects, or None."""

import json
import re
from collections.abc import Iterator
from typing import Any

from treecall.errors import InvalidCall
from treecall.learning.trees import Tree
from treecall.models.dialect import Call, Transcript
from treecall.planners.doubts import apologises
from treecall.planners.trouble import is_down
from treecall.retriever.text import words
from treecall.runtime import Node, Result
from treecall.runtime.evidence import invented_values
from treecall.tools.arguments import checked

_OPENS_WITH_REGRET = re.compile(r"\W*(I'?m |I am |we're )?(sorry|unfortunately|(I )?apologi)", re.IGNORECASE)


def path_problem(tree: Tree, end: Node) -> str | None:
    assert end.turn is not None
    quoted = [message.content for message in tree.conversation]
    if end.turn.kind == "answer" and (_OPENS_WITH_REGRET.match(end.turn.text) or apologises(end, quoted)):
        return "the answer is an apology"
    return None


def step_problem(node: Node, before: Transcript) -> str | None:
    """Of a step that would be taught. One that is rejected stays in the history of later ones."""
    assert node.turn is not None
    if node.turn.kind == "malformed":
        return "malformed"
    seen = [
        *(m.content for m in before.conversation),
        *(text for s in before.steps for text in s.observations),
    ]
    if node.turn.kind == "answer" and before.steps and invented_values(node.turn.text, seen):
        return "a value that is not in the dialog"
    for call in node.turn.calls:
        if problem := _call_problem(call, before, seen):
            return problem
    made = [str(call) for step in node.path for call, _ in step.outcomes]
    if any(made.count(str(call)) > 1 for call in node.turn.calls):
        return "a repeated call"
    return None if all(result.ok for result in node.results) else "the call failed"


def pair_problem(tree: Tree, chosen: Node, rejected: Node) -> str | None:
    assert chosen.turn is not None and rejected.turn is not None
    if rejected.turn.kind == "malformed":
        return "malformed"
    below = (result for node in tree.nodes if node.descends_from(rejected) for result in node.results)
    # What the runtime held back, with no fault of the model's, only follows from an earlier result.
    failures = [result for result in below if not result.ok and (result.origin == "api" or result.fault)]
    if any(map(_is_outage, rejected.results)) or (failures and all(map(_is_outage, failures))):
        return "the other branch only met an outage"
    if (str(chosen.turn), chosen.turn.text) == (str(rejected.turn), rejected.turn.text):
        return "both sides are the same"
    return None


def _is_outage(result: Result) -> bool:
    return is_down(result) or result.status in (408, 429)


def _call_problem(call: Call, before: Transcript, seen: list[str]) -> str | None:
    tool = next((tool for tool in before.all_tools if tool.name == call.name), None)
    if tool is None:
        return "an unknown tool"
    try:
        if call.problem:
            raise InvalidCall(call.problem)
        checked(tool, call.arguments)
    except InvalidCall:
        return "invalid arguments"
    # A value may also be one that the tool's own description offers.
    grounds = [*seen, tool.description, json.dumps(tool.parameters, ensure_ascii=False)]
    known = set(words("\n".join(grounds)))
    for value in _leaves(call.arguments):
        strange = isinstance(value, str) and words(value) and known.isdisjoint(words(value))
        if strange or invented_values(str(value), grounds):
            return "a value that is not in the dialog"
    return None


def _leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, dict | list):
        for member in value.values() if isinstance(value, dict) else value:
            yield from _leaves(member)
    else:
        yield value
