"""Checks a served model for `treecall doctor`: a call, its result, and an answer from that result."""

from collections.abc import AsyncIterator
from dataclasses import replace
from typing import Literal

from treecall.errors import ContextOverflow, TreecallError
from treecall.models.dialects.dialect import Transcript, TranscriptStep, Turn
from treecall.models.dialects.programs import RUN_PROGRAM
from treecall.models.engines.engine import Message
from treecall.models.model import Model
from treecall.models.probing import SHORTFALLS, tool_support
from treecall.tools import Tool

Finding = tuple[Literal["ok", "warn", "FAIL"], str, str]

_TOOL = Tool(
    name="get_weather",
    source="doctor",
    method="GET",
    path="/weather",
    description="Get the weather in a city now",
    schema={"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]},
)
_DEGREES = "17"
_RESULT = f'{{"city": "Oslo", "celsius": {_DEGREES}}}'
_PARSER = "give the server a tool parser, as `treecall model serve` does, or set `model.dialect: json`"


async def exchange(model: Model) -> AsyncIterator[Finding]:
    dialect = await model.start()
    name = f"`{model.dialect_name}`"
    fix = _PARSER if model.dialect_name == "native" else "try a larger model, or another model.dialect"
    tools = (_TOOL, RUN_PROGRAM) if dialect.programs == "only" else (_TOOL,)
    transcript = Transcript((Message("user", "What is the temperature in Oslo now?"),), tools)

    async def next_turn() -> Turn:
        return dialect.parse(await model.engine.complete(dialect.next_turn(transcript, ())), transcript)

    try:
        call = await next_turn()
        if not call.calls or f"{_TOOL.name}(" not in str(call):
            yield "warn", "dialect", f"the model made no test call in {name} ({call}); {fix}"
            return
        transcript = replace(transcript, steps=(TranscriptStep(call, (_RESULT,) * len(call.calls)),))
        answer = await next_turn()
    except ContextOverflow as error:
        yield "FAIL", "dialect", f"{error}; serve the model with a longer context"
        return
    except TreecallError as error:
        if transcript.steps and model.dialect_name == "native":
            fix = "serve it with a chat template that takes tool results, or set `model.dialect: json`"
        stage = "fails once a call has a result" if transcript.steps else "does not work"
        yield "FAIL", "dialect", f"{name} {stage}: {error}; {fix}"
        return
    # `auto` has looked at the template already. A model may answer this much despite a faulty one.
    if model.config.dialect == "native" and await tool_support(model.engine) == "no_history":
        fix = "set `model.dialect: json`, or serve the model with another template"
        yield "warn", "dialect", f"{SHORTFALLS['no_history']}; {fix}"
    elif answer.kind != "answer" or _DEGREES not in answer.text:
        did = f"said {answer.text[:80]!r}" if answer.text else f"went on with {answer}"
        other = "`model.dialect: json`" if model.dialect_name == "native" else "`model.profile: small`"
        yield (
            "warn",
            "dialect",
            f"the model made a test call in {name} but did not answer from its result: it {did}; "
            f"try {other}, or a larger model",
        )
    else:
        why = SHORTFALLS.get(model.tool_support or "whole")
        note = f"; `native` is not used, since {why}" if why else ""
        yield "ok", "dialect", f"the model made a test call in {name}, and answered from its result{note}"
