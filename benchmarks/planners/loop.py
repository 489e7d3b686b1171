"""The plain tool loop: the model card's prompt, free output, and replies cut off at the token limit.

The whole catalog would not fit the context, so it is given the tools that retrieval picks. It sends them with
our HTTP client, and ends with a refusal, as the planners do, when it has no answer in words.
"""

import re
from bisect import bisect_right

from benchmarks.planners.card import Card
from treecall.errors import ContextOverflow, InvalidCall
from treecall.evaluation import checks
from treecall.evaluation.results import Result
from treecall.models.dialects.dialect import Call, Step, Transcript
from treecall.models.engines.engine import Message
from treecall.runtime.log.report import CallReport, NodeReport, Run, Usage
from treecall.tools import slim_schema

# The card says nothing about how a task ends.
_ENDING = "\nOnce the tools' responses hold the answer, give it in plain text, with no tool call."
_NO_ANSWER = "I could not finish this task."


def dialect():
    return Card(slim_schema, _ENDING)


async def attempt(task, runtime):
    card, usage, nodes, answer = dialect(), Usage(), [], None
    tools, steps = tuple(await runtime.retriever.select([task.input])), []
    while answer is None and usage.model_calls < runtime.config.budget.model_calls:
        transcript = Transcript((Message("user", task.input),), tools, tuple(steps))
        try:
            completion = await runtime.model.engine.complete(card.next_turn(transcript))
        except ContextOverflow:
            break
        usage.model_calls += 1
        usage.prompt_tokens += completion.tokens.prompt
        usage.cached_tokens += completion.tokens.cached
        usage.completion_tokens += completion.tokens.completion
        turn = card.parse(completion, transcript)
        calls = [await _call(call, tools, runtime) for call in turn.calls]
        usage.tool_calls += len(calls)
        nodes.append(NodeReport.model_construct(calls=calls))
        steps.append(Step(turn, tuple(call.observation for call in calls)))
        answer = None if calls else turn.text
    status = "completed"
    if answer is None or re.fullmatch(r"(</?tool_call>|\[\s*\]|\s)*", answer):
        status, answer = "incomplete", _NO_ANSWER
    run = Run.model_construct(status=status, stop_reason=None, answer=answer, pending=None, nodes=nodes)
    misses = list(checks.run_misses(task.expect, run))
    for state in task.expect.state:
        request = runtime.catalog.prepare(runtime.catalog.tools[state.tool], state.arguments)
        misses += checks.state_misses(state, await runtime.catalog.send(request, write=False))
    told = (f"{Call(call.name, call.arguments)} -> {call.observation}" for call in checks.calls_of(run))
    return Result(
        task=task.id,
        variant="plain",
        misses=misses,
        status=status,
        answer=answer,
        steps=told,
        usage=usage,
    )


async def _call(call, tools, runtime):
    try:
        tool = next((tool for tool in tools if tool.name == call.name), None)
        if tool is None:
            raise InvalidCall(f"unknown tool {call.name}")
        reply = await runtime.catalog.send(runtime.catalog.prepare(tool, call.arguments), write=tool.is_write)
        ok, text = reply.ok, reply.error or reply.body.decode(errors="replace") or f"HTTP {reply.status}"
    except InvalidCall as error:
        ok, text = False, f"Error: {error}"
    count, limit = await runtime.model.engine.token_counter(), runtime.config.budget.observation_tokens
    end = bisect_right(range(1, len(text) + 1), limit, key=lambda size: count(text[:size]))
    return CallReport(name=call.name, arguments=call.arguments, ok=ok, observation=text[:end])
