"""Implements the `toolace` dialect: a bracketed list of Python-style calls, parsed and never evaluated.

Python's own parser will not do: the model writes names with spaces and dashes, `from=`, and JSON's `true`.
"""

import json
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from treecall.models.dialects.call_markup import MAX_DEPTH, find_calls, read_call
from treecall.models.dialects.dialect import (
    ASK_USER,
    CUT_OFF,
    GIVE_UP,
    Call,
    Demonstration,
    Programs,
    Transcript,
    TranscriptStep,
    Turn,
    as_step,
    turn_of,
    with_tail,
)
from treecall.models.dialects.prompt_templates import PromptTemplate
from treecall.models.engines.engine import Completion, Message, Prompt
from treecall.parsing import wire
from treecall.tools import Tool, slim_schema
from treecall.tools.schema.numerals import read_float

MAX_CHARACTERS = 200_000
MAX_CALLS = 64
MAX_VALUES = 10_000

T = TypeVar("T")

_ASK_USER = {
    "name": ASK_USER,
    "description": "Ask the user for a required value that neither the task nor any function gives.",
    "parameters": {"type": "dict", "properties": {"question": {"type": "string"}}, "required": ["question"]},
}
_GIVE_UP = {
    "name": GIVE_UP,
    "description": "Abandon this approach, because it cannot finish the task.",
    "parameters": {"type": "dict", "properties": {"reason": {"type": "string"}}, "required": []},
}
_HOW_TO_REPLY = 'Reply with calls alone, as in [function(name="text", count=2)], or with the answer in words.'
_MAX_DESCRIPTION = 400
_TYPES = {"object": "dict", "number": "float"}
# Other models' markup shows early, and looking for it is not linear.
_MARKUP_CHARACTERS = 4096

# A name may hold words in parentheses, as in `Feed (Video) V2(user=1)`.
_NAME_PATTERN = r"""[^\s()\[\]{}=,"'](?:[^()\[\]{}=,"\n]|\([\w -]{1,64}+\)(?=[\w .-]{0,64}+\()){0,128}+"""
_KEY_PATTERN = r"""[^\s=(),"'][^=(),"'\n]{0,128}+"""
_NAME, _KEY = re.compile(_NAME_PATTERN), re.compile(_KEY_PATTERN)
_OPENING = re.compile(
    rf"""^[ \t`]*+(?P<list>\[)\s*+(?P<name>{_NAME_PATTERN})"""
    rf"""(?P<arguments>\(\s*+(?:\)|["']?{_KEY_PATTERN}["']?=))?""",
    re.MULTILINE,
)
_INLINE = re.compile(r"\[\s*+([\w.-]++)\(")
_FENCE = re.compile(r"```\w*+\s*+\Z")
_SPACE = re.compile(r"\s*")
_STRING = re.compile(r""""(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.)*+'""", re.DOTALL)
_NUMBER = re.compile(r"[-+]?(?:(?:0|[1-9][0-9]*+)(?:\.[0-9]*+)?|\.[0-9]++)(?:[eE][-+]?[0-9]++)?")
_WORDS = {"True": True, "true": True, "False": False, "false": False, "None": None, "null": None}
_WORD = re.compile("|".join(_WORDS))
_ESCAPE = re.compile(r"\\(x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U000[0-9a-fA-F]{5}|.)", re.DOTALL)
_ESCAPED = dict(zip("bfnrt\\/'\"", "\b\f\n\r\t\\/'\"", strict=True))


class ToolAce:
    tools_in_history = True
    programs: Programs = "never"

    def __init__(self, template: PromptTemplate | None = None) -> None:
        self._template = template or PromptTemplate.shipped("toolace")

    def next_turn(self, transcript: Transcript, hints: Sequence[str]) -> Prompt:
        prompt = self._template.render([*map(_function, transcript.tools), _ASK_USER, _GIVE_UP])
        messages = transcript.opening("\n\n".join([prompt, *map(_shown, transcript.demonstrations)]))
        for depth, step in enumerate(transcript.steps):
            messages += _exchange(step, depth)
        return Prompt(with_tail(messages, hints))

    def question(self, transcript: Transcript, text: str, choices: Sequence[str]) -> Prompt:
        how = f"Reply with one of: {', '.join(choices)}" if choices else "Reply in words, with no call."
        schema = {"type": "string", "enum": list(choices)} if choices else None
        return replace(self.next_turn(transcript, [text, how]), schema=schema)

    def write(self, turn: Turn, depth: int) -> Message:
        return (
            Message("assistant", turn.text) if turn.kind == "answer" else _exchange(as_step(turn), depth)[0]
        )

    def draft(self, text: str, prompt: Prompt) -> str:
        """Gives no draft, since only the whole reply tells an answer from a call."""
        return ""

    def parse(self, completion: Completion, transcript: Transcript) -> Turn:
        if completion.cut_off or len(completion.text) > MAX_CHARACTERS:
            return Turn("malformed", text=CUT_OFF)
        text = completion.text.strip()
        names = {ASK_USER, GIVE_UP, *(tool.name for tool in transcript.all_tools)}
        for opening in _OPENING.finditer(text):
            named = opening["name"].strip() in names and not text.startswith("]", opening.end())
            if named or opening["arguments"]:
                start = opening.start("list")
                thought = _FENCE.sub("", text[:start]).strip(" \t\n`")
                try:
                    return turn_of(_Parser(text[start:].rstrip(" \t\n`")).calls(), thought)
                except ValueError as error:
                    return Turn("malformed", text=f"That call was not well formed: {error}. {_HOW_TO_REPLY}")
        if text in ("", "[", "[]") or _is_stray_call(text, names):
            return Turn("malformed", text=_HOW_TO_REPLY)
        return Turn("answer", text=text)


def _is_stray_call(text: str, names: Collection[str]) -> bool:
    """Says whether a text has a call in another format or in mid-line.

    A finished sentence may mention one.
    """
    if find_calls(text[:_MARKUP_CHARACTERS], names):
        return True
    return not text.endswith((".", "!", "?")) and any(name in names for name in _INLINE.findall(text))


class _Parser:
    """Parses a list of calls whose values are literals, in one pass. Anything else is a `ValueError`."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._at = 0
        self._values = 0

    def calls(self) -> list[Call]:
        self._expect("[")
        calls = self._items(self._call, "]")
        if self._at < len(self._text):
            raise self._expected("nothing more")
        if len(calls) > MAX_CALLS:
            raise ValueError(f"make at most {MAX_CALLS} calls at once")
        return calls

    def _call(self) -> Call:
        if not (name := self._match(_NAME).strip()):
            raise self._expected("a function's name")
        self._expect("(")
        pairs = self._items(self._argument, ")")
        if len(arguments := dict(pairs)) < len(pairs):
            raise ValueError("an argument is given twice")
        return read_call(name, arguments)

    def _argument(self) -> tuple[str, Any]:
        quoted = self._match(_STRING)
        key = _unquoted(quoted) if quoted else self._match(_KEY).strip()
        if not (quoted or key) or not self._take("="):
            raise self._expected("name=value")
        return key, self._value(0)

    def _value(self, depth: int) -> Any:
        if depth > MAX_DEPTH:
            raise ValueError(f"a value nests more than {MAX_DEPTH} levels deep")
        if quoted := self._match(_STRING):
            return _unquoted(quoted)
        if number := self._match(_NUMBER):
            return int(number) if number.lstrip("+-").isdigit() else read_float(number)
        if word := self._match(_WORD):
            return _WORDS[word]
        if self._take("{"):
            return dict(self._items(lambda: self._entry(depth + 1), "}"))
        for opening, closing in ("[]", "()"):
            if self._take(opening):
                return self._items(lambda: self._value(depth + 1), closing)
        raise self._expected("quoted text, a number, True, False, None, a list or a dict")

    def _entry(self, depth: int) -> tuple[str, Any]:
        quoted = self._match(_STRING)
        if not (key := quoted or self._match(_NUMBER)):
            raise self._expected("a quoted key")
        self._expect(":")
        return _unquoted(key) if quoted else key, self._value(depth)

    def _items(self, read: Callable[[], T], closing: str) -> list[T]:
        items = []
        while not self._take(closing):
            self._values += 1
            if self._values > MAX_VALUES:
                raise ValueError(f"it holds more than {MAX_VALUES} values")
            items.append(read())
            if not self._take(","):
                self._expect(closing)
                break
        return items

    def _match(self, pattern: re.Pattern[str]) -> str:
        if not (found := pattern.match(self._text, self._at)):
            return ""
        self._skip_to(found.end())
        return found[0]

    def _take(self, mark: str) -> bool:
        if found := self._text.startswith(mark, self._at):
            self._skip_to(self._at + 1)
        return found

    def _expect(self, mark: str) -> None:
        if not self._take(mark):
            raise self._expected(f"`{mark}`")

    def _skip_to(self, position: int) -> None:
        space = _SPACE.match(self._text, position)
        self._at = space.end() if space else position

    def _expected(self, what: str) -> ValueError:
        return ValueError(f"expected {what} after `{self._text[max(self._at - 40, 0) : self._at]}`")


def _unquoted(quoted: str) -> str:
    """Takes Python's escapes and JSON's, which spell some characters as two halves."""
    text = _ESCAPE.sub(
        lambda found: chr(int(found[1][1:], 16)) if found[1][1:] else _ESCAPED.get(found[1], found[0]),
        quoted[1:-1],
    )
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _function(tool: Tool) -> dict[str, Any]:
    parameters = _retyped(slim_schema(tool))
    parameters.setdefault("required", [])
    return {"name": tool.name, "description": tool.description[:_MAX_DESCRIPTION], "parameters": parameters}


def _retyped(schema: dict[str, Any]) -> dict[str, Any]:
    """Gives a slim schema the names of types that the model was tuned on."""
    retyped = {key: value for key, value in schema.items() if key != "additionalProperties"}
    if "type" in schema:
        retyped["type"] = _TYPES.get(schema["type"], schema["type"])
    if "properties" in schema:
        retyped["properties"] = {name: _retyped(field) for name, field in schema["properties"].items()}
    if "items" in schema:
        retyped["items"] = _retyped(schema["items"])
    if "anyOf" in schema:
        retyped["anyOf"] = [*map(_retyped, schema["anyOf"])]
    return retyped


def _written(call: Call) -> str:
    arguments = (
        f"{key if _KEY.fullmatch(key) and key == key.strip() else _json(key)}={_json(value)}"
        for key, value in call.arguments.items()
    )
    return f"{call.name}({', '.join(arguments)})"


def _result(call: Call, observation: str) -> str:
    """Writes a call's result. JSON goes in as it stands, so that its numbers keep their digits."""
    if not wire.is_json(observation):
        observation = _json(observation)
    return f'{{"name": {_json(call.name)}, "results": {observation}}}'


def _shown(demonstration: Demonstration) -> str:
    """Shows an example as text, since a model would take earlier turns for things that it had done."""
    calls = (f"[{_written(one.call)}]\n[{_result(one.call, one.result)}]" for one in demonstration.calls)
    heading = f"An example of another task, whose results are out of date: {demonstration.task}"
    return "\n".join([heading, *calls, demonstration.answer])


def _exchange(step: TranscriptStep, depth: int) -> list[Message]:
    turn = step.turn
    if turn.kind == "malformed":
        return [Message("assistant", turn.thought or "..."), Message("user", turn.text)]
    results = (_result(call, text) for call, text in zip(turn.calls, step.observations, strict=True))
    messages = [
        Message("assistant", f"[{', '.join(map(_written, turn.calls))}]"),
        Message("tool", f"[{', '.join(results)}]", tool_call_id=f"c{depth:08}"),
    ]
    if step.new_tools:
        messages.append(Message("user", f"More functions: {_json([*map(_function, step.new_tools)])}"))
    return messages
