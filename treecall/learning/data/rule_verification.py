"""These rules are the first layer of verification. Each gives the cause for which it rejects, or None."""

import ast
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from treecall.errors import InvalidCall
from treecall.learning.data.invented_values import invented_values
from treecall.learning.data.trees import Tree
from treecall.models.dialects.dialect import Call, Transcript
from treecall.runtime import Node, Result
from treecall.runtime.programs.source import Refused, Source
from treecall.tools.resources.words import words
from treecall.tools.schema.arguments import checked

NUMBER = re.compile(r"\d+(?:\.\d+)?")
_VALUE = re.compile(r"\b(?:[A-Z]\w{3,}|\d{2,})\b")
_SQL_TEXT = re.compile(r"'%?([^']*?)%?'")
_EMPTY_JSON = re.compile(
    r'\[\]|\{\}|null|""|\{("\w+":(0|null|false|\[\]),)*"\w+":\[\](,"\w+":(0|null|false))*\}'
)
_OPENS_WITH_REGRET = re.compile(r"\W*(I'?m |I am |we're )?(sorry|unfortunately|(I )?apologi)", re.IGNORECASE)
_REGRET = re.compile(r"\b(sorry|apologi[sz]e|unfortunately)\b", re.IGNORECASE)
_INABILITY = re.compile(
    r"\b(no information|(I|we)('m| am| was| are| were) (unable|not able)"
    r"|(I|we) (can|could|do|did)( ?not|n?['\u2019]t) "
    r"(find|get|retrieve|access|determine|provide|complete|have (access|enough|the information))"
    r"|could not be (found|retrieved|determined))\b",
    re.IGNORECASE,
)


def path_problem(tree: Tree, end: Node) -> str | None:
    assert end.turn is not None
    if end.turn.kind == "answer" and _is_apology(end.turn.text, tree, end):
        return "the answer is an apology"
    known = {*tree.others, *(tool.name for tool in tree.tools)}
    if any(result.ok and call.name not in known for node in end.path for call, result in node.tool_outcomes):
        return "it used a tool that the config lacks; pass the --config that it ran with"
    if end.turn.kind == "answer" and _borrows(tree, end):
        return "the answer rests on another branch"
    return None


def _borrows(tree: Tree, end: Node) -> bool:
    """Says whether an answer uses another branch's results, which a search hints at but the data lacks."""
    assert end.turn is not None
    path, elsewhere, here = end.path, set[str](), set(words("\n".join(m.content for m in tree.conversation)))
    for node in tree.nodes:
        for result in node.results:
            if node in path:
                here.update(words(result.observation))
            elif result.ok:
                elsewhere.update(_VALUE.findall(result.observation))
    return any(not here.issuperset(words(value)) for value in elsewhere & set(_VALUE.findall(end.turn.text)))


def step_problem(node: Node, before: Transcript) -> str | None:
    """Says why a step should not be taught. One that is rejected stays in the history of later ones."""
    assert node.turn is not None
    if node.turn.kind == "malformed":
        return "malformed"
    seen = [
        before.today,
        *(m.content for m in before.conversation),
        *(text for s in before.steps for text in s.observations),
    ]
    if node.turn.kind == "answer" and before.steps and invented_values(node.turn.text, seen):
        return "a value that is not in the dialog"
    for call, result in node.outcomes:
        # A program's calls were validated as it made them, and their values come from its variables.
        if problem := _program_problem(call, seen) if result.program else _call_problem(call, before, seen):
            return problem
    made = [str(call) for step in node.path for call, _ in step.outcomes]
    if any(made.count(str(call)) > 1 for call in node.turn.calls):
        return "a repeated call"
    return None if all(result.ok for result in node.results) else "the call failed"


def pair_problem(tree: Tree, chosen: Node, rejected: Node) -> str | None:
    assert chosen.turn is not None and rejected.turn is not None
    if rejected.turn.kind == "malformed":
        return "malformed"
    below = (result.cause for node in tree.nodes if node.descends_from(rejected) for result in node.results)
    # What the runtime held back, with no fault of the model's, only follows from an earlier result.
    failures = [result for result in below if not result.ok and (result.origin == "api" or result.fault)]
    if any(map(_is_outage, rejected.results)) or (failures and all(map(_is_outage, failures))):
        return "the other branch only met an outage"
    if (str(chosen.turn), chosen.turn.text) == (str(rejected.turn), rejected.turn.text):
        return "both sides are the same"
    # A path can succeed in spite of a step, and fail for a reason that comes after a sound one.
    if chosen.results and all(_found_nothing(*outcome) for outcome in chosen.outcomes):
        return "the better side found nothing"
    later = (step.turn for end in tree.ends if end.descends_from(chosen) for step in end.path[chosen.depth :])
    if rejected.turn.calls and str(rejected.turn) in map(str, later):
        return "the successful path makes the same call later"
    return None


def _is_apology(answer: str, tree: Tree, end: Node) -> bool:
    """Says whether an answer apologises for failing.

    A "sorry" is mere manners unless it opens the answer or a step failed. Quoted words do not count.
    """
    failed = any(not result.ok for step in end.path[-2:] for result in step.results)
    phrases = [*_INABILITY.finditer(answer), *(_REGRET.finditer(answer) if failed else ())]
    said = "\n".join(message.content for message in tree.conversation)
    return bool(_OPENS_WITH_REGRET.match(answer)) or any(phrase[0] not in said for phrase in phrases)


def _is_outage(result: Result) -> bool:
    return result.cause.is_outage or result.cause.status in (408, 429)


def _found_nothing(call: Call, result: Result) -> bool:
    """Says whether a search came back empty. With no arguments to get wrong, an empty list is the truth."""
    is_empty = result.ok and not result.is_write and _EMPTY_JSON.fullmatch(result.observation) is not None
    return is_empty and bool(call.arguments)


def _program_problem(call: Call, seen: list[str]) -> str | None:
    """Checks a program for invented values, but only those written right in a call: the rest are its own."""
    texts = _SQL_TEXT.findall(call.arguments.get("sql", ""))
    with suppress(Refused):
        made = (node for _, node in Source(call.arguments.get("code", "")).calls)
        values = (keyword.value for node in made for keyword in node.keywords)
        texts += (one.value for one in values if isinstance(one, ast.Constant) and isinstance(one.value, str))
    return "a value that is not in the dialog" if any(invented_values(one, seen) for one in texts) else None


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
    for value in leaves(call.arguments):
        strange = isinstance(value, str) and words(value) and known.isdisjoint(words(value))
        if strange or invented_values(str(value), grounds):
            return "a value that is not in the dialog"
    return None


def leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, dict | list):
        for member in value.values() if isinstance(value, dict) else value:
            yield from leaves(member)
    else:
        yield value


def numbers_in(text: str) -> set[float]:
    """Finds the numbers in a text, in which a comma may either group digits or part two numbers."""
    return set(map(float, NUMBER.findall(f"{text} {text.replace(',', '')}")))
