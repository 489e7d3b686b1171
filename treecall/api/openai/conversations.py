"""Finds the run that a chat goes on from, and carries out the commands that are given in it."""

from contextlib import suppress

from treecall.api.access import Client
from treecall.api.decisions import Decision
from treecall.api.openai.commands import Command, runs_named_in
from treecall.api.openai.legs import Leg, latest_start
from treecall.api.openai.requests import Dialog
from treecall.api.row_numbers import UnclearRows, read_rows
from treecall.api.saved_tasks import arguments_in, run_command_in
from treecall.api.undoing import latest_change
from treecall.errors import Conflict, NotFound
from treecall.runtime.access import Access
from treecall.runtime.follow_ups import Earlier
from treecall.runtime.log.report import Run
from treecall.runtime.log.waiting import Pending
from treecall.runtime.saved.library import Library
from treecall.runtime.service import Idempotency, Runtime
from treecall.runtime.task_limits import latest_within_limit, sized
from treecall.runtime.task_redaction import Cleaner
from treecall.runtime.tasks import Options

_CANDIDATES = 20
_TURNS_BACK = 3
_TURNS_TO_A_CODE = 20
_RECOGNISED_BY = 200


async def obey(command: Command, runtime: Runtime, client: Client, *, is_resent: bool = False) -> Leg:
    """Carries out a command, and gives the leg that follows it.

    A command that a client has sent again by itself finds its own work done, which needs no notice.
    """
    found, _ = await runtime.page(limit=_CANDIDATES, access=client.access, id_starts=command.run)
    if not found:
        raise NotFound(
            "You have no run with this code. Copy it from the reply that asked.", code="run_not_found"
        )
    run, notice = next(filter(command.writes_in, found), found[0]), ""
    rows: list[int] = []
    if command.verb == "continue":
        await runtime.wake()
    elif not (run.pending and command.writes_in(run)):
        if not is_resent:
            notice = "Nothing was decided: that code does not name what waits now."
    else:
        try:
            if command.verb == "show":
                rows = read_rows(command.rows or "", len(run.pending.batch))
            else:
                notice = await _decide(command, run, run.pending, runtime, client)
        except Conflict:
            notice = "This had just been decided."
        except UnclearRows as error:
            notice = f"Nothing was decided. {error}"
    return Leg(run.id, latest_start(await runtime.get(run.id)), client, notice, rows)


async def _decide(command: Command, run: Run, pending: Pending, runtime: Runtime, client: Client) -> str:
    """Makes a command's decision, or returns the notice for a person who may not approve."""
    decision = Decision(command.writes_in(run), approve=command.verb == "approve")
    if command.rows is not None:
        if not decision.approve or len(decision.ids) < len(pending.batch):
            raise UnclearRows("`except` goes with `approve` and the code of the whole plan.")
        decision = Decision.approving(pending.batch, read_rows(command.rows, len(pending.batch)))
    if decision.approve and (why := client.cannot_approve(run, decision.ids, runtime.catalog)):
        return f"Nothing was approved. {why}"
    await decision.give(runtime, run.id, reason=command.reason, access=client.access)
    return ""


async def start_undo(
    name: str, earlier: Earlier | None, runtime: Runtime, asked: Options, once: Idempotency | None
) -> str:
    """Undoes the run of this name, or else the latest of the conversation that changed something."""
    if not name:
        if earlier is None:
            message = "No run of this chat was found. To undo one, reply `undo` and its id."
            raise Conflict(message, code="nothing_to_undo")
        name = await latest_change(runtime.store, conversation=earlier.run.conversation)
    # The new run takes the undone one's messages over, and so its instructions.
    instructions = (await runtime.get(name, asked["access"])).task.echo.get("instructions")
    return await runtime.undo(
        name,
        once=once,
        access=asked["access"],
        background=asked.get("background", False),
        service_url=asked["service_url"],
        echo={**asked.get("echo", {}), "instructions": instructions},
    )


async def start_saved(
    typed: str,
    dialog: Dialog,
    earlier: Earlier | None,
    library: Library,
    asked: Options,
    once: Idempotency | None,
) -> str | None:
    """Starts the saved task that a message names. "Run backup" is an ordinary task if there is none."""
    if asked.get("answer_schema") is not None or (command := run_command_in(typed)) is None:
        return None
    try:
        task = await library.find(command[0])
    except NotFound:
        return None
    return await library.start(
        task,
        arguments_in(command[1]),
        conversation=dialog.messages,
        once=once,
        earlier=earlier,
        background=asked.get("background", False),
        service_url=asked["service_url"],
        said=asked["said"],
        echo=asked.get("echo", {}),
    )


async def earlier_in(dialog: Dialog, runtime: Runtime, access: Access) -> Earlier | None:
    """Finds the same caller's run that gave one of the last replies in a history."""
    asked = ((back, turn) for back, turn in enumerate(dialog.turns[::-1][:_TURNS_TO_A_CODE]) if back)
    for back, turn in asked:
        # A run that waited is known by its code, however a front end has changed the rest.
        for start in runs_named_in(" ".join(turn.replies)):
            for name in (await runtime.store.page(owner=access.owner or "", id_starts=start, limit=1))[0]:
                with suppress(NotFound):
                    waited = await runtime.get(name)
                    return await _by_words(dialog, runtime, access, back, waited) or await _settled(
                        waited, back, runtime
                    )
    return await _by_words(dialog, runtime, access, _TURNS_BACK + 1)


async def _by_words(
    dialog: Dialog, runtime: Runtime, access: Access, before: int, waited: Run | None = None
) -> Earlier | None:
    clean = Cleaner(runtime.catalog, access)
    for back in range(1, min(len(dialog.turns), _TURNS_BACK + 1, before)):
        said = latest_within_limit([turn.said for turn in dialog.turns[:-back][-_TURNS_BACK:]])
        if not (said and (replies := dialog.turns[-back - 1].replies)):
            continue
        said = await sized(sum(map(len, said)), clean.texts_in, said)
        ids, _ = await runtime.store.page(owner=access.owner or "", input=said[-1], limit=_CANDIDATES)
        for name in ids:
            with suppress(NotFound):
                run = await runtime.get(name)
                is_later = waited is None or run.conversation == waited.conversation
                if is_later and run.task.access.scope == access.scope and _gave(run, said, replies):
                    return await _settled(run, back, runtime)
    return None


async def _settled(run: Run, back: int, runtime: Runtime) -> Earlier:
    """Waits for an earlier run that is going on by itself, after a sign-in or an approval elsewhere."""
    return Earlier(await runtime.wait(run.id) if run.status == "running" else run, back)


def _gave(run: Run, said: list[str], replies: list[str]) -> bool:
    """Says whether a run was asked these messages and gave one of these replies.

    A front end may drop old messages, and add to a reply or cut it short.
    """
    if any(ours != theirs for ours, theirs in zip(run.task.own_words[::-1], said[::-1], strict=False)):
        return False
    answer = (run.answer or "").strip()[:_RECOGNISED_BY]
    return any(
        answer and (answer in reply or answer.startswith(reply.strip())) for reply in replies if reply.strip()
    )
