"""Finds the run that a chat goes on from, and carries out the commands that are given in it."""

from contextlib import suppress

from treecall.api.access import Client
from treecall.api.openai.commands import Command, runs_named_in
from treecall.api.openai.legs import Leg, latest_start
from treecall.api.openai.requests import Dialog
from treecall.errors import Conflict, NotFound
from treecall.runtime.access import Access
from treecall.runtime.follow_ups import Earlier
from treecall.runtime.log.report import Run
from treecall.runtime.service import Runtime
from treecall.runtime.task_limits import latest_within_limit, sized
from treecall.runtime.task_redaction import Cleaner

_CANDIDATES = 20
_TURNS_BACK = 3
_TURNS_TO_A_CODE = 20
_RECOGNISED_BY = 200


async def obey(command: Command, runtime: Runtime, client: Client, *, is_resent: bool = False) -> Leg:
    """A command that a client has sent again by itself finds its own work done, which needs no notice."""
    found, _ = await runtime.page(limit=_CANDIDATES, access=client.access, id_starts=command.run)
    if not found:
        raise NotFound(
            "You have no run with this code. Copy it from the reply that asked.", code="run_not_found"
        )
    run, notice = next(filter(command.writes_in, found), found[0]), ""
    if command.verb == "continue":
        await runtime.wake()
    elif not (writes := command.writes_in(run)):
        if not is_resent:
            notice = "Nothing was decided: that code does not name what waits now."
    elif command.verb == "approve" and (why := client.cannot_approve(run, writes, runtime.catalog)):
        notice = f"Nothing was approved. {why}"
    else:
        try:
            approve = command.verb == "approve"
            await runtime.decide(
                run.id, *writes, approve=approve, reason=command.reason, access=client.access
            )
        except Conflict:
            notice = "This had just been decided."
    return Leg(run.id, latest_start(await runtime.get(run.id)), client, notice)


async def earlier_in(dialog: Dialog, runtime: Runtime, access: Access) -> Earlier | None:
    """The same caller's run that gave one of the last replies in a history."""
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
    """It goes on by itself after a sign-in, or an approval from elsewhere."""
    return Earlier(await runtime.wait(run.id) if run.status == "running" else run, back)


def _gave(run: Run, said: list[str], replies: list[str]) -> bool:
    """A front end may drop old messages, and add to a reply or cut it short."""
    if any(ours != theirs for ours, theirs in zip(run.task.own_words[::-1], said[::-1], strict=False)):
        return False
    answer = (run.answer or "").strip()[:_RECOGNISED_BY]
    return any(
        answer and (answer in reply or answer.startswith(reply.strip())) for reply in replies if reply.strip()
    )
