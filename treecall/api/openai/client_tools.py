"""A client that runs tools of its own sends several requests for one task. They are legs of one run."""

import asyncio
import re
from contextlib import suppress
from functools import partial

from treecall.api.access import Client
from treecall.api.openai.commands import undo_in
from treecall.api.openai.conversations import earlier_in, obey, start_saved, start_undo
from treecall.api.openai.legs import Leg
from treecall.api.openai.requests import Dialog
from treecall.api.saved_tasks import library_of
from treecall.errors import NotFound
from treecall.models.dialects.dialect import Call
from treecall.runtime.follow_ups import Earlier
from treecall.runtime.log.report import Run
from treecall.runtime.service import Idempotency, Runtime
from treecall.runtime.task_limits import check_length, within_limit
from treecall.runtime.task_redaction import Cleaner
from treecall.runtime.tasks import Options

_CALL_ID = re.compile(r"call_([0-9a-f]{24})_(\d{1,5})_(\d{1,2})")
_CARRIED_CALLS = 50
_CARRIED_CHARS = 1000


def call_id(run: str, node: int, index: int) -> str:
    """Gives a call an id that names its run, so that its result finds the way back on any replica."""
    return f"call_{run.removeprefix('run_')}_{node}_{index}"


async def set_going(
    runtime: Runtime,
    dialog: Dialog,
    options: Options,
    client: Client,
    once: Idempotency | None,
    earlier: Earlier | None = None,
) -> Leg:
    """Obeys a command, or goes on with the run that the last results are for, or else starts a run."""
    if dialog.command:
        return await obey(dialog.command, runtime, client, is_resent=bool(once and once.resent_within))
    check_length(max(map(len, dialog.last_results.values()), default=0), "A tool's result", "messages")
    options["said"] = [turn.said for turn in dialog.turns]
    options["service_url"] = client.service_url
    start = partial(runtime.start, files=dialog.files)
    named = [match for call in dialog.last_results if (match := _CALL_ID.fullmatch(call))]
    run = None
    if len(named) == len(dialog.last_results) and len({match.group(1, 2) for match in named}) == 1:
        with suppress(NotFound):  # It has expired, and the conversation says what there is to know.
            run = await runtime.get(f"run_{named[0][1]}", options["access"])
    if run is None:
        # This is checked before any work is done for a task that will be refused.
        within_limit(dialog.messages)
        earlier = earlier or await earlier_in(dialog, runtime, client.access)
        # A front end that offers no tools wants a title or the like, and is not relaying a person.
        typed = dialog.typed if options.get("tools") != () else ""
        if (name := undo_in(typed)) is not None:
            return Leg(await start_undo(name, earlier, runtime, options, once), 1, client)
        if saved := await start_saved(typed, dialog, earlier, library_of(runtime, client), options, once):
            return Leg(saved, 1, client)
        return Leg(await start(dialog.messages, once=once, earlier=earlier, **options), 1, client)
    node, results = int(named[0][2]), {int(match[3]): dialog.last_results[match[0]] for match in named}
    clean = Cleaner(runtime.catalog, client.access)
    if _has_room(run, node) and await asyncio.to_thread(_is_same_task, run, dialog, options, clean):
        return Leg(run.id, await runtime.supply(run.id, node, results, client.access), client)
    # The client's history lacks the calls that we made, and their successor must not write the same again.
    calls = (call for step in run.nodes for made in step.calls for call in made.tool_calls)
    made = (call for call in calls if call.origin == "api" and (call.ok or call.effect))
    done = [f"- {Call(call.name, call.arguments)} -> {call.observation}"[:_CARRIED_CHARS] for call in made]
    done = [*run.task.echo.get("done", ()), *done][-_CARRIED_CALLS:]
    if done:
        dialog.add("\n".join(["These calls have been made too, and are not to be repeated:", *done]))
    options["echo"] = {**options.get("echo", {}), "done": done}
    if not (once and once.key):
        once = Idempotency(f"{run.id} {node} {await asyncio.to_thread(dialog.digest)}", "")
    return Leg(await start(dialog.messages, once=once, earlier=Earlier(run, 0), **options), 1, client)


def _is_same_task(run: Run, dialog: Dialog, options: Options, clean: Cleaner) -> bool:
    """Says whether a request asks for the run's task still. What it leaves out stays as it was."""
    task = run.task
    before, now = (
        [m.content for m in ms if m.role == "system"] for ms in (task.conversation, dialog.messages)
    )
    return (
        not options.get("must_call")
        and (options.get("tools") != () or task.tools == ())
        and options["access"] == task.access
        and clean.schema(options.get("answer_schema")) in (None, task.answer_schema)
        and tuple(map(clean.tool, options.get("client_tools", ()))) in ((), task.client_tools)
        and clean.texts_in(now) in ([], before)
    )


def _has_room(run: Run, node: int) -> bool:
    """Says whether the run has half of its budget left, or else a new run has to take over.

    The client decides how long its loop is, so that must not run into the budget of one run.
    """
    depth, budget = 0, run.task.budget
    at = node if 0 < node <= len(run.nodes) else None
    while at is not None:
        depth, at = depth + 1, run.nodes[at - 1].parent
    return 2 * depth <= budget.depth and 2 * node <= budget.model_calls
