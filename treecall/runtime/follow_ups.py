"""Gives a follow-up what it takes over from the earlier run: the conversation, the results and the tools."""

from collections.abc import Iterator
from dataclasses import dataclass

from treecall.compression import Focus
from treecall.config.sources import FieldLists
from treecall.models.dialects.dialect import Call
from treecall.models.engines.engine import Message
from treecall.runtime.calls.observer import Observer
from treecall.runtime.grounding.phrases import roots_in
from treecall.runtime.log.events import CallFinished, LastStep, Recalled, SelfAsked, Task, ToolsOffered
from treecall.runtime.log.report import CallReport, Run
from treecall.runtime.log.store import Store

MOST_MESSAGES = 40
_OBSERVATIONS = 4
"""Earlier results get as many tokens as this many observations."""
_MOST_TOOLS = 200
_MOST_CALLS = 30
_CALL_CHARS = 1500
_HEADING = "(For this message, these calls were made, with these results:"


@dataclass(frozen=True, slots=True)
class Earlier:
    run: Run
    back: int = 1
    """The user has sent this many messages since the one that the run answered."""


def without_recalled(message: str) -> str:
    """Gives the user's own words in a message that `Task.with_recalled` has added to."""
    return message.partition(f"\n\n{_HEADING}")[0]


def conversation_of(run: Run) -> list[Message]:
    """Gives a run's conversation, with a last message that says how the run left things."""
    system = [one for one in run.task.conversation if one.role == "system"]
    rest = [one for one in run.task.conversation if one.role != "system"][-MOST_MESSAGES:]
    while rest[0].role != "user" and len(rest) > 1:
        del rest[0]
    return [*system, *rest, Message("assistant", last_words(run))]


def last_words(run: Run) -> str:
    """Says how a run left things, for the model of a later run."""
    if run.pending:
        tools = ", ".join(dict.fromkeys(one.tool for one in run.pending.batch))
        return f"I have not sent {tools} yet. It waits for approval, and is not to be called again."
    if run.sign_in:
        return f"I am waiting for you to sign in to {run.sign_in.source}, and will then do this by myself."
    return "\n\n".join(filter(None, [run.answer, run.warning])) or "I stopped before I had an answer."


async def following(task: Task, earlier: Earlier, store: Store, observer: Observer) -> Task:
    run, limit = earlier.run, task.budget.observation_tokens
    room, lines = _OBSERVATIONS * limit, list[str]()
    for call in _worth_recalling(run)[::-1][:_MOST_CALLS] if earlier.back else ():
        seen = await _seen_again(run, call, Focus(f"{task.requests[-1]} {run.input}"), limit, store, observer)
        line = f"{str(Call(call.name, call.arguments))[:_CALL_CHARS]}\n-> {seen}"
        if (size := await observer.count(line)) <= room:
            room, lines = room - size, [line, *lines]
    recalled = [Recalled(earlier.back, "\n".join([_HEADING, *lines, ")"]))] if lines else []
    for older in run.task.recalled:
        if (room := room - await observer.count(older.text)) >= 0:
            recalled.append(Recalled(older.back + earlier.back, older.text))
    tools = tuple(dict.fromkeys(_tools_by_use(run)))[:_MOST_TOOLS]
    step, last_step = run.last_step, None
    if step and earlier.back == 1:
        if run.stop_reason != "needs_input":
            last_step = LastStep(step.table, step.statement)
        elif _chooses_among(task.own_words[-1], run.answer or ""):
            last_step = LastStep(step.table, step.statement, _task_of(run))
    events = (entry.event for entry in run.entries if earlier.back == 1)
    self_asked = next((one for one in events if isinstance(one, SelfAsked)), None)
    if self_asked and run.task.last_step and not run.task.last_step.question:
        last_step = run.task.last_step
    return task.model_copy(
        update={
            "continues": run.id,
            "first_run": run.conversation,
            "recalled": tuple(recalled),
            "last_step": last_step,
            "self_asked": self_asked,
            "carried_tools": tools,
        }
    )


def _task_of(run: Run) -> str:
    """Gives the task that a run worked on, which is an earlier one if its input only said who is asking."""
    offers = (entry.event for entry in run.entries if isinstance(entry.event, ToolsOffered))
    return next((one.asker.task for one in offers), "") or run.input


def _worth_recalling(run: Run) -> list[CallReport]:
    """Gives the calls that a follow-up is told of. Those of the client's tools are in its own history."""
    calls = run.calls_to_answer() or [call for node in run.nodes for call in node.calls]
    made = (call for call in calls if call.observation is not None and (call.request or call.calls))
    return [call for call in made if (call.ok or call.is_write) and not call.repeats]


async def _seen_again(
    run: Run, call: CallReport, focus: Focus, limit: int, store: Store, observer: Observer
) -> str:
    """Shows an earlier call's result again. A cut reply is cut anew for this question, with no handle."""
    if kept := call.reply and await store.kept(run.id, call.reply):
        fields, focus = FieldLists(drop=kept.drop), focus.for_rest_of(call.observation or "")
        return (await observer.observe(kept.reply, limit=limit, focus=focus, fields=fields)).text
    return await observer.fit(call.observation or "", limit=limit, focus=focus)


def _tools_by_use(run: Run) -> Iterator[str]:
    yield from (call.name for node in run.nodes[::-1] for made in node.calls for call in made.tool_calls)
    for entry in run.entries:
        yield from entry.event.result.adds if isinstance(entry.event, CallFinished) else ()
    yield from run.task.carried_tools[: len(run.tools) // 2]
    yield from run.tools


def _chooses_among(reply: str, question: str) -> bool:
    """Says whether a reply chooses among the options of `Which do you mean: ...?`.

    Any other reply is a new task, and the old one is given up.
    """
    said = roots_in(reply)
    return 2 * len(said & roots_in(question.partition("mean:")[2])) >= len(said) > 0
