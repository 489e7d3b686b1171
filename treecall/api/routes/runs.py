"""Serves /v1/runs, where a client starts a task, follows it, approves its writes, cancels or undoes it."""

import asyncio
from collections.abc import AsyncIterator
from typing import Annotated, Any, Self

from fastapi import APIRouter, Depends, Header, Query, Request, Response
from pydantic import BaseModel, Field, StrictBool, model_validator

from treecall.api.access import Client, TheClient
from treecall.api.inputs import Offset, Once, StrictBody, TheRuntime
from treecall.api.routes.files import inline_file
from treecall.api.streams import EventStream, attend, frame
from treecall.config import Budget, PlannerConfig
from treecall.errors import Forbidden
from treecall.models.engines.engine import Message
from treecall.runtime.access import Access
from treecall.runtime.attachments import MOST_ATTACHED, Attached
from treecall.runtime.log.encoding import encoded
from treecall.runtime.log.events import Rating, Status
from treecall.runtime.log.report import Run
from treecall.runtime.service import Runtime
from treecall.runtime.task_limits import MAX_REASON, MAX_TEXT
from treecall.runtime.task_redaction import Cleaner
from treecall.runtime.tasks import Options

router = APIRouter(prefix="/v1/runs")

WriteId = Annotated[str, Field(max_length=64)]


class NewFile(StrictBody):
    name: str = Field(max_length=1024)
    data: str = Field(description="In base64.")
    media_type: str = Field("", max_length=256)
    charset: str = Field(
        "", max_length=40, description="The charset of a text file, if it is not to be detected."
    )


class HowToRun(StrictBody):
    budget: Budget | None = None
    stream: bool = False
    background: bool = False

    def options(self, client: Client) -> Options:
        return Options(
            budget=self.budget,
            background=self.background,
            access=client.access,
            service_url=client.service_url,
        )


class NewRun(HowToRun):
    input: str | None = Field(None, max_length=MAX_TEXT)
    sql: str | None = Field(None, max_length=MAX_TEXT, description="In place of `input`: a statement to run.")
    files: list[NewFile | str] = Field([], max_length=MOST_ATTACHED, description="A text is an upload's id.")
    continues: str | None = Field(None, max_length=64, description="The id of a run to follow up.")
    planner: PlannerConfig | None = None
    tools: list[str] | None = Field(None, max_length=1024)
    answer_schema: dict[str, Any] | None = None

    @model_validator(mode="after")
    def _has_one_task(self) -> Self:
        if (self.input is None) == (self.sql is None):
            raise ValueError("give either `input`, a task in words, or `sql`, a statement")
        if self.sql is not None and self.answer_schema is not None:
            raise ValueError("a statement answers with a table; leave out `answer_schema`")
        return self

    @property
    def task(self) -> str:
        return self.input or self.sql or ""


class Approval(StrictBody):
    id: WriteId | None = Field(None, description="Decides exactly one write.")
    ids: list[WriteId] | None = Field(None, min_length=1, max_length=20_000, description="Or several.")
    approve: StrictBool
    refuse_rest: StrictBool = Field(False, description="Leaves out the waiting writes that are not named.")
    reason: str = Field("", max_length=MAX_REASON, description="Shown to the model after a refusal.")

    @model_validator(mode="after")
    def _names_its_writes(self) -> Self:
        if (self.id is None) == (self.ids is None):
            raise ValueError("give either `id`, for one write, or `ids`, for several of `pending.batch`")
        return self


class Feedback(StrictBody):
    rating: Rating | None = Field(None, description="Null takes a rating back.")


class RunPage(BaseModel):
    data: list[Run]
    total: int


class Deleted(BaseModel):
    id: str
    deleted: bool = True


class DeletedConversation(Deleted):
    runs: int = Field(description="How many runs the conversation had, all of which are deleted.")


async def _own_run(run: str, runtime: TheRuntime, client: TheClient) -> Run:
    return await runtime.get(run, client.access)


OwnRun = Annotated[Run, Depends(_own_run)]


@router.post("", response_model=Run, responses={202: {"model": Run}})
async def create_run(
    body: NewRun, runtime: TheRuntime, client: TheClient, once: Once, request: Request
) -> Response:
    options = body.options(client)
    options |= Options(planner=body.planner, tools=body.tools, answer_schema=body.answer_schema, sql=body.sql)
    clean = Cleaner(runtime.catalog, client.access)
    files = [
        Attached(
            one
            if isinstance(one, str)
            else await asyncio.to_thread(
                inline_file, one.data, clean.file_name(one.name), one.media_type, "files", one.charset
            )
        )
        for one in body.files
    ]
    if body.continues is None:
        run = await runtime.start([Message("user", body.task)], once=once, files=files, **options)
    else:
        run = await runtime.follow_up(body.continues, body.task, once=once, files=files, **options)
    return await reply_to_start(run, body, runtime, client, request)


@router.get("")
async def list_runs(
    runtime: TheRuntime,
    client: TheClient,
    limit: Annotated[int, Query(ge=1, le=200)] = 20,
    offset: Offset = 0,
    status: Status | None = None,
    rating: Rating | None = None,
    conversation: Annotated[str | None, Query(max_length=64, description="The id of its first run.")] = None,
    q: Annotated[str | None, Query(max_length=500, description="Words that the task has.")] = None,
) -> RunPage:
    runs, total = await runtime.page(
        status=status,
        rating=rating,
        conversation=conversation,
        words=q,
        limit=limit,
        offset=offset,
        access=client.access,
    )
    return RunPage(data=runs, total=total)


@router.get("/{run}")
async def get_run(run: OwnRun) -> Run:
    return run


@router.delete("/{run}")
async def delete_run(run: OwnRun, runtime: TheRuntime, client: TheClient) -> DeletedConversation:
    """Deletes the whole conversation that the run belongs to."""
    return DeletedConversation(id=run.id, runs=await runtime.delete(run.id, client.access))


@router.get("/{run}/events")
async def follow_run(
    run: OwnRun, runtime: TheRuntime, client: TheClient, last_event_id: Annotated[int, Header(ge=0)] = 0
) -> Response:
    return EventStream(_frames(runtime, run.id, client.access, last_event_id))


@router.post("/{run}/approval")
async def decide(run: OwnRun, body: Approval, runtime: TheRuntime, client: TheClient) -> Run:
    """Decides on waiting writes.

    A foreground run is returned when it next stops, a background run at once.
    """
    ids = dict.fromkeys(body.ids or [body.id or ""])
    if body.approve and (why := client.cannot_approve(run, ids, runtime.catalog)):
        raise Forbidden(why, code="approval_not_allowed")
    task = await runtime.decide(
        run.id,
        *ids,
        approve=body.approve,
        refuse_rest=body.refuse_rest,
        reason=body.reason,
        access=client.access,
    )
    return await (runtime.get if task.background else runtime.wait)(run.id, client.access)


@router.post("/{run}/undo", response_model=Run, responses={202: {"model": Run}})
async def undo(
    run: OwnRun,
    runtime: TheRuntime,
    client: TheClient,
    once: Once,
    request: Request,
    body: HowToRun | None = None,
) -> Response:
    """Starts a run whose plan puts the old values back. That plan always waits for approval."""
    body = body or HowToRun()
    undoing = await runtime.undo(run.id, once=once, **body.options(client))
    return await reply_to_start(undoing, body, runtime, client, request)


@router.post("/{run}/cancel")
async def cancel(run: OwnRun, runtime: TheRuntime) -> Run:
    return await runtime.cancel(run.id)


@router.post("/{run}/feedback")
async def rate(run: OwnRun, body: Feedback, runtime: TheRuntime) -> Run:
    return await runtime.rate(run.id, body.rating)


@router.get("/{run}/replies/{handle}")
async def whole_reply(run: OwnRun, handle: str, runtime: TheRuntime) -> Response:
    reply = await runtime.reply(run.id, handle)
    # The reply is a download, so that no browser runs an API's page as if it were ours.
    headers = {"X-Content-Type-Options": "nosniff", "Content-Disposition": "attachment"}
    if reply.content_type.isascii() and reply.content_type.isprintable():
        headers["X-Reply-Content-Type"] = reply.content_type
    return Response(reply.body, headers=headers, media_type="application/octet-stream")


async def reply_to_start(
    run: str, how: HowToRun, runtime: Runtime, client: Client, request: Request
) -> Response:
    """Answers the request that has started a run."""
    if how.stream:
        return EventStream(_frames(runtime, run, client.access), on_close=lambda: runtime.abandon(run))
    found = await (runtime.get(run, client.access) if how.background else attend(request, runtime, run))
    return Response(found.model_dump_json(), 202 if how.background else 200, media_type="application/json")


async def _frames(runtime: Runtime, run: str, access: Access, after: int = 0) -> AsyncIterator[bytes]:
    """Yields the log's events, and then the run as it stands."""
    prefix = f'{{"run":"{run}",'
    async for entry in runtime.events(run, after):
        yield frame((prefix + encoded(entry.event)[1:]).encode(), entry.event.type, entry.seq)
    yield frame((await runtime.get(run, access)).model_dump_json().encode(), "run")
