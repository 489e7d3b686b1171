"""Asks the person at an MCP client about waiting writes. The client's model has no part in the answer."""

from typing import Any

from mcp.server.mcpserver import Context
from mcp.shared.exceptions import MCPError
from mcp.types import ElicitRequest, ElicitRequestFormParams, ElicitResult, InputRequiredResult

from treecall.api.access import Client
from treecall.api.openai.commands import Command, code_for
from treecall.errors import Forbidden
from treecall.runtime.log.report import Run
from treecall.runtime.log.waiting import WaitingWrite
from treecall.runtime.service import Runtime

_ASKS_BY_RESULT = "2026-07-28"
"""From this version on, a server sends no requests: the client calls again with the answer."""
_REASON_CHARS = 10_000
_FORM: dict[str, Any] = {
    "type": "object",
    "properties": {
        "approve": {"type": "boolean", "title": "Approve", "default": False},
        "reason": {"type": "string", "title": "If not, why"},
    },
    "required": ["approve"],
}


def as_text(write: WaitingWrite) -> str:
    return f"{write.remarks}\n{write.text}".strip()


def asks_by_result(context: Context) -> bool:
    return (context.protocol_version or "") >= _ASKS_BY_RESULT


def may_ask(context: Context, run: Run, client: Client, runtime: Runtime) -> bool:
    if not run.pending or client.cannot_approve(run, [one.id for one in run.pending.batch], runtime.catalog):
        return False
    ways = context.client_capabilities.elicitation if context.client_capabilities else None
    has_forms = ways is not None and (ways.form is not None or ways.url is None)
    return has_forms and (asks_by_result(context) or context.session.can_send_request)


async def ask(context: Context, run: Run, runtime: Runtime) -> bool:
    """False if the person has left it open."""
    try:
        answer: ElicitResult = await context.session.elicit_form(_question(run), _FORM, context.request_id)
    except MCPError:
        return False
    if run.pending and answer.action != "cancel":
        await _decide(runtime, run, [one.id for one in run.pending.batch], answer)
    return answer.action != "cancel"


def question_as_result(run: Run) -> InputRequiredResult:
    """Its key names the run and the writes, so that any replica can take the answer."""
    key = f"{run.id} {code_for(run, run.pending.batch if run.pending else ())}"
    form = ElicitRequestFormParams(message=_question(run), requested_schema=_FORM)
    return InputRequiredResult(input_requests={key: ElicitRequest(params=form)})


def has_decided(context: Context) -> bool:
    answers = (context.input_responses or {}).values()
    return any(isinstance(one, ElicitResult) and one.action != "cancel" for one in answers)


async def take_answer(context: Context, runtime: Runtime, client: Client) -> str | None:
    """The run that it is for, if this call brings one."""
    for key, answer in (context.input_responses or {}).items():
        name, _, code = key.partition(" ")
        run = await runtime.get(name, client.access)
        writes = Command("approve", name, code, "").writes_in(run)
        if writes and isinstance(answer, ElicitResult) and answer.action != "cancel":
            if why := client.cannot_approve(run, writes, runtime.catalog):
                raise Forbidden(why, code="approval_not_allowed")
            await _decide(runtime, run, writes, answer)
        return run.id
    return None


async def _decide(runtime: Runtime, run: Run, writes: list[str], answer: ElicitResult) -> None:
    form = answer.content or {}
    approve = answer.action == "accept" and form.get("approve") is True
    await runtime.decide(
        run.id, *writes, approve=approve, reason=str(form.get("reason") or "")[:_REASON_CHARS]
    )


def _question(run: Run) -> str:
    batch = run.pending.batch if run.pending else []
    opening = f"Send these {len(batch)} writes?" if batch[1:] else "Send this write?"
    return "\n\n".join([opening, *map(as_text, batch)])
