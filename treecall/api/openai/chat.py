"""Serves /v1/chat/completions, which presents a run as one reply of an OpenAI model."""

import time
from collections.abc import AsyncIterator
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse

from treecall.api.access import TheClient
from treecall.api.errors import error_body, error_response
from treecall.api.inputs import Once, TheRuntime
from treecall.api.openai.chat_request import ChatRequest
from treecall.api.openai.client_tools import set_going
from treecall.api.openai.replies import Delta, Told, narrate, tell
from treecall.api.streams import EventStream, attend, frame
from treecall.parsing import wire
from treecall.runtime.task_limits import sized
from treecall.runtime.task_redaction import Cleaner

router = APIRouter(prefix="/v1")


@router.post("/chat/completions")
async def complete_chat(
    body: ChatRequest, runtime: TheRuntime, client: TheClient, once: Once, request: Request
) -> Response:
    dialog = await sized(len(await request.body()), body.dialog, Cleaner(runtime.catalog, client.access))
    leg = await set_going(runtime, dialog, body.run_options(client.access), client, once)
    name = leg.run if leg.start == 1 else f"{leg.run}-{leg.start}"
    head = {"id": f"chatcmpl-{name}", "created": int(time.time()), "model": body.model}
    if body.stream:
        usage = bool(body.stream_options and body.stream_options.include_usage)
        chunks = _chunks(narrate(runtime, leg, body.cut()), head, usage)
        return EventStream(chunks, on_close=lambda: runtime.abandon(leg.run))
    told = await tell(runtime, await attend(request, runtime, leg.run), leg, body.cut())
    if told.error:
        return error_response(*told.error)
    message = {"role": "assistant", "content": told.text if told.kind == "answer" else None, "refusal": None}
    choice = {
        "index": 0,
        "message": message | _beside_content(told),
        "finish_reason": _finish(told),
        "logprobs": None,
    }
    return JSONResponse(
        {
            **head,
            "object": "chat.completion",
            "choices": [choice],
            "usage": _usage(told),
            "treecall": told.about,
        }
    )


async def _chunks(
    updates: AsyncIterator[Delta | Told], head: dict[str, Any], usage: bool
) -> AsyncIterator[bytes]:
    def chunk(**fields: object) -> bytes:
        return frame(wire.dump({**head, "object": "chat.completion.chunk", **fields}))

    def choices(finish_reason: str | None = None, **delta: object) -> list[dict[str, Any]]:
        return [{"index": 0, "delta": delta, "finish_reason": finish_reason, "logprobs": None}]

    yield chunk(choices=choices(role="assistant", content=""))
    async for update in updates:
        if isinstance(update, Delta):
            fields = ["content"] if update.kind == "text" else ["reasoning", "reasoning_content"]
            yield chunk(choices=choices(None, **dict.fromkeys(fields, update.text)))
        elif update.error:
            yield frame(wire.dump(error_body(*update.error)))
        else:
            if rest := _beside_content(update, indexed=True):
                yield chunk(choices=choices(None, **rest))
            yield chunk(choices=choices(_finish(update)), treecall=update.about)
            if usage:
                yield chunk(choices=[], usage=_usage(update))
    yield frame(b"[DONE]")


def _beside_content(told: Told, *, indexed: bool = False) -> dict[str, Any]:
    calls = [
        {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
        | ({"index": index} if indexed else {})
        for index, call in enumerate(told.calls)
    ]
    return {"tool_calls": calls} if calls else {"refusal": told.text} if told.kind == "refusal" else {}


def _finish(told: Told) -> str:
    return "tool_calls" if told.calls else "length" if told.cut_off else "stop"


def _usage(told: Told) -> dict[str, Any]:
    tokens = told.tokens
    return {
        "prompt_tokens": tokens.prompt,
        "completion_tokens": tokens.completion,
        "total_tokens": tokens.prompt + tokens.completion,
        "prompt_tokens_details": {"cached_tokens": tokens.cached},
    }
