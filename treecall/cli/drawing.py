"""Draws a run as a tree in the terminal. What a model or an API wrote is never markup or a control code."""

import re
from collections.abc import Collection

from rich.console import Group, RenderableType
from rich.spinner import Spinner
from rich.text import Text
from rich.tree import Tree

from treecall.models.dialects.dialect import Call
from treecall.models.dialects.programs import RUN_PROGRAM, RUN_SQL
from treecall.runtime.log.report import CallReport, NodeReport, Run
from treecall.tools import Tool

# Control codes, and the marks that reverse the direction of text.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_MOST_CALLS, _MOST_LINES = 8, 12
_CODE = {RUN_PROGRAM.name: "code", RUN_SQL.name: "sql"}
"""The argument that has the text of a program or of a statement."""
_ENDINGS = {
    "answer": ("answer", "green"),
    "question": ("asks the user", "yellow"),
    "give_up": ("gave up", "red"),
    "malformed": ("unreadable turn", "red"),
}


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def tally(tools: Collection[Tool]) -> str:
    writes = sum(tool.is_write for tool in tools)
    return f"{counted(len(tools), 'tool')} ({counted(writes, 'write')})"


def draw(run: Run) -> RenderableType:
    root = Tree(Text(printable(run.input), style="bold"), guide_style="dim")
    branches = {None: root} | {node.id: Tree(_node(node), guide_style="dim") for node in run.nodes}
    for node in run.nodes:
        branches[node.parent].children.append(branches[node.id])
    return Group(root, Spinner("dots", style="dim")) if run.status == "running" else root


def summary(run: Run) -> Text:
    usage = run.usage
    status = run.status if run.status != "incomplete" else f"incomplete ({run.stop_reason})"
    tokens = f"{usage.prompt_tokens} tokens in ({usage.cached_tokens} cached), {usage.completion_tokens} out"
    calls = f"{counted(usage.model_calls, 'model call')}, {counted(usage.tool_calls, 'tool call')}"
    return Text(f"{status} in {run.seconds:.1f} s: {calls}, {tokens} ({run.id})", style="dim")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _node(node: NodeReport) -> Group:
    lines = [_line(node.thought, "italic dim")] if node.thought else []
    for call in node.calls:
        lines += _program(call) if _is_program(call) else _call(call)
    if node.kind in _ENDINGS:
        lines.append(_line(*_ENDINGS[node.kind]))
    return Group(*lines)


def _is_program(call: CallReport) -> bool:
    return call.request is None and _CODE.get(call.name) in call.arguments


def _program(program: CallReport) -> list[Text]:
    """Gives the lines that show a program: its code, its calls and its output.

    The code is shown in full, since a person may have to approve what it does.
    """
    lines = [Text(printable(str(program.arguments[_CODE[program.name]])), style="blue")]
    if skipped := program.calls[:-_MOST_CALLS]:
        lines.append(_line(f"({counted(len(skipped), 'earlier call')})", "dim"))
    lines += (_call(call)[0] for call in program.calls[-_MOST_CALLS:])
    said = (program.observation or "").splitlines()
    shown = (
        said if len(said) <= _MOST_LINES else [*said[: _MOST_LINES // 2], "...", *said[-_MOST_LINES // 2 :]]
    )
    return [*lines, *(_line(text, "dim" if program.ok else "red") for text in shown)]


def _call(call: CallReport) -> list[Text]:
    head = _line(str(Call(call.name, call.arguments)), "red" if call.ok is False else "cyan")
    if call.effect:
        head = _line(f"write {call.effect}: ", "yellow").append_text(head)
    if call.origin == "cache":
        head.append(" (shared)", style="dim")
    return [head, _line(call.observation, "dim")] if call.observation else [head]


def _line(text: str, style: str) -> Text:
    return Text(printable(text.replace("\n", " ")[:500]), style=style, no_wrap=True, overflow="ellipsis")
