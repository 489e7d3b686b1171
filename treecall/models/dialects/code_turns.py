"""Implements the `code` dialect: each turn is a Python program between `<code>` tags, or else the answer."""

import ast
import re
import textwrap
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import dropwhile

from treecall.models.dialects import code_examples
from treecall.models.dialects.call_markup import split_thinking
from treecall.models.dialects.dialect import (
    ASK_USER,
    CUT_OFF,
    GIVE_UP,
    Call,
    Demonstration,
    Dialect,
    Programs,
    Transcript,
    TranscriptStep,
    Turn,
    as_step,
    turn_of,
    with_tail,
)
from treecall.models.dialects.programs import RUN_PROGRAM, as_call, functions_among
from treecall.models.dialects.prompt_templates import PromptTemplate
from treecall.models.engines.engine import Completion, Message, Prompt
from treecall.tools import Tool
from treecall.tools.schema.reply_types import ReplyTypes
from treecall.tools.schema.stubs import python_call, stub

_OPEN, _CLOSE = "<code>", "</code>"
# Only at the start of a line, since an answer may well have `<code>` in a sentence.
_PROGRAM = re.compile(r"^ *<code>(.*?)(?:</code>|\Z)|\A```(?:python|py)\n(.*?)^```", re.DOTALL | re.MULTILINE)
_FENCE = re.compile(r"\A\s*```\w*\n|```\s*\Z")
_PLACE = re.compile(r"^(?:Not run\. (?:Line \d+: )?|Error at line \d+, `.*?`: )", re.MULTILINE)
_ENDINGS = {GIVE_UP: "reason", ASK_USER: "question"}
_PREAMBLE_CHARS = 200


class Code:
    """Has the model write programs. A run that can have none, as with a client's tools, uses `fallback`."""

    tools_in_history = True
    programs: Programs = "only"

    def __init__(
        self,
        fallback: Dialect,
        template: PromptTemplate | None,
        *,
        worked_example: bool,
        terse: bool = True,
    ) -> None:
        self._is_terse = terse
        self._fallback = fallback
        self._template = template
        self._is_coached = worked_example
        turns = [message for one in code_examples.EPISODES for message in _episode(*one)]
        self._examples = _with_functions(code_examples.FUNCTIONS, turns) if worked_example else []

    def next_turn(self, transcript: Transcript, hints: Sequence[str]) -> Prompt:
        if RUN_PROGRAM not in transcript.tools:
            return self._fallback.next_turn(transcript, hints)
        if self._is_coached and transcript.steps:
            transcript, lessons = _without_slips(transcript)
            hints = [*lessons, *hints]
            hints = code_examples.reminded(transcript.task, hints) if transcript.steps else hints
        return replace(self._prompt(transcript, hints), sampling={"stop": [_CLOSE]})

    def question(self, transcript: Transcript, text: str, choices: Sequence[str]) -> Prompt:
        if RUN_PROGRAM not in transcript.tools:
            return self._fallback.question(transcript, text, choices)
        schema = {"type": "string", "enum": list(choices)} if choices else None
        return replace(self._prompt(transcript, [f"{text}\nReply without code."]), schema=schema)

    def write(self, turn: Turn, depth: int) -> Message:
        return _said(turn)

    def draft(self, text: str, prompt: Prompt) -> str:
        if prompt.schema is not None:
            return self._fallback.draft(text, prompt)
        text = "" if "<think>".startswith(text.lstrip()) else split_thinking(text)[1]
        text = re.split(r"^ *[<`]", text, maxsplit=1, flags=re.MULTILINE)[0].rstrip()
        return text if len(text) > _PREAMBLE_CHARS else ""

    def parse(self, completion: Completion, transcript: Transcript) -> Turn:
        if RUN_PROGRAM not in transcript.tools:
            return self._fallback.parse(completion, transcript)
        thinking, text = split_thinking(completion.text)
        thinking = completion.reasoning.strip() or thinking
        # Half a program may well be valid, and do something else than the whole.
        if completion.cut_off:
            return Turn("malformed", text=CUT_OFF)
        found = _PROGRAM.search(text)
        code = textwrap.dedent(_FENCE.sub("", found[1] or found[2] or "")).strip() if found else text
        thought = (text[: found.start()].strip() if found else "") or thinking
        if not code:
            return Turn("malformed", text="Your reply was empty. Write a program, or give the answer.")
        # It may be meant to run, or only to be read, and neither is safe to assume.
        if (
            not found
            and "```" in text
            and any(f"{name}(" in text for name in functions_among(transcript.all_tools))
        ):
            return Turn(
                "malformed", text=f"Put a program between {_OPEN} and {_CLOSE}, with nothing before it."
            )
        if ending := _ending(code):
            return turn_of([ending], thought)
        return Turn("call", thought, (as_call(code),)) if found else Turn("answer", thought, text=text)

    def _prompt(self, transcript: Transcript, tail: Sequence[str]) -> Prompt:
        instructions = self._template.render_for(transcript.tools) if self._template else None
        opening = transcript.opening(instructions or code_examples.INSTRUCTIONS)
        turns = [message for one in transcript.demonstrations for message in _worked(one)]
        # A chat may open with the assistant's greeting, but the functions go with the first task.
        for message in dropwhile(lambda message: message.role != "user", opening):
            turns.append(Message("user", f"Task: {message.content}") if message.role == "user" else message)
        for step in transcript.steps:
            turns += _exchange(step, self._stubs(step.new_tools, transcript))
        messages = [
            opening[0],
            *self._examples,
            *_with_functions(self._stubs(transcript.tools, transcript), turns, transcript.today),
        ]
        is_own = opening[0].content == code_examples.INSTRUCTIONS
        return Prompt(with_tail(messages, tail), fixed_messages=1 + len(self._examples) if is_own else 0)

    def _stubs(self, tools: Sequence[Tool], transcript: Transcript) -> list[str]:
        """Gives the tools' stubs, and remembers them, since every later prompt of a run has the same ones."""
        key = self, transcript.task, tuple(tools)
        if key not in transcript.rendered:
            transcript.rendered[key] = self._new_stubs(tools, transcript)
        stubs: list[str] = transcript.rendered[key]
        return stubs

    def _new_stubs(self, tools: Sequence[Tool], transcript: Transcript) -> list[str]:
        types, lines = ReplyTypes(transcript.task, tools, transcript.resources), []
        for name, tool in functions_among(tools).items():
            returns = types.of(tool, transcript.shapes.get(tool.name, tool.returns))
            lines.append(stub(name, tool, returns, terse=self._is_terse))
        return [*lines, *types.records]


def _without_slips(transcript: Transcript) -> tuple[Transcript, list[str]]:
    """Takes faulty programs out of a transcript, and gives what the last ones teach.

    A small model that is shown its faulty program copies it. If it makes the same slip again even so, it gets
    to see that one.
    """
    steps: list[TranscriptStep] = []
    lessons: list[str] = []
    for at, step in enumerate(transcript.steps):
        is_new = all(step.turn.calls != earlier.turn.calls for earlier in transcript.steps[:at])
        if step.is_slip and is_new and not step.new_tools:
            lessons += (_PLACE.sub("", observation) for observation in step.observations)
        else:
            steps.append(step)
            lessons = [] if not step.is_slip else lessons
    advice = ["\n".join(["Your first try had mistakes:", *dict.fromkeys(lessons)])]
    return replace(transcript, steps=tuple(steps)), advice if lessons else []


def _ending(code: str) -> Call | None:
    """Gives the call that gives up or asks the user, if that is all that the code does."""
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        match ast.parse(code).body:
            case [ast.Expr(ast.Call(ast.Name(name), given, named))] if name in _ENDINGS:
                values = [*given, *(keyword.value for keyword in named)]
                return Call(name, {_ENDINGS[name]: ast.literal_eval(values[0]) if values else ""})
    return None


def _said(turn: Turn) -> Message:
    if turn.kind in ("answer", "malformed"):
        return Message("assistant", turn.text if turn.kind == "answer" else "...")
    return Message("assistant", "\n".join([_OPEN, *map(_code, as_step(turn).turn.calls), _CLOSE]))


def _code(call: Call) -> str:
    """Gives a call as code. An ordinary one, from an example or another dialect, becomes a `print`."""
    if call.name == RUN_PROGRAM.name:
        return str(call.arguments.get("code", ""))
    if call.name in _ENDINGS:
        return str(call).replace(f"{_ENDINGS[call.name]}=", "", 1)
    return f"print({python_call(call.name, call.arguments)})"


def _exchange(step: TranscriptStep, new_stubs: Sequence[str] = ()) -> list[Message]:
    output = "\n".join(["Output:", *step.observations]) if step.observations else step.turn.text
    more = ["", "More functions:", *new_stubs] if new_stubs else []
    return [_said(step.turn), Message("user", "\n".join([output, *more]))]


def _episode(task: str, steps: Iterable[TranscriptStep], ending: Turn) -> list[Message]:
    exchanges = (message for step in steps for message in _exchange(step))
    return [Message("user", f"Task: {task}"), *exchanges, _said(ending)]


def _worked(demonstration: Demonstration) -> list[Message]:
    steps = (
        TranscriptStep(Turn("call", calls=(example.call,)), (example.result,))
        for example in demonstration.calls
    )
    return _episode(demonstration.task, steps, Turn("answer", text=demonstration.answer))


def _with_functions(stubs: Iterable[str], messages: list[Message], today: str = "") -> list[Message]:
    first, *rest = messages
    return [Message("user", "\n".join([today, "Functions:", *stubs, "", first.content]).lstrip()), *rest]
