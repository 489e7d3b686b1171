"""Reads the items of /v1/responses from the log of the run that their ids name, so none is stored."""

import json
import re
from collections.abc import Sequence
from typing import Any, Literal, Self

from pydantic import BaseModel, model_validator

from treecall.api.access import Client
from treecall.api.openai.client_tools import call_id
from treecall.api.openai.content import Content
from treecall.api.openai.legs import Leg, starts
from treecall.api.openai.replies import Cut, tell
from treecall.errors import NotFound, RequestError
from treecall.runtime.log.events import ClientCalled, ClientReplied
from treecall.runtime.log.report import Run
from treecall.runtime.service import Runtime
from treecall.runtime.task_limits import check_length

MAX_REFERENCES = 1000
_MOST_REFERENCED_CHARS = 16_000_000

_ID = re.compile(r"(msg|fc|fco|rs)_([0-9a-f]{24})_(\d{1,9})_(in)?\d{1,9}")


class Item(BaseModel):
    type: Literal["message", "function_call", "function_call_output", "reasoning", "item_reference"] = (
        "message"
    )
    id: str | None = None
    role: Literal["system", "developer", "user", "assistant"] = "user"
    content: Content = None
    call_id: str = ""
    name: str = ""
    arguments: str = ""
    output: Content = None

    @model_validator(mode="before")
    @classmethod
    def _typed(cls, value: Any) -> Any:
        """Gives an item that has only an id the type `item_reference`, which a client may leave out."""
        if isinstance(value, dict) and value.get("type") is None and value.keys() - {"type"} == {"id"}:
            return value | {"type": "item_reference"}
        return value

    @model_validator(mode="after")
    def _named(self) -> Self:
        if self.type == "item_reference" and not self.id:
            raise ValueError("an item_reference needs the `id` of an item")
        return self


def input_items(run: Run, start: int) -> list[dict[str, Any]]:
    """Gives the items that the leg which begins at this event was given, oldest first."""
    items = []
    for at, message in enumerate(run.task.conversation[bool(run.task.echo.get("instructions")) :]):
        part: dict[str, Any] = {"type": "input_text", "text": message.content}
        if message.role == "assistant":
            part |= {"type": "output_text", "annotations": []}
        name = f"msg_{run.id.removeprefix('run_')}_1_in{at}"
        items.append({"id": name, "type": "message", "role": message.role, "content": [part]})
    return [item | {"status": "completed"} for item in (*items, *_client_items(run, start))]


async def dereferenced(items: Sequence[Item], runtime: Runtime, client: Client) -> list[Item]:
    """Replaces each `item_reference` with the item that it names, which has to be the client's own."""
    if sum(item.type == "item_reference" for item in items) > MAX_REFERENCES:
        message = f"There are over {MAX_REFERENCES:,} item references; send fewer, or the items themselves."
        raise RequestError(message, param="input")
    runs: dict[str, Run] = {}
    legs: set[Leg] = set()
    inputs: dict[str, dict[str, Any]] = {}
    found, chars = [], 0
    for item in items:
        if item.type != "item_reference":
            found.append(item)
            continue
        name = item.id or ""
        if (named := _ID.fullmatch(name)) is None:
            raise _missing(name)
        leg = Leg(f"run_{named[2]}", int(named[3]), client)
        try:
            if (run := runs.get(leg.run)) is None:
                run = runs[leg.run] = await runtime.get(leg.run, client.access)
                inputs[leg.run] = {}
        except NotFound:
            raise _missing(name) from None
        if named[1] in ("fc", "fco") or named[4]:
            if not inputs[leg.run]:
                inputs[leg.run] = {one["id"]: one for one in input_items(run, len(run.entries))}
            if (given := inputs[leg.run].get(name)) is None:
                raise _missing(name)
            chars += len(str(given))
            check_length(chars, "What the item references stand for", "input", _MOST_REFERENCED_CHARS)
            found.append(Item.model_validate(given))
        elif leg.start not in starts(run):
            raise _missing(name)
        elif named[1] == "msg" and leg not in legs:  # A stream may have told one answer in several items.
            legs.add(leg)
            told = await tell(runtime, run, leg, Cut(tokens=run.task.echo.get("max_output_tokens")))
            found.append(Item(role="assistant", content="" if told.error else told.text))
    return found


def _client_items(run: Run, end: int) -> list[dict[str, Any]]:
    items = []
    for event in (entry.event for entry in run.entries[:end]):
        if isinstance(event, ClientCalled):
            for index, call in event.calls.items():
                fields = {"name": call.name, "arguments": json.dumps(call.arguments, ensure_ascii=False)}
                items.append(_of_call("fc", call_id(run.id, event.node, index), "function_call") | fields)
        elif isinstance(event, ClientReplied):
            for index, text in event.results.items():
                head = _of_call("fco", call_id(run.id, event.node, index), "function_call_output")
                items.append(head | {"output": text})
    return items


def _of_call(prefix: str, call: str, kind: str) -> dict[str, Any]:
    return {"id": call.replace("call", prefix, 1), "type": kind, "call_id": call}


def _missing(name: str) -> NotFound:
    return NotFound(
        f"There is no item {name[:80]!r}; its run may have expired. Send the item itself, "
        "as clients do with `store: false`.",
        param="input",
        code="item_not_found",
    )
