"""The whole catalog behind a few MCP tools. Importing this imports the SDK, which takes a second."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib.metadata import version
from itertools import accumulate, takewhile
from typing import Annotated, Any

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import InputRequiredResult, ToolAnnotations
from pydantic import Field

from treecall.api.access import Client
from treecall.api.mcp.elicitation import (
    as_text,
    ask,
    asks_by_result,
    has_decided,
    may_ask,
    question_as_result,
    take_answer,
)
from treecall.api.openai.replies import progress_in
from treecall.errors import Forbidden, TreecallError
from treecall.models.engines.engine import Message
from treecall.runtime.access import Access
from treecall.runtime.calls.direct_replies import KeptReplies
from treecall.runtime.log.events import ResultTable
from treecall.runtime.log.report import Run
from treecall.runtime.service import Runtime
from treecall.runtime.task_limits import MAX_TEXT
from treecall.runtime.tasks import budget_for
from treecall.tools import slim_schema

_INSTRUCTIONS = (
    "These tools lead to many HTTP APIs. Find an operation with search_tools and use it with call_tool, "
    "query and change records with run_sql, or hand a whole task to run_task."
)
_READS = ToolAnnotations(read_only_hint=True)
_MAX_DESCRIPTION = 600
_MOST_ROW_CHARS = 40_000

Text = Annotated[str, Field(max_length=MAX_TEXT)]


def mcp_server(runtime: Runtime) -> MCPServer:
    server = MCPServer("treecall", instructions=_INSTRUCTIONS, version=version("treecall"), log_level=None)
    kept_replies = KeptReplies(runtime.observer, budget_for(None, runtime.config).observation_tokens)

    @server.tool(annotations=_READS, structured_output=False)
    async def search_tools(query: Text, context: Context, k: Annotated[int, Field(ge=1, le=100)] = 5) -> str:
        """Find the API operations that suit a task, best first, with their arguments."""
        hits = await runtime.retriever.search(query, k, _access(context).limit)
        found = [
            {
                "name": hit.tool.name,
                "description": hit.tool.description[:_MAX_DESCRIPTION],
                "is_write": hit.tool.is_write,
                "parameters": slim_schema(hit.tool),
            }
            for hit in hits
        ]
        return json.dumps(found, ensure_ascii=False)

    @server.tool(structured_output=False)
    async def call_tool(
        name: str,
        context: Context,
        arguments: dict[str, Any] | None = None,
        question: Annotated[Text, Field(description="What matters in the reply, should it be too long")] = "",
    ) -> str:
        """Call one operation. A write that needs a person's approval can be made only through run_task."""
        with _explained():
            result = await runtime.call(
                name, arguments or {}, question=question, access=_access(context), kept_replies=kept_replies
            )
        if not result.ok:
            raise ToolError(result.observation)
        return result.observation

    @server.tool(annotations=_READS, structured_output=False)
    async def read_reply(
        reply: Annotated[str, Field(description="The handle that a shortened result gives")],
        context: Context,
        path: Annotated[str | None, Field(description="The part to read, like data.items")] = None,
        where: Annotated[str | None, Field(description="Words to find, or a test like price>10")] = None,
        sort: Annotated[str | None, Field(description="A field; -field for largest first")] = None,
        fields: Annotated[str | None, Field(description="Fields to show, like id,name")] = None,
        offset: Annotated[int | None, Field(ge=0)] = None,
        limit: Annotated[int | None, Field(ge=0)] = None,
    ) -> str:
        """Read more of a reply that call_tool shortened."""
        given = {
            "path": path,
            "where": where,
            "sort": sort,
            "fields": fields,
            "offset": offset,
            "limit": limit,
        }
        with _explained():
            return await kept_replies.read(
                _access(context), reply, {k: v for k, v in given.items() if v is not None}
            )

    @server.tool(structured_output=False)
    async def run_task(
        task: Text,
        context: Context,
        continues: Annotated[str | None, Field(description="The run_id of a task to follow up")] = None,
    ) -> str | InputRequiredResult:
        """Have a whole task done with the APIs. It stops at a write that a person has to approve."""
        access = _access(context)
        if continues:
            return await _see_through(
                runtime, context, lambda: runtime.follow_up(continues, task, access=access)
            )
        return await _see_through(
            runtime, context, lambda: runtime.start([Message("user", task)], access=access)
        )

    @server.tool(structured_output=False)
    async def run_sql(sql: Text, context: Context) -> str | InputRequiredResult:
        """Run one SQLite statement on the APIs' records: SELECT, INSERT, UPDATE, DELETE or CALL.

        Begin with SHOW TABLES and DESCRIBE table. It stops at a write that a person has to approve.
        """
        start = partial(runtime.start, [Message("user", sql)], sql=sql, access=_access(context))
        return await _see_through(runtime, context, start)

    @server.tool(annotations=_READS, structured_output=False)
    async def get_run(run_id: str, context: Context) -> str:
        """See how a task stands, such as after a person has approved its write."""
        with _explained():
            return _told(await runtime.get(run_id, _access(context)), context)

    return server


def _client(context: Context) -> Client:
    """Over stdio there is no request, and whoever can start the process has the config anyway."""
    request = context.request_context.request
    client: Client = Client() if request is None else request.scope["treecall.client"]
    return client


def _access(context: Context) -> Access:
    return _client(context).access


async def _see_through(
    runtime: Runtime, context: Context, start: Callable[[], Awaitable[str]]
) -> str | InputRequiredResult:
    """Starts a run, unless the request brings a person's answer to one, and follows it as far as it goes."""
    client = _client(context)
    with _explained():
        if (run := await take_answer(context, runtime, client)) is None:
            await _attend(runtime, run := await start(), context)
        elif (undecided := await runtime.get(run, client.access)).pending and not has_decided(context):
            return _told(undecided, context)
        while may_ask(context, found := await runtime.wait(run, client.access), client, runtime):
            if asks_by_result(context):
                return question_as_result(found)
            if not await ask(context, found, runtime):
                break
        return _told(found, context)


async def _attend(runtime: Runtime, run: str, context: Context) -> None:
    try:
        async for entry in runtime.events(run):
            if step := progress_in(entry):
                await context.report_progress(entry.seq, message=step.strip())
    except asyncio.CancelledError:
        runtime.abandon(run)
        raise


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except TreecallError as error:
        asks = isinstance(error, Forbidden) and "writes: allow" in str(error)
        raise ToolError(f"{error} Or use run_task, which asks a person." if asks else str(error)) from error


def _told(run: Run, context: Context) -> str:
    if run.error:
        raise ToolError(run.with_writes(f"Run {run.id} failed: {run.error}"))
    told: dict[str, object] = {"run_id": run.id, "status": run.status, "answer": run.answer}
    if run.result and run.task.sql is not None:
        told |= _rows_told(run.result)
        del told["answer"]
    if run.caveat:
        told["caveat"] = run.caveat
    if run.effects:
        told["effects"] = list(map(str, run.effects))
    if run.pending:  # There is no tool to approve it: the model that asked for the write must not be the one.
        told["pending_write"] = as_text(run.pending)
        if later := run.pending.batch[1:]:
            told["more_pending_writes"] = [as_text(write) for write in later]
        request = context.request_context.request
        console = f"{request.base_url}#/runs/{run.id}" if request else "the console of `treecall serve`"
        told["next"] = f"Ask the user to approve it at {console}, and then use get_run."
    if run.sign_in:
        told["next"] = (
            f"Ask the user to sign in at {run.sign_in.url or run.sign_in.source}, and then use get_run."
        )
    return json.dumps(told, ensure_ascii=False)


def _rows_told(table: ResultTable) -> dict[str, object]:
    """The client is a model too, so it gets no more rows than a prompt has room for."""
    sizes = accumulate(len(json.dumps(row, ensure_ascii=False)) for row in table.rows)
    rows = table.rows[: sum(1 for _ in takewhile(lambda size: size <= _MOST_ROW_CHARS, sizes))]
    is_cut = len(rows) < len(table.rows)
    cut = f"These are {len(rows):,} of {len(table.rows):,} rows. Select less, or use LIMIT and OFFSET."
    result = {"columns": table.columns, "rows": rows, "complete": table.complete and not is_cut}
    return {"result": result | {"notes": [*table.notes, *([cut] if is_cut else [])]}}
