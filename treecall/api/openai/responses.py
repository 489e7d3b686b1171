"""Serves /v1/responses. A response is one leg of a run, so it needs no storage of its own."""

import json
import re
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Discriminator, Field, Tag

from treecall.api.access import Client, TheClient
from treecall.api.errors import error_response
from treecall.api.inputs import Once, TheRuntime
from treecall.api.openai.client_tools import set_going
from treecall.api.openai.legs import Leg, starts
from treecall.api.openai.replies import Cut, Told, narrate, tell
from treecall.api.openai.requests import (
    MAX_CLIENT_TOOLS,
    MAX_MESSAGES,
    Asking,
    Dialog,
    Exchange,
    Function,
)
from treecall.api.openai.response_items import Item, dereferenced, input_items
from treecall.api.openai.response_objects import events_of, response_of
from treecall.api.streams import EventStream, attend
from treecall.errors import Conflict, NotFound, RequestError
from treecall.runtime.follow_ups import Earlier, last_words
from treecall.runtime.log.events import ClientReplied
from treecall.runtime.log.report import Run
from treecall.runtime.service import Runtime
from treecall.runtime.task_limits import sized
from treecall.runtime.task_redaction import Cleaner

router = APIRouter(prefix="/v1/responses")

_ID = re.compile(r"resp_([0-9a-f]{24})_([1-9]\d{0,8})")
_ECHOED = {
    *("model", "instructions", "previous_response_id", "metadata", "text", "tools", "tool_choice"),
    *("temperature", "top_p", "max_output_tokens", "background"),
}


class FunctionTool(Function):
    type: Literal["function"] = "function"
    strict: bool | None = None


class TextOptions(BaseModel):
    format: dict[str, Any] = {"type": "text"}


class ResponseRequest(Asking):
    # With the discriminator, a faulty item is named, and not the list for being no string.
    input: Annotated[
        Annotated[str, Tag("text")]
        | Annotated[list[Item], Field(max_length=MAX_MESSAGES, fail_fast=True), Tag("items")],
        Discriminator(lambda value: "text" if isinstance(value, str) else "items"),
    ]
    instructions: str | None = None
    previous_response_id: str | None = None
    tools: list[FunctionTool] | None = Field(None, max_length=MAX_CLIENT_TOOLS)
    text: TextOptions | None = None
    max_output_tokens: int | None = Field(None, ge=1, le=2**31)
    metadata: dict[str, str] | None = None
    background: bool | None = None
    conversation: Any = None

    def add_to(self, dialog: Dialog) -> None:
        items = [Item(content=self.input)] if isinstance(self.input, str) else self.input
        last = max(
            (at for at, one in enumerate(items) if (one.type, one.role) == ("message", "user")), default=0
        )
        for at, item in enumerate(items):
            if item.type == "message":
                dialog.say(item.role, dialog.text_of(item.content, "input", is_past=at < last))
            elif item.type == "function_call":
                dialog.call(item.call_id, item.name, item.arguments)
            elif item.type == "function_call_output":
                dialog.result(item.call_id, dialog.text_of(item.output, "input", is_past=at < last))


@router.post("")
async def create_response(
    body: ResponseRequest, runtime: TheRuntime, client: TheClient, once: Once, request: Request
) -> Response:
    if body.conversation is not None:
        raise RequestError("There are no conversations; use previous_response_id.", param="conversation")
    options = body.options(body.tools or (), body.text.format if body.text else None, client.access)
    options["background"] = bool(body.background)
    if body.background:  # Its stream can be taken up again, so all of it has to come from the log.
        options["streams"] = False
    options["echo"] = echo = body.model_dump(include=_ECHOED, exclude_none=True)
    dialog = Dialog(Cleaner(runtime.catalog, client.access))
    if body.instructions:
        dialog.say("system", body.instructions)
    before = await _recall(runtime, name, client, dialog) if (name := body.previous_response_id) else None
    turns = len(dialog.turns)
    if not isinstance(body.input, str):
        body.input = await dereferenced(body.input, runtime, client)
    await sized(len(await request.body()), body.add_to, dialog)
    earlier = None
    if before and not (dialog.command or dialog.last_results):
        run = await runtime.to_continue(before.id, client.access, "previous_response_id")
        earlier = Earlier(run, len(dialog.turns) - turns)
    leg = await set_going(runtime, dialog, options, client, once, earlier)
    cut = Cut(tokens=body.max_output_tokens)
    if body.stream:
        events = events_of(narrate(runtime, leg, cut), await runtime.get(leg.run), leg, echo)
        return EventStream(events, on_close=lambda: runtime.abandon(leg.run))
    run = await (
        runtime.get(leg.run, client.access) if body.background else attend(request, runtime, leg.run)
    )
    told = await tell(runtime, run, leg, cut)
    if told.error and not body.background:
        return error_response(*told.error)
    return JSONResponse(response_of(told, leg, echo))


@router.get("/{response}", response_model=dict[str, Any])
async def get_response(
    response: str,
    runtime: TheRuntime,
    client: TheClient,
    stream: bool = False,
    starting_after: Annotated[int, Query(ge=-1, lt=2**31)] = -1,
) -> Response:
    told, leg = await _find(runtime, response, client)
    echo = told.run.task.echo
    if stream:
        updates = narrate(runtime, leg, Cut(tokens=echo.get("max_output_tokens")))
        return EventStream(events_of(updates, told.run, leg, echo, starting_after))
    return JSONResponse(response_of(told, leg, echo))


@router.get("/{response}/input_items")
async def list_input_items(
    response: str,
    runtime: TheRuntime,
    client: TheClient,
    after: str | None = None,
    limit: Annotated[int, Query(ge=1, le=100)] = 20,
    order: Literal["asc", "desc"] = "desc",
) -> dict[str, Any]:
    told, leg = await _find(runtime, response, client)
    items = input_items(told.run, leg.start)[:: 1 if order == "asc" else -1]
    ids = [item["id"] for item in items]
    if after is not None and after not in ids:
        raise RequestError("`after` has to be the id of one of this response's input items.", param="after")
    rest = items if after is None else items[ids.index(after) + 1 :]
    page = rest[:limit]
    first, last = (page[0]["id"], page[-1]["id"]) if page else (None, None)
    return {"object": "list", "data": page, "first_id": first, "last_id": last, "has_more": len(rest) > limit}


@router.post("/{response}/cancel", response_model=dict[str, Any])
async def cancel_response(response: str, runtime: TheRuntime, client: TheClient) -> Response:
    await runtime.cancel((await _find(runtime, response, client))[1].run)
    return await get_response(response, runtime, client)


@router.delete("/{response}")
async def delete_response(response: str, runtime: TheRuntime, client: TheClient) -> dict[str, Any]:
    await runtime.delete((await _find(runtime, response, client))[1].run, client.access)
    return {"id": response, "object": "response", "deleted": True}


async def _find(
    runtime: Runtime, response: str, client: Client, param: str | None = None
) -> tuple[Told, Leg]:
    missing = NotFound(f"There is no response {response[:80]!r}.", param=param, code="response_not_found")
    if (named := _ID.fullmatch(response)) is None:
        raise missing
    leg = Leg(f"run_{named[1]}", int(named[2]), client)
    try:
        run = await runtime.get(leg.run, client.access)
    except NotFound:
        raise missing from None
    if leg.start not in starts(run):
        raise missing
    return await tell(runtime, run, leg, Cut(tokens=run.task.echo.get("max_output_tokens"))), leg


async def _recall(runtime: Runtime, response: str, client: Client, dialog: Dialog) -> Run:
    """Puts an earlier response's conversation into a dialog, but as with OpenAI not its instructions."""
    told, leg = await _find(runtime, response, client, "previous_response_id")
    if told.kind == "unfinished":
        if told.run.task.background or len(starts(told.run)) == 1:
            raise Conflict("That response has not ended; wait for it.", param="previous_response_id")
        # It was set going again from elsewhere, as by a sign-in.
        told = await tell(runtime, await runtime.wait(leg.run, client.access), leg, Cut())
    run = told.run
    dialog.messages += run.task.conversation[bool(run.task.echo.get("instructions")) :]
    dialog.turns += map(Exchange, run.task.own_words)
    for entry in run.entries[: leg.start]:
        if isinstance(reply := entry.event, ClientReplied):
            for index, text in reply.results.items():
                made = run.nodes[reply.node - 1].calls[index]
                dialog.call("earlier", made.name, json.dumps(made.arguments, ensure_ascii=False))
                dialog.result("earlier", text)
    dialog.last_results.clear()
    for call in told.calls:
        dialog.call(call.id, call.name, call.arguments)
    dialog.say(
        "assistant", "" if told.error else last_words(run) if run.pending or run.sign_in else told.text
    )
    return run
