"""Implements the `json` dialect: terse signatures in the prompt, and output held to the tools' schemas.

A turn is one object: `{"calls": [...]}`, or a text under `answer`, `ask_user` or `give_up`.
"""

import json
from collections.abc import Callable, Iterable, Sequence
from itertools import dropwhile
from typing import Any

from treecall.models.dialects import drafts, json_examples
from treecall.models.dialects.call_markup import calls_in, json_problem, json_values, split_thinking
from treecall.models.dialects.dialect import (
    ASK_USER,
    CUT_OFF,
    GIVE_UP,
    Demonstration,
    Programs,
    Transcript,
    TranscriptStep,
    Turn,
    turn_of,
    with_tail,
)
from treecall.models.dialects.prompt_templates import PromptTemplate
from treecall.models.engines.engine import Completion, Message, Prompt
from treecall.tools import Tool, signature, slim_schema
from treecall.tools.schema.json_schema import closed
from treecall.tools.schema.numerals import exact_json
from treecall.tools.schema.signatures import brief_signature, roomy_signature

# Adapters that users have were trained on these very words.
_INSTRUCTIONS_WHEN_TUNED = (
    "You do tasks by calling tools, step by step. Take values from the task or from results. "
    f'Give the answer as soon as the results hold it. If no tool can help, reply {{"{GIVE_UP}": "why"}}. '
    f'If only the user knows a value that you need, reply {{"{ASK_USER}": "question"}}.'
)
_TEXT = {"type": "string"}


def _json(**fields: object) -> str:
    return exact_json(fields)


def _said(turn: Turn) -> Message:
    fields: dict[str, object] = {}
    if key := {"answer": "answer", "question": ASK_USER, "give_up": GIVE_UP}.get(turn.kind):
        fields[key] = turn.text
    else:
        fields["calls"] = [{"name": call.name, "arguments": call.as_written} for call in turn.calls]
    return Message("assistant", _json(**fields))


def _exchange(step: TranscriptStep, line: Callable[[Tool], str] = signature) -> list[Message]:
    results = "\n".join(f"Result: {text}" for text in step.observations) or step.turn.text
    if step.new_tools:
        results += "\n\nMore tools:\n" + "\n".join(map(line, step.new_tools))
    return [_said(step.turn), Message("user", results)]


def _worked(demonstration: Demonstration) -> list[Message]:
    steps = (
        TranscriptStep(Turn("call", calls=(example.call,)), (example.result,))
        for example in demonstration.calls
    )
    return [
        Message("user", f"Task: {demonstration.task}"),
        *(message for step in steps for message in _exchange(step)),
        Message("assistant", _json(answer=demonstration.answer)),
    ]


def _with_tools(signatures: Iterable[str], messages: list[Message], today: str = "") -> list[Message]:
    first, *rest = messages
    return [Message("user", "\n".join([today, "Tools:", *signatures, "", first.content]).lstrip()), *rest]


def _episodes(episodes: Iterable[json_examples.Episode]) -> list[Message]:
    messages: list[Message] = []
    for task, steps, ending in episodes:
        exchanges = (message for step in steps for message in _exchange(step))
        messages += [Message("user", f"Task: {task}"), *exchanges, _said(ending)]
    return _with_tools(json_examples.TOOLS, messages)


class Constrained:
    tools_in_history = True
    programs: Programs = "never"

    def __init__(
        self,
        parallel_calls: int,
        template: PromptTemplate | None = None,
        *,
        worked_example: bool = True,
        terse: bool = True,
    ) -> None:
        self._signature = brief_signature if terse else roomy_signature
        self._template = template
        self._parallel_calls = parallel_calls
        self._is_coached = worked_example
        several = [json_examples.SEVERAL_CALLS] if parallel_calls > 1 else []
        self._examples = _episodes([*several, *json_examples.EPISODES]) if worked_example else []

    def next_turn(self, transcript: Transcript, hints: Sequence[str]) -> Prompt:
        offered = [tool for tool in transcript.all_tools if tool.name not in transcript.withheld]
        schemas = {tool.name: slim_schema(tool) for tool in offered}
        if self._is_coached and transcript.steps:
            hints = json_examples.reminded(transcript.task, list(hints))
        required = {name: schema for name, schema in schemas.items() if name in transcript.must_call}
        call = [
            closed(name={"const": name}, arguments=schema) for name, schema in (required or schemas).items()
        ]
        calls = {"type": "array", "items": {"anyOf": call}, "minItems": 1, "maxItems": self._parallel_calls}
        turns = [closed(calls=calls)] if call else []
        endings = [] if required else ["answer", ASK_USER, GIVE_UP]
        turns += (closed(**{key: _TEXT}) for key in endings)
        return self._prompt(transcript, hints, {"type": "object", "anyOf": turns})

    def question(self, transcript: Transcript, text: str, choices: Sequence[str]) -> Prompt:
        answer = {**_TEXT, "enum": list(choices)} if choices else _TEXT
        return self._prompt(transcript, [text], closed(answer=answer))

    def write(self, turn: Turn, depth: int) -> Message:
        return _said(turn)

    def draft(self, text: str, prompt: Prompt) -> str:
        return drafts.in_json(text)

    def parse(self, completion: Completion, transcript: Transcript) -> Turn:
        """Reads a turn from a reply, whatever a server that cannot constrain its output has wrapped it in."""
        thinking, text = split_thinking(completion.text)
        value = next(json_values(text), None)
        fields = value if isinstance(value, dict) else {}
        thought = completion.reasoning.strip() or thinking
        if calls := list(calls_in(fields.get("calls", value))):
            return turn_of(calls, thought)
        if not json_problem(fields):
            if (answer := fields.get("answer")) not in (None, ""):
                said = answer if isinstance(answer, str) else json.dumps(answer, ensure_ascii=False)
                return Turn("answer", thought, text=said)
            if question := fields.get(ASK_USER):
                return Turn("question", thought, text=str(question))
            if GIVE_UP in fields:
                return Turn("give_up", thought, text=str(fields[GIVE_UP]))
        problem = 'Reply with one JSON object: {"calls": [...]} or {"answer": "..."}.'
        return Turn("malformed", text=CUT_OFF if completion.cut_off else problem)

    def _prompt(self, transcript: Transcript, tail: Sequence[str], schema: dict[str, Any]) -> Prompt:
        is_own = not self._template and all(message.role != "system" for message in transcript.conversation)
        fixed = 1 + len(self._examples) if is_own else 0
        return Prompt(with_tail(self._history(transcript), tail), schema=schema, fixed_messages=fixed)

    def _history(self, transcript: Transcript) -> list[Message]:
        line = self._signature if self._is_coached else signature
        instructions = json_examples.INSTRUCTIONS if self._is_coached else _INSTRUCTIONS_WHEN_TUNED
        if self._template:
            instructions = self._template.render_for(transcript.tools)
        opening = transcript.opening(instructions)
        system = [message for message in opening if message.role == "system"]
        turns = [message for one in transcript.demonstrations for message in _worked(one)]
        # A chat may open with the assistant's greeting, but the tools go with the first task.
        for message in dropwhile(lambda message: message.role != "user", opening):
            text = f"Task: {message.content}" if message.role == "user" else _json(answer=message.content)
            turns.append(Message(message.role, text))
        turns += (message for step in transcript.steps for message in _exchange(step, line))
        return [*system, *self._examples, *_with_tools(map(line, transcript.tools), turns, transcript.today)]
