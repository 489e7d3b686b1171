"""Implements the `toolllama` dialect: Thought, Action and Action Input, as in ToolBench's training data.

Results go in `tool` messages, which toolllama_chat.jinja shows under the model's `Function` role.
"""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from treecall.models.dialects.call_markup import read_call
from treecall.models.dialects.dialect import (
    ASK_USER,
    CUT_OFF,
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
from treecall.tools import Tool, slim_schema

FINISH = "Finish"

_ANSWER, _RESTART = "give_answer", "give_up_and_restart"
_ASK_USER = {
    "name": ASK_USER,
    "description": "Ask the user for a required value that neither the task nor any function gives.",
    "parameters": {
        "type": "object",
        "properties": {"question": {"type": "string"}},
        "required": ["question"],
    },
}
_FINISH = {
    "name": FINISH,
    "description": "End the task, with the answer or by giving up. The user sees only the final answer.",
    "parameters": {
        "type": "object",
        "properties": {
            "return_type": {"type": "string", "enum": [_ANSWER, _RESTART]},
            "final_answer": {"type": "string", "description": f"Required with {_ANSWER}."},
        },
        "required": ["return_type"],
    },
}
_HOW_TO_ANSWER = f'call {FINISH} with {{"return_type": "{_ANSWER}", "final_answer": "..."}}'
# The first is ToolBench's own. The second keeps the model from making up a result.
_STOP = ("</s>", "\nFunction:")
_MAX_DESCRIPTION = 256
# A thought may hold lines that start with "Action:" too. The real one has its input next.
_ACTION = re.compile(r"^[ \t]*+Action:[ \t]*+(\S[^\n]{0,255}+)\n\s*+Action Input:", re.MULTILINE)
_FAILURE = re.compile(r"Error: |HTTP [345]\d\d: |Not sent\. ")
_DECODER = json.JSONDecoder(strict=False)


class ToolLlama:
    tools_in_history = True
    programs: Programs = "never"

    def __init__(self, template: PromptTemplate | None = None) -> None:
        self._template = template or PromptTemplate.shipped("toolllama")

    def next_turn(self, transcript: Transcript, hints: Sequence[str]) -> Prompt:
        return Prompt(with_tail(self._history(transcript), hints), sampling={"stop": [*_STOP]})

    def question(self, transcript: Transcript, text: str, choices: Sequence[str]) -> Prompt:
        """Asks a side question.

        The model can speak only by Finish, so the reply is held to that call's input.
        """
        tail = [text, f"To reply, {_HOW_TO_ANSWER}."]
        answer: dict[str, Any] = {"type": "string"}
        if choices:
            tail.append(f"The final answer is one of: {', '.join(choices)}")
            answer["enum"] = list(choices)
        fields = {"return_type": {"const": _ANSWER}, "final_answer": answer}
        schema = {
            "type": "object",
            "properties": fields,
            "required": [*fields],
            "additionalProperties": False,
        }
        return Prompt(with_tail(self._history(transcript), tail), schema=schema, sampling={"stop": [*_STOP]})

    def write(self, turn: Turn, depth: int) -> Message:
        if ending := {"answer": _ANSWER, "give_up": _RESTART}.get(turn.kind):
            arguments = {"return_type": ending} | ({"final_answer": turn.text} if turn.text else {})
            return Message("assistant", _action(Call(FINISH, arguments), turn.thought))
        return _exchange(as_step(turn), depth)[0]

    def draft(self, text: str, prompt: Prompt) -> str:
        """Gives no draft, since only the whole reply tells an answer from a call."""
        return ""

    def parse(self, completion: Completion, transcript: Transcript) -> Turn:
        text = completion.text.strip()
        action = _ACTION.search(text)
        thought = text[: action.start()].removeprefix("Thought:").strip() if action else ""
        if completion.cut_off:
            return Turn("malformed", thought, text=CUT_OFF)
        if action:
            call = _read(action[1].strip(), text[action.end() :].lstrip())
            return _finished(call, thought) if call.name == FINISH else turn_of([call], thought)
        if "return_type" in (bare := _read(FINISH, text)).arguments:  # The reply to a question.
            return _finished(bare, "")
        problem = (
            f"Write a Thought, an Action and an Action Input, each on its line. To end, {_HOW_TO_ANSWER}."
        )
        return Turn("malformed", text.removeprefix("Thought:").strip(), text=problem)

    def _history(self, transcript: Transcript) -> list[Message]:
        prompt = self._template.render([*map(_function, transcript.tools), _ASK_USER, _FINISH])
        opening = transcript.opening("\n\n".join([prompt, *map(_shown, transcript.demonstrations)]))
        steps = (message for depth, step in enumerate(transcript.steps) for message in _exchange(step, depth))
        return [*map(_restated, opening), *steps]


def _read(name: str, text: str) -> Call:
    """Reads a call's input. Whatever follows a complete one is the model running on, and is dropped."""
    with suppress(ValueError, RecursionError):
        text = text[: _DECODER.raw_decode(text)[1]]
    return read_call(name, text)


def _finished(call: Call, thought: str) -> Turn:
    kind, answer = call.arguments.get("return_type"), call.arguments.get("final_answer")
    said = answer if isinstance(answer, str) else "" if answer is None else _json(answer)
    if kind == _RESTART:
        return Turn("give_up", thought, text=said)
    if kind == _ANSWER and said.strip():
        return Turn("answer", thought, text=said)
    problem = f'{call.problem} To end, {_HOW_TO_ANSWER}, or with {{"return_type": "{_RESTART}"}}.'
    return Turn("malformed", thought, text=problem.strip())


def _json(value: object, indent: int | None = None) -> str:
    return json.dumps(value, ensure_ascii=False, indent=indent)


def _function(tool: Tool) -> dict[str, Any]:
    schema = slim_schema(tool)
    fields, required = schema["properties"], schema.get("required", [])
    optional = [name for name in fields if name not in required]
    return {
        "name": tool.name,
        "description": tool.description[:_MAX_DESCRIPTION],
        "parameters": {"type": "object", "properties": fields, "required": required, "optional": optional},
    }


def _action(call: Call, thought: str = "") -> str:
    return f"\nThought: {thought}\nAction: {call.name}\nAction Input: {_json(call.arguments, indent=2)}"


def _answer(text: str) -> str:
    return _action(Call(FINISH, {"return_type": _ANSWER, "final_answer": text}))


def _result(observation: str) -> str:
    error, response = (observation, "") if _FAILURE.match(observation) else ("", observation)
    return json.dumps({"error": error, "response": response})


def _restated(message: Message) -> Message:
    if message.role == "user":
        return Message("user", f"\n{message.content}\nBegin!\n")
    return Message("assistant", _answer(message.content)) if message.role == "assistant" else message


def _shown(demonstration: Demonstration) -> str:
    """Shows an example as text, since a model would take earlier turns for things that it had done."""
    calls = (f"{_action(one.call)}\nResult: {_result(one.result)}" for one in demonstration.calls)
    heading = f"An example of another task, whose results are out of date: {demonstration.task}"
    return "".join([heading, *calls, _answer(demonstration.answer)])


def _exchange(step: TranscriptStep, depth: int) -> list[Message]:
    turn = step.turn
    if turn.kind == "malformed":
        return [Message("assistant", f"\nThought: {turn.thought}"), Message("user", turn.text)]
    messages = []
    for index, (call, observation) in enumerate(zip(turn.calls, step.observations, strict=True)):
        messages += [
            Message("assistant", _action(call, turn.thought)),
            Message("tool", _result(observation), tool_call_id=f"c{depth:04}{index:04}"),
        ]
    if step.new_tools:
        messages.append(
            Message("user", f"You can now call these APIs too: {[*map(_function, step.new_tools)]}")
        )
    return messages
