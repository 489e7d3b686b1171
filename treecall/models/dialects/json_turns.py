"""The `json` dialect: terse signatures in the prompt, and output constrained to the tools' schemas.

A turn is one object: `{"calls": [...]}`, or a text under `answer`, `ask_user` or `give_up`. It may open
with a `thought`.
"""

import json
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import dropwhile
from typing import Any

from treecall.models.dialects import drafts
from treecall.models.dialects import json_examples as coaching
from treecall.models.dialects.call_markup import calls_in, json_problem, json_values, split_thinking
from treecall.models.dialects.dialect import (
    ASK_USER,
    CUT_OFF,
    GIVE_UP,
    Call,
    Demonstration,
    Step,
    Transcript,
    Turn,
    turn_of,
    with_tail,
)
from treecall.models.dialects.fit import shares_no_word, spells_it_out
from treecall.models.dialects.grounding import Grounds
from treecall.models.dialects.prompt_templates import PromptTemplate
from treecall.models.engines.engine import Completion, Message, Prompt
from treecall.tools import Tool, signature, slim_schema
from treecall.tools.schema.signatures import brief_signature, signature_with

# Adapters that users have were trained on these very words.
_INSTRUCTIONS_WHEN_TUNED = (
    "You do tasks by calling tools, step by step. Take values from the task or from results. "
    f'Give the answer as soon as the results hold it. If no tool can help, reply {{"{GIVE_UP}": "why"}}. '
    f'If only the user knows a value that you need, reply {{"{ASK_USER}": "question"}}.'
)
_TEXT = {"type": "string"}
_MAX_THOUGHT_CHARS = 300


def _json(**fields: object) -> str:
    return json.dumps(fields, ensure_ascii=False)


def _said(turn: Turn, *, aloud: bool) -> Message:
    """Not `aloud`, it leaves the thought out."""
    fields: dict[str, object] = (
        {"thought": turn.thought[:_MAX_THOUGHT_CHARS]} if aloud and turn.thought else {}
    )
    if key := {"answer": "answer", "question": ASK_USER, "give_up": GIVE_UP}.get(turn.kind):
        fields[key] = turn.text
    else:
        fields["calls"] = [{"name": call.name, "arguments": call.arguments} for call in turn.calls]
    return Message("assistant", _json(**fields))


def _exchange(step: Step, line: Callable[[Tool], str] = signature, *, aloud: bool = True) -> list[Message]:
    results = "\n".join(f"Result: {text}" for text in step.observations) or step.turn.text
    if step.new_tools:
        results += "\n\nMore tools:\n" + "\n".join(map(line, step.new_tools))
    return [_said(step.turn, aloud=aloud), Message("user", results)]


def _worked(demonstration: Demonstration) -> list[Message]:
    steps = (Step(Turn("call", calls=(example.call,)), (example.result,)) for example in demonstration.calls)
    return [
        Message("user", f"Task: {demonstration.task}"),
        *(message for step in steps for message in _exchange(step)),
        Message("assistant", _json(answer=demonstration.answer)),
    ]


def _with_tools(signatures: Iterable[str], messages: list[Message]) -> list[Message]:
    first, *rest = messages
    return [Message("user", "\n".join(["Tools:", *signatures, "", first.content])), *rest]


def _episodes(episodes: Iterable[coaching.Episode]) -> list[Message]:
    messages: list[Message] = []
    for task, steps, ending in episodes:
        exchanges = (message for step in steps for message in _exchange(step))
        messages += [Message("user", f"Task: {task}"), *exchanges, _said(ending, aloud=True)]
    return _with_tools(coaching.TOOLS, messages)


class Constrained:
    tools_in_history = True

    def __init__(
        self,
        parallel_calls: int,
        grounded_arguments: bool = False,
        template: PromptTemplate | None = None,
        *,
        worked_example: bool = True,
    ) -> None:
        self._template = template
        self._grounded_arguments = grounded_arguments
        self._parallel_calls = parallel_calls
        self._is_coached = worked_example
        several = [coaching.SEVERAL_CALLS] if parallel_calls > 1 else []
        self._examples = _episodes([*several, *coaching.EPISODES]) if worked_example else []

    def next_turn(self, transcript: Transcript, hints: Sequence[str]) -> Prompt:
        offered = [tool for tool in transcript.all_tools if tool.name not in transcript.withheld]
        schemas = {tool.name: slim_schema(tool) for tool in offered}
        if self._grounded_arguments:
            held, lacking = _grounded(offered, transcript)
            schemas, lacking = (held, lacking) if held or not transcript.must_call else (schemas, {})
            # Barred without a word, a small model starts on the name anyway and ends up with a similar tool.
            remedy = "find it first" if schemas else "ask the user for it, if it can do the task at all"
            hints = [*(f"{name} needs {what}: {remedy}." for name, what in lacking.items()), *hints]
        required = {name: schema for name, schema in schemas.items() if name in transcript.must_call}
        call = [
            _closed(name={"const": name}, arguments=schema) for name, schema in (required or schemas).items()
        ]
        calls = {"type": "array", "items": {"anyOf": call}, "minItems": 1, "maxItems": self._parallel_calls}
        turns = [_closed(calls=calls)] if call else []
        endings = [] if required else ["answer", ASK_USER, GIVE_UP]
        if self._grounded_arguments and _has_to_look_it_up(transcript, schemas):
            endings = endings[1:]
        turns += (_closed(**{key: _TEXT}) for key in endings)
        if self._is_coached:
            turns = [turn | {"properties": {"thought": _TEXT, **turn["properties"]}} for turn in turns]
        if self._is_coached and transcript.steps and not hints:
            hints = [coaching.reminder(transcript.task)]
        return self._prompt(transcript, hints, {"type": "object", "anyOf": turns})

    def question(self, transcript: Transcript, text: str, choices: Sequence[str]) -> Prompt:
        answer = {**_TEXT, "enum": list(choices)} if choices else _TEXT
        return self._prompt(transcript, [text], _closed(answer=answer))

    def write(self, turn: Turn, depth: int) -> Message:
        return _said(turn, aloud=self._is_coached)

    def draft(self, text: str, prompt: Prompt) -> str:
        return drafts.in_json(text)

    def parse(self, completion: Completion, transcript: Transcript) -> Turn:
        """A server that cannot constrain its output gets the benefit of the doubt about the wrapping."""
        thinking, text = split_thinking(completion.text)
        value = next(json_values(text), None)
        fields = value if isinstance(value, dict) else {}
        aloud = fields.get("thought") if not json_problem(fields) else None
        thought = aloud if aloud and isinstance(aloud, str) else completion.reasoning.strip() or thinking
        if calls := list(calls_in(fields.get("calls", value))):
            return _held(calls, thought, transcript) if self._grounded_arguments else turn_of(calls, thought)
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
        grounds = Grounds(transcript) if self._grounded_arguments else None

        def line(tool: Tool) -> str:
            if grounds:
                return signature_with(tool, grounds.without_idle_options(tool))
            return brief_signature(tool) if self._is_coached else signature(tool)

        instructions = coaching.INSTRUCTIONS if self._is_coached else _INSTRUCTIONS_WHEN_TUNED
        if self._template:
            instructions = self._template.render_for(transcript.tools)
        opening = transcript.opening(instructions)
        system = [message for message in opening if message.role == "system"]
        turns = [message for one in transcript.demonstrations for message in _worked(one)]
        # A chat may open with the assistant's greeting, but the tools go with the first task.
        for message in dropwhile(lambda message: message.role != "user", opening):
            text = f"Task: {message.content}" if message.role == "user" else _json(answer=message.content)
            turns.append(Message(message.role, text))
        turns += (
            message for step in transcript.steps for message in _exchange(step, line, aloud=self._is_coached)
        )
        return [*system, *self._examples, *_with_tools(map(line, transcript.tools), turns)]


def _grounded(tools: list[Tool], transcript: Transcript) -> tuple[dict[str, dict[str, Any]], dict[str, str]]:
    """By name, the schema of each tool that can be called, and what each of the others lacks."""
    grounds, schemas, lacking = Grounds(transcript), {}, {}
    for tool in tools:
        schema = grounds.without_idle_options(tool)
        if what := grounds.lacks(schema, demanded=tool.name in transcript.must_call):
            lacking[tool.name] = what
        else:
            schemas[tool.name] = grounds.narrowed(schema, write=tool.is_write)
    return schemas, lacking


def _has_to_look_it_up(transcript: Transcript, callable_tools: Collection[str]) -> bool:
    """A small model would answer from memory, although a read does just what is asked."""
    reads = (tool for tool in transcript.tools if not tool.is_write and not tool.built_in)
    return not transcript.steps and any(
        tool.name in callable_tools and spells_it_out(tool, transcript) for tool in reads
    )


def _held(calls: Sequence[Call], thought: str, transcript: Transcript) -> Turn:
    """Where no tool fits, a small model calls one all the same, and makes up what that takes."""
    grounds, tools = Grounds(transcript), {tool.name: tool for tool in transcript.tools if not tool.built_in}
    calls = grounds.without_idle_reads(calls, transcript.all_tools)
    if not transcript.steps and not transcript.must_call and shares_no_word(transcript):
        made_up = [call.name in tools and grounds.made_up(call, tools[call.name]) for call in calls]
        if all(made_up):
            nearest = f"If {calls[0].name} is what you mean, what should its {made_up[0]} be?"
            return Turn("question", thought, text=f"No tool seems to fit this task. {nearest}")
    return turn_of(calls, thought)


def _closed(**properties: object) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": [*properties],
        "additionalProperties": False,
    }
