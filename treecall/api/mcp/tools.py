"""Puts the whole catalog behind a few MCP tools. Importing this imports the SDK, which takes a second."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib.metadata import version
from typing import Annotated, Any

from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import InputRequiredResult, ToolAnnotations
from pydantic import Field

from treecall.api.access import Client
from treecall.api.mcp.elicitation import act_on, answer_in, ask, asks_by_result, question_about
from treecall.api.mcp.reports import report_on
from treecall.api.openai.replies import progress_in
from treecall.api.saved_tasks import library_of
from treecall.errors import NobodyToAsk, TreecallError
from treecall.models.engines.engine import Message
from treecall.runtime.access import Access
from treecall.runtime.calls.direct_replies import KeptReplies
from treecall.runtime.saved.changes import as_change
from treecall.runtime.saved.views import Saved
from treecall.runtime.service import Runtime
from treecall.runtime.task_limits import MAX_TEXT
from treecall.runtime.tasks import budget_for
from treecall.tools import slim_schema

_INSTRUCTIONS = (
    "These tools lead to many HTTP APIs. Find an operation with search_tools and use it with call_tool, "
    "query and change records with run_sql, or hand a whole task to run_task. "
    "list_saved has the tasks that are ready to run again."
)
_READS = ToolAnnotations(read_only_hint=True)
_MAX_DESCRIPTION = 600
_PAGE = 50

Text = Annotated[str, Field(max_length=MAX_TEXT)]


def mcp_server(runtime: Runtime) -> MCPServer:
    server = MCPServer(
        "treecall",
        instructions=_INSTRUCTIONS,
        version=version("treecall"),
        log_level=None,
        middleware=[partial(_list_undo_for_writers, runtime)],
    )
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

    @server.tool(structured_output=False)
    async def undo(run_id: str, context: Context) -> str | InputRequiredResult:
        """Put back what a run of run_task or run_sql changed. A person has to approve the plan."""
        return await _see_through(runtime, context, partial(runtime.undo, run_id, access=_access(context)))

    @server.tool(annotations=_READS, structured_output=False)
    async def get_run(run_id: str, context: Context) -> str:
        """See how a task stands, such as after a person has approved its write."""
        with _explained():
            return report_on(await runtime.get(run_id, _access(context)), context)

    @server.tool(annotations=_READS, structured_output=False)
    async def list_saved(context: Context, offset: Annotated[int, Field(ge=0)] = 0) -> str:
        """List the saved tasks that run_saved can run, with their arguments, last run and next run."""
        with _explained():
            tasks, total = await library_of(runtime, _client(context.request_context)).page(_PAGE, offset)
        return json.dumps({"saved": list(map(_about, tasks)), "total": total}, ensure_ascii=False)

    @server.tool(structured_output=False)
    async def run_saved(
        name: str, context: Context, arguments: dict[str, Any] | None = None
    ) -> str | InputRequiredResult:
        """Run a saved task, which needs no model. It stops at a write that a person has to approve."""
        library = library_of(runtime, _client(context.request_context))

        async def start() -> str:
            return await library.start(await library.find(name), arguments or {})

        return await _see_through(runtime, context, start)

    @server.tool(structured_output=False)
    async def save_task(
        name: str,
        context: Context,
        run_id: Annotated[str | None, Field(description="A run of run_task or run_sql")] = None,
        sql: Annotated[Text | None, Field(description="Or a statement, with arguments as :name")] = None,
        description: str = "",
        dates: Annotated[dict[str, str] | None, Field(description="Only if an error asks for it")] = None,
    ) -> str:
        """Save a run or a statement under a new name, when the user asks for that. It stays private."""
        fields = {"name": name, "run": run_id, "sql": sql, "description": description, "dates": dates}
        with _explained():
            saved = await library_of(runtime, _client(context.request_context)).save(as_change(fields))
        return json.dumps(_about(saved) | {"notes": saved.notes}, ensure_ascii=False)

    return server


def _about(task: Saved) -> dict[str, Any]:
    shown = {"name", "description", "question", "arguments", "writes", "last_run", "next_run", "stopped"}
    fields = task.model_dump(
        mode="json", include=shown if task.is_own else shown | {"id"}, exclude_defaults=True
    )
    return {name: value for name, value in fields.items() if value not in (None, "")}


async def _list_undo_for_writers(
    runtime: Runtime, context: ServerRequestContext[Any, Any], call_next: CallNext
) -> HandlerResult:
    """Takes `undo` off the list for a caller who can make no write."""
    result = await call_next(context)
    if context.method != "tools/list" or not isinstance(result, dict):
        return result
    access, catalog = _client(context).access, runtime.catalog
    writes = (tool for tool in catalog.tools.values() if tool.is_write and access.allows(tool))
    if any(catalog.policy(tool.name, access.write_rules) != "deny" for tool in writes):
        return result
    return result | {"tools": [tool for tool in result["tools"] if tool["name"] != "undo"]}


def _client(context: ServerRequestContext[Any, Any]) -> Client:
    """Gives the client behind a call, which over stdio has every right.

    Whoever can start the process has the config anyway.
    """
    client: Client = Client() if context.request is None else context.request.scope["treecall.client"]
    return client


def _access(context: Context) -> Access:
    return _client(context.request_context).access


async def _see_through(
    runtime: Runtime, context: Context, start: Callable[[], Awaitable[str]]
) -> str | InputRequiredResult:
    """Starts a run, unless the request brings a person's answer to one, and follows it as far as it goes."""
    client, again = _client(context.request_context), None
    with _explained():
        if brought := await answer_in(context, runtime, client):
            run, asked, answer = brought
            if run.pending and answer.action == "cancel":
                return report_on(run, context)
            if asked:
                again = await act_on(answer, asked, runtime, client)
            run_id = run.id
        else:
            await _attend(runtime, run_id := await start(), context)
        while True:
            run = await runtime.wait(run_id, client.access)
            if not (question := again or question_about(run, context, client, runtime)):
                return report_on(run, context)
            if asks_by_result(context):
                return question.as_result()
            if (answer := await ask(question, context)).action == "cancel":
                return report_on(run, context)
            again = await act_on(answer, question, runtime, client)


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
    except NobodyToAsk as error:
        raise ToolError(f"{error} Or use run_task, which asks a person.") from error
    except TreecallError as error:
        raise ToolError(str(error)) from error
