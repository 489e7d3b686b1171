"""Asks the person at an MCP client about waiting writes. The client's model has no part in the answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from mcp.server.mcpserver import Context
from mcp.shared.exceptions import MCPError
from mcp.types import ElicitRequest, ElicitRequestFormParams, ElicitResult, InputRequiredResult

from treecall.api.access import Client
from treecall.api.decisions import Decision
from treecall.api.openai.commands import code_for
from treecall.api.plan_text import PlanText, indented, undo_heading
from treecall.api.row_numbers import UnclearRows, read_rows
from treecall.errors import Forbidden
from treecall.runtime.log.report import Run
from treecall.runtime.log.waiting import Pending
from treecall.runtime.service import Runtime

_ASKS_BY_RESULT = "2026-07-28"
"""From this version on, a server sends no requests: the client calls again with the answer."""
_REASON_CHARS = 10_000


@dataclass(frozen=True, slots=True)
class PlanQuestion:
    run: Run
    pending: Pending
    rows: Sequence[int] = ()
    """The person has asked to see these rows."""
    problem: str = ""
    """This says what was wrong with their last answer."""

    @property
    def key(self) -> str:
        """Names the run and the writes, so that any replica can take the answer."""
        return f"{self.run.id} {code_for(self.run, self.pending.batch)}"

    @property
    def message(self) -> str:
        plan, count = PlanText(self.pending), len(self.pending.batch)
        lines = [
            self.problem,
            undo_heading(self.run),
            f"Send these {count:,} writes?" if count > 1 else "Send this write?",
        ]
        lines += (f"{heading}:\n{indented(text)}" for heading, text, _ in plan.parts(self.rows))
        if plan.is_long:
            lines.append('To see any rows in full before you decide, put their numbers under "Show rows".')
        return "\n\n".join(filter(None, lines))

    @property
    def form(self) -> dict[str, Any]:
        fields: dict[str, Any] = {"approve": {"type": "boolean", "title": "Approve", "default": False}}
        if self.pending.batch[1:]:
            fields["leave_out"] = {"type": "string", "title": "Leave out rows", "description": "Like 2, 5-7"}
        if PlanText(self.pending).is_long:
            fields["show"] = {"type": "string", "title": "Show rows", "description": "Decides nothing yet"}
        fields["reason"] = {"type": "string", "title": "If not, why"}
        return {"type": "object", "properties": fields, "required": ["approve"]}

    def as_result(self) -> InputRequiredResult:
        form = ElicitRequestFormParams(message=self.message, requested_schema=self.form)
        return InputRequiredResult(input_requests={self.key: ElicitRequest(params=form)})


def asks_by_result(context: Context) -> bool:
    return (context.protocol_version or "") >= _ASKS_BY_RESULT


def question_about(run: Run, context: Context, client: Client, runtime: Runtime) -> PlanQuestion | None:
    """Gives the question about a run's waiting writes, or None if the client cannot ask or approve."""
    if not run.pending or client.cannot_approve(run, [one.id for one in run.pending.batch], runtime.catalog):
        return None
    ways = context.client_capabilities.elicitation if context.client_capabilities else None
    has_forms = ways is not None and (ways.form is not None or ways.url is None)
    if has_forms and (asks_by_result(context) or context.session.can_send_request):
        return PlanQuestion(run, run.pending)
    return None


async def ask(question: PlanQuestion, context: Context) -> ElicitResult:
    try:
        answer: ElicitResult = await context.session.elicit_form(
            question.message, question.form, context.request_id
        )
    except MCPError:
        return ElicitResult(action="cancel")
    return answer


async def answer_in(
    context: Context, runtime: Runtime, client: Client
) -> tuple[Run, PlanQuestion | None, ElicitResult] | None:
    """Finds the answer that this call brings. Its question is None if those writes no longer wait."""
    for key, answer in (context.input_responses or {}).items():
        run = await runtime.get(key.partition(" ")[0], client.access)
        question = PlanQuestion(run, run.pending) if run.pending else None
        if not isinstance(answer, ElicitResult):
            answer = ElicitResult(action="cancel")
        return run, question if question and question.key == key else None, answer
    return None


async def act_on(
    answer: ElicitResult, asked: PlanQuestion, runtime: Runtime, client: Client
) -> PlanQuestion | None:
    """Carries the decision out, or returns the question that has to be put first."""
    run, batch, form = asked.run, asked.pending.batch, answer.content or {}
    decision = Decision.refusing(batch)
    if answer.action == "accept":
        try:
            if rows := _rows_in(form.get("show"), len(batch)):
                return PlanQuestion(run, asked.pending, rows)
            if form.get("approve") is True:
                decision = Decision.approving(batch, _rows_in(form.get("leave_out"), len(batch)))
        except UnclearRows as error:
            return PlanQuestion(run, asked.pending, problem=f"Nothing was decided. {error}")
    if why := client.cannot_approve(run, [write.id for write in batch], runtime.catalog):
        raise Forbidden(why, code="approval_not_allowed")
    reason = str(form.get("reason") or "")[:_REASON_CHARS]
    await decision.give(runtime, run.id, reason=reason, access=client.access)
    return None


def _rows_in(field: object, count: int) -> list[int]:
    text = "" if field is None else str(field).strip()
    return read_rows(text, count) if text else []
