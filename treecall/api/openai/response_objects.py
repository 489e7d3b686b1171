"""Presents a run in the format of /v1/responses: as one object, or as a stream of events."""

import re
from collections.abc import AsyncIterator, Iterator, Mapping
from itertools import count
from typing import Any, Literal

from treecall.api.openai.legs import Leg
from treecall.api.openai.replies import Delta, Told
from treecall.api.streams import frame
from treecall.models.engines.engine import ToolCall
from treecall.parsing import wire
from treecall.runtime.log.report import Run

Json = dict[str, Any]
_Kind = Literal["progress", "text", "refusal"]

_DEFAULTS: Json = {
    **dict.fromkeys(("instructions", "previous_response_id", "temperature", "top_p", "max_output_tokens")),
    "model": "treecall",
    "metadata": {},
    "tools": [],
    "tool_choice": "auto",
    "text": {"format": {"type": "text"}},
    "background": False,
    "parallel_tool_calls": True,
}
_WORD = re.compile(r"\s*\S{1,16}|\s+")
_STATUS = {"unfinished": "in_progress", "failure": "failed", "cancelled": "cancelled"}
# Each kind of text has its part's type, the field that holds it, and the stem of its events' names.
_PARTS: dict[_Kind, tuple[str, str, str]] = {
    "progress": ("summary_text", "text", "reasoning_summary_text"),
    "text": ("output_text", "text", "output_text"),
    "refusal": ("refusal", "refusal", "refusal"),
}


def response_of(told: Told, leg: Leg, echo: Mapping[str, Any], output: list[Json] | None = None) -> Json:
    if output is None:
        output = [*map(_call, told.calls)]
        if told.kind in ("answer", "refusal"):
            output = [_item("text" if told.kind == "answer" else "refusal", told.text, leg, 0)]
    status = _STATUS.get(told.kind, "completed")
    tokens = told.tokens
    usage = {
        "input_tokens": tokens.prompt,
        "input_tokens_details": {"cached_tokens": tokens.cached, "cache_write_tokens": 0},
        "output_tokens": tokens.completion,
        "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": tokens.prompt + tokens.completion,
    }
    return {
        **_DEFAULTS,
        **{name: value for name, value in echo.items() if name in _DEFAULTS},
        "id": f"resp_{_name(leg)}",
        "object": "response",
        "created_at": int(told.run.entries[leg.start - 1].at),
        "status": "incomplete" if told.cut_off else status,
        "incomplete_details": {"reason": "max_output_tokens"} if told.cut_off else None,
        "error": {"code": "server_error", "message": told.text} if told.kind == "failure" else None,
        "output": output,
        "usage": None if told.kind == "unfinished" else usage,
        "treecall": told.about,
    }


async def events_of(
    updates: AsyncIterator[Delta | Told], run: Run, leg: Leg, echo: Mapping[str, Any], after: int = -1
) -> AsyncIterator[bytes]:
    """Yields the events of a response's stream whose sequence number is above `after`."""
    stream = _Stream(leg, after)
    begun = response_of(Told(run, "unfinished"), leg, echo) | {"status": "in_progress"}
    yield stream.event("created", response=begun) + stream.event("in_progress", response=begun)
    async for update in _in_words(updates):
        if isinstance(update, Delta):
            yield b"".join(stream.add(update.kind, update.text))
            continue
        yield b"".join(stream.finish(update))
        if update.kind == "unfinished":
            update = Told(update.run, "failure", update.text)
        response = response_of(update, leg, echo, stream.output)
        ending = response["status"] if response["status"] in ("completed", "failed") else "incomplete"
        yield stream.event(ending, response=response)


async def _in_words(updates: AsyncIterator[Delta | Told]) -> AsyncIterator[Delta | Told]:
    """Cuts text at the same places however it arrives, so that a replay numbers its events alike."""
    rest = ""
    async for update in updates:
        if isinstance(update, Delta) and update.kind == "text":
            *words, rest = _WORD.findall(rest + update.text) or [""]
            for word in words:
                yield Delta("text", word)
            continue
        if rest:
            yield Delta("text", rest)
        rest = ""
        yield update


class _Stream:
    """Opens an output item for each stretch of one kind of text, and closes it at the next."""

    def __init__(self, leg: Leg, after: int) -> None:
        self._after = after
        self.output: list[Json] = []
        self._leg = leg
        self._numbers = count()
        self._kind: _Kind | None = None
        self._text = ""

    def event(self, name: str, /, **fields: object) -> bytes:
        kind, number = f"response.{name}", next(self._numbers)
        if number <= self._after:
            return b""
        return frame(wire.dump({"type": kind, "sequence_number": number, **fields}), kind)

    def add(self, kind: _Kind, text: str) -> Iterator[bytes]:
        if kind != self._kind:
            yield from self._close()
            self._kind, self._text = kind, ""
            item = _item(kind, None, self._leg, len(self.output))
            yield self.event("output_item.added", output_index=len(self.output), item=item)
            yield self._part_event(kind, "added")
        self._text += text
        yield self.event(f"{_PARTS[kind][2]}.delta", **self._place(kind), delta=text, logprobs=[])

    def finish(self, told: Told) -> Iterator[bytes]:
        if told.kind == "refusal":
            yield from self.add("refusal", told.text)
        yield from self._close()
        for item in map(_call, told.calls):
            place = {"item_id": item["id"], "output_index": len(self.output)}
            begun = item | {"arguments": "", "status": "in_progress"}
            yield self.event("output_item.added", output_index=len(self.output), item=begun)
            yield self.event("function_call_arguments.delta", **place, delta=item["arguments"])
            yield self.event(
                "function_call_arguments.done", **place, name=item["name"], arguments=item["arguments"]
            )
            yield self._done(item)

    def _close(self) -> Iterator[bytes]:
        if kind := self._kind:
            _, field, stem = _PARTS[kind]
            yield self.event(f"{stem}.done", **self._place(kind), **{field: self._text}, logprobs=[])
            yield self._part_event(kind, "done")
            yield self._done(_item(kind, self._text, self._leg, len(self.output)))
            self._kind = None

    def _done(self, item: Json) -> bytes:
        self.output.append(item)
        return self.event("output_item.done", output_index=len(self.output) - 1, item=item)

    def _part_event(self, kind: _Kind, stage: str) -> bytes:
        name = "reasoning_summary_part" if kind == "progress" else "content_part"
        return self.event(f"{name}.{stage}", **self._place(kind), part=_part(kind, self._text))

    def _place(self, kind: _Kind) -> Json:
        at = len(self.output)
        index = "summary_index" if kind == "progress" else "content_index"
        return {"item_id": _item_id(kind, self._leg, at), "output_index": at, index: 0}


def _item(kind: _Kind, text: str | None, leg: Leg, at: int) -> Json:
    """Builds an output item. With no text, the item is one that has just been opened."""
    parts = [] if text is None else [_part(kind, text)]
    head = {"id": _item_id(kind, leg, at), "status": "in_progress" if text is None else "completed"}
    if kind == "progress":
        return {**head, "type": "reasoning", "summary": parts}
    return {**head, "type": "message", "role": "assistant", "content": parts}


def _part(kind: _Kind, text: str) -> Json:
    name, field, _ = _PARTS[kind]
    return {"type": name, field: text} | ({"annotations": [], "logprobs": []} if kind == "text" else {})


def _call(call: ToolCall) -> Json:
    fields = {"call_id": call.id, "name": call.name, "arguments": call.arguments, "status": "completed"}
    return {"type": "function_call", "id": call.id.replace("call_", "fc_"), **fields}


def _item_id(kind: _Kind, leg: Leg, at: int) -> str:
    return f"{'rs' if kind == 'progress' else 'msg'}_{_name(leg)}_{at}"


def _name(leg: Leg) -> str:
    return f"{leg.run.removeprefix('run_')}_{leg.start}"
