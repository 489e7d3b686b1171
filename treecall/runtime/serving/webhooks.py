"""Tells the operator's webhooks what has come of ticks, at least once, signed as Standard Webhooks are."""

import asyncio
import base64
import hmac
import html
import json
import time
from collections import Counter
from contextlib import suppress
from functools import partial
from typing import Any

import httpx

from treecall.config.service import Webhook
from treecall.errors import NotFound
from treecall.runtime.log.report import Run
from treecall.runtime.saved import ticks
from treecall.runtime.saved.records import SavedTask
from treecall.runtime.saved.ticks import Tick
from treecall.runtime.saved.views import TickReport
from treecall.runtime.service import Runtime
from treecall.tools.http.transport import tls_context

RETRY_SECONDS = (5, 60, 300, 1800, 7200, 21_600)
_SECONDS = 15
_TEXT_CHARS = 3000
_ANSWER_CHARS = 100_000
_RESULT_CHARS = 500_000


async def deliver(runtime: Runtime) -> None:
    """Sends the messages that are due. One whose process dies on the way is sent again."""
    if due := await runtime.store.transact(partial(ticks.take_deliveries, lease_seconds=4 * _SECONDS)):
        async with httpx.AsyncClient(timeout=_SECONDS, verify=tls_context()) as client:
            await asyncio.gather(*(_deliver(tick, runtime, client) for tick in due))


async def _deliver(tick: Tick, runtime: Runtime, client: httpx.AsyncClient) -> None:
    task, run, retry_at = SavedTask.of(tick), None, None
    name = task.schedule.webhook if task.schedule else None
    if webhook := runtime.config.saved.webhook_for(name or "", task.author.key):
        with suppress(NotFound):
            run = await runtime.get(tick.run) if tick.run else None
        body = json.dumps(_message(tick, task, run, runtime.config.server.public_url)).encode()
        problem = await _post(client, webhook, f"{task.id}_{tick.due:.0f}_{tick.outcome}_{tick.seq}", body)
        if problem and tick.tries < len(RETRY_SECONDS):
            retry_at = time.time() + RETRY_SECONDS[tick.tries]
    else:
        problem = "the webhook is no longer there"
    delivery = f"{'retrying' if retry_at else 'failed'}: {problem}" if problem else "delivered"
    await runtime.store.transact(lambda db: ticks.note_delivery(db, tick, delivery, retry_at))


async def _post(client: httpx.AsyncClient, webhook: Webhook, message_id: str, body: bytes) -> str:
    """Posts a message, and gives the problem if there was one.

    That never quotes the URL, which may be secret.
    """
    sent = str(int(time.time()))
    headers = {"content-type": "application/json", "webhook-id": message_id, "webhook-timestamp": sent}
    if webhook.signing_key:
        signature = hmac.digest(webhook.signing_key, f"{message_id}.{sent}.".encode() + body, "sha256")
        headers["webhook-signature"] = f"v1,{base64.b64encode(signature).decode()}"
    try:
        async with (
            asyncio.timeout(_SECONDS),
            client.stream("POST", webhook.url.get_secret_value(), content=body, headers=headers) as reply,
        ):
            return "" if reply.is_success else f"HTTP {reply.status_code}"
    except (httpx.HTTPError, httpx.InvalidURL, TimeoutError) as error:
        return type(error).__name__


def _message(tick: Tick, task: SavedTask, run: Run | None, public_url: str | None) -> dict[str, Any]:
    data = TickReport.of(tick, task).model_dump(mode="json", exclude={"delivery"})
    data |= {"saved": task.name, "owner": task.author_name}
    said = tick.note
    if run:
        waiting = len(run.pending.batch) if run.pending else 0
        said = "\n\n".join(filter(None, [run.error or run.answer, run.warning]))
        said = f"{waiting:,} write(s) wait for approval." if waiting else said
        result = run.model_dump(mode="json", include={"result"})["result"]
        data |= {
            "url": f"{public_url}/#/runs/{run.id}" if public_url else None,
            "answer": _cut(run.answer, _ANSWER_CHARS) if run.answer else None,
            "error": run.error,
            "result": result if len(json.dumps(result)) <= _RESULT_CHARS else None,
            "effects": dict(Counter(one.effect for one in run.effects)),
            "waiting_writes": waiting,
        }
    # Chat services read angle brackets as mentions and links.
    lines = [
        f"{task.name}: {tick.outcome}",
        html.escape(_cut(said, _TEXT_CHARS), quote=False),
        data.get("url"),
    ]
    return {
        "type": f"schedule.{ticks.occasion_of(tick.outcome)}",
        "timestamp": data["due"],
        "text": "\n".join(filter(None, lines)),
        "data": data,
    }


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]}\n[This is cut short. The run has the rest.]"
