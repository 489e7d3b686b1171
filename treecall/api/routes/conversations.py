"""Serves /v1/conversations and /v1/approvals: light lists of a caller's conversations and what waits."""

from collections import Counter
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from treecall.api.access import TheClient
from treecall.api.inputs import Offset, StrictBody, TheRuntime
from treecall.runtime.log import conversation_list
from treecall.runtime.log.conversation_list import Conversation, ConversationFilter
from treecall.runtime.log.database import MAX_TITLE, title_of
from treecall.runtime.log.report import Run
from treecall.runtime.task_redaction import Cleaner

router = APIRouter(prefix="/v1")


class ConversationQuery(ConversationFilter):
    limit: int = Field(50, ge=1, le=200)
    offset: int = Field(0, ge=0, le=2**31)


class ConversationPage(BaseModel):
    data: list[Conversation]
    total: int


class NewTitle(StrictBody):
    title: str = Field(max_length=MAX_TITLE, description="An empty one takes the given title away.")


class WaitingRun(BaseModel):
    run: str
    person: str | None = Field(description="Who asked.")
    task: str = Field(description="The start of what they asked.")
    undoes: str | None = Field(description="The run whose writes it takes back.")
    since: float = Field(description="The Unix time at which it began to wait.")
    writes: dict[str, int] = Field(description="How many writes wait, by what their operation does.")

    @classmethod
    def of(cls, run: Run) -> "WaitingRun":
        batch = run.pending.batch if run.pending else []
        return cls(
            run=run.id,
            person=run.person,
            task=title_of(run.input),
            undoes=run.undoes,
            since=run.entries[-1].at,
            writes=Counter(one.summary or one.tool for one in batch),
        )


class WaitingRuns(BaseModel):
    data: list[WaitingRun]
    total: int
    latest: float | None = Field(description="The latest `since`. With `total`, it shows any change.")


@router.get("/conversations")
async def list_conversations(
    query: Annotated[ConversationQuery, Query()], runtime: TheRuntime, client: TheClient
) -> ConversationPage:
    data, total = await runtime.store.transact(
        lambda db: conversation_list.page(db, query, client.access, query.limit, query.offset)
    )
    return ConversationPage(data=data, total=total)


@router.get("/conversations/{conversation}")
async def get_conversation(conversation: str, runtime: TheRuntime, client: TheClient) -> Conversation:
    return await runtime.store.transact(lambda db: conversation_list.find(db, conversation, client.access))


@router.patch("/conversations/{conversation}")
async def rename_conversation(
    conversation: str, body: NewTitle, runtime: TheRuntime, client: TheClient
) -> Conversation:
    title = Cleaner(runtime.catalog, client.access).text(body.title)
    return await runtime.store.transact(
        lambda db: conversation_list.rename(db, conversation, title, client.access)
    )


@router.get("/approvals")
async def list_approvals(
    runtime: TheRuntime,
    client: TheClient,
    limit: Annotated[int, Query(ge=0, le=200, description="With 0, no run's log is read.")] = 50,
    offset: Offset = 0,
) -> WaitingRuns:
    """Gives the runs that wait for approval and that the caller may list, newest first."""
    access = client.access
    latest = await runtime.store.transact(lambda db: conversation_list.last_wait_began(db, access))
    found, total = await runtime.page(status="waiting_approval", limit=limit, offset=offset, access=access)
    return WaitingRuns(data=[WaitingRun.of(run) for run in found if run.pending], total=total, latest=latest)
