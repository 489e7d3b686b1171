"""Works out what an OpenAI client is told of a run, whichever of the two protocols it speaks."""

import asyncio
import json
import math
from bisect import bisect_right
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from treecall.api.openai.client_tools import call_id
from treecall.api.openai.commands import how_to_approve, how_to_sign_in
from treecall.api.openai.legs import Leg
from treecall.models.engines.engine import Tokens, ToolCall
from treecall.runtime.log.events import Asked, ClientCalled, Consulted, Entry, NodeAdded, Proposed
from treecall.runtime.log.report import Run
from treecall.runtime.service import Runtime


@dataclass(frozen=True, slots=True)
class Cut:
    """Says where the client wants the answer to end. Calls are never cut: half a write must not go out."""

    stop: Sequence[str] = ()
    tokens: int | None = None


@dataclass(frozen=True, slots=True)
class Told:
    run: Run
    kind: Literal["answer", "refusal", "calls", "failure", "cancelled", "unfinished"]
    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    tokens: Tokens = field(default_factory=Tokens)
    cut_off: bool = False

    @property
    def error(self) -> tuple[int, str, None, str] | None:
        """Gives an error's status, message, param and code, if there is nothing else to tell."""
        if self.kind == "cancelled":
            return 409, self.text, None, "run_cancelled"
        return (502, self.text, None, "run_failed") if self.kind in ("failure", "unfinished") else None

    @property
    def about(self) -> dict[str, Any]:
        facts = self.run.model_dump(
            include={"status", "stop_reason", "pending", "sign_in", "effects", "files", "continues", "undoes"}
        )
        return {"run_id": self.run.id, **facts}


@dataclass(frozen=True, slots=True)
class Delta:
    kind: Literal["progress", "text"]
    text: str


async def tell(runtime: Runtime, run: Run, leg: Leg, cut: Cut) -> Told:
    entries = run.entries[leg.start - 1 :]
    end = next((at for at, entry in enumerate(entries, 1) if isinstance(entry.event, ClientCalled)), None)
    counts = [
        entry.event.tokens for entry in entries[:end] if isinstance(entry.event, Proposed | Asked | Consulted)
    ]
    tokens = Tokens(
        *(sum(getattr(one, kind) for one in counts) for kind in ("prompt", "cached", "completion"))
    )
    told = Told(run, "answer", tokens=tokens)
    if end and isinstance(asked := entries[end - 1].event, ClientCalled):
        calls = (
            ToolCall(
                call_id(run.id, asked.node, index), call.name, json.dumps(call.arguments, ensure_ascii=False)
            )
            for index, call in asked.calls.items()
        )
        return replace(told, kind="calls", calls=tuple(calls))
    if run.status == "running":
        return replace(told, kind="unfinished", text=f"Run {run.id} has not ended; fetch it from /v1/runs.")
    if run.status == "failed":
        return replace(told, kind="failure", text=run.with_writes(f"Run {run.id} failed: {run.error}"))
    if run.status == "cancelled" and run.answer:  # Its plan was withdrawn.
        return replace(told, text=_joined(leg.notice, run.answer))
    if run.status == "cancelled":
        text = f"Run {run.id} was cancelled before it had an answer."
        return replace(told, kind="cancelled", text=run.with_writes(text))
    if run.status != "completed":
        # Prose is no answer to a client that will parse it.
        kind: Literal["answer", "refusal"] = "answer" if run.task.answer_schema is None else "refusal"
        told = replace(told, kind=kind)
    if run.pending:
        may = not leg.client.cannot_approve(run, [one.id for one in run.pending.batch], runtime.catalog)
        rows = [row for row in leg.rows if row <= len(run.pending.batch)]  # Some may just have been decided.
        plan = how_to_approve(run, run.pending, may_approve=may, rows=rows)
        return replace(told, text=_joined(leg.notice, run.warning, plan))
    if wanted := run.sign_in:
        return replace(
            told, text=_joined(leg.notice, run.warning, how_to_sign_in(run, wanted.source, wanted.url))
        )
    text, cut_off = await _cut(run.answer or "", cut, runtime)
    cut_off |= any(
        isinstance(e.event, NodeAdded) and e.event.node == run.answer_node and e.event.turn.is_cut
        for e in entries
    )
    # The client's limits are for the model's words. They must not cut off what really happened.
    return replace(told, text=_joined(text, run.warning, leg.notice), cut_off=cut_off)


async def narrate(runtime: Runtime, leg: Leg, cut: Cut) -> AsyncIterator[Delta | Told]:
    """Yields progress and the answer as they come, and last of all the whole reply."""
    sent, unsure = "", max(map(len, cut.stop), default=1) - 1
    # A token is at least a byte, so the answer needs counting only once it has grown by the tokens to spare.
    fits = cut.tokens or math.inf
    async for update in runtime.follow(leg.run, leg.start - 1):
        if isinstance(update, str):
            text, size = _before_stop(update, cut), len(update.encode())
            if cut.tokens and 0 < fits < size:
                spare = cut.tokens - await asyncio.to_thread(await runtime.model.engine.token_counter(), text)
                fits = size + spare if spare >= 0 else 0
            if not fits:
                continue
            # The end of the text is held back, since it may be the start of a stop sequence.
            if (text := text[: max(len(text) - unsure, 0)]).startswith(sent) and text != sent:
                yield Delta("text", text[len(sent) :])
                sent = text
        elif isinstance(update.event, ClientCalled):
            break
        elif progress := progress_in(update):
            yield Delta("progress", progress)
    told = await tell(runtime, await runtime.get(leg.run, leg.client.access), leg, cut)
    if told.kind == "answer":
        # What was sent cannot be taken back, if a model went on to a call or its server broke off.
        rest = told.text[len(sent) :] if told.text.startswith(sent) else f"\n\n{told.text}"
        if rest := "" if sent.startswith(told.text) else rest:
            yield Delta("text", rest)
        sent += rest
    yield replace(told, text=sent) if told.kind in ("answer", "calls") else told


def progress_in(entry: Entry) -> str:
    """Describes the runtime's own calls as progress. As `tool_calls`, the client would make them again."""
    if isinstance(entry.event, NodeAdded) and (turn := entry.event.turn).calls:
        return f"{turn.thought}\n{turn}\n".lstrip()
    return ""


def _joined(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def _before_stop(text: str, cut: Cut) -> str:
    return text[: min((text.index(stop) for stop in cut.stop if stop in text), default=None)]


async def _cut(text: str, cut: Cut, runtime: Runtime) -> tuple[str, bool]:
    text = _before_stop(text, cut)
    if (most := cut.tokens) is None or len(text.encode()) <= most:
        return text, False
    count = await runtime.model.engine.token_counter()

    def end() -> int:
        if count(text) <= most:
            return len(text)
        return bisect_right(range(1, len(text)), most, key=lambda size: count(text[:size]))

    size = await asyncio.to_thread(end)
    return text[:size], size < len(text)
