"""Serves /v1/facts, which the caller has asked to have remembered. Nobody else can read or change them."""

from typing import Annotated

from fastapi import APIRouter, Depends
from pydantic import BaseModel, Field

from treecall.api.access import TheClient
from treecall.api.inputs import StrictBody, TheRuntime
from treecall.errors import Forbidden, NotFound, RequestError
from treecall.runtime.context.facts import MAX_FACT_CHARS, CallerFacts, Fact
from treecall.runtime.task_redaction import Cleaner

router = APIRouter(prefix="/v1/facts")


class NewFact(StrictBody):
    text: str = Field(max_length=MAX_FACT_CHARS)
    source: str | None = Field(None, description="If set, `text` is the caller's user name at this source.")


class FactList(BaseModel):
    data: list[Fact]


class Forgotten(BaseModel):
    deleted: int = Field(description="How many facts were erased.")


async def _facts(runtime: TheRuntime, client: TheClient) -> CallerFacts:
    return CallerFacts(runtime.store, client.access)


TheFacts = Annotated[CallerFacts, Depends(_facts)]


@router.get("")
async def list_facts(facts: TheFacts) -> FactList:
    return FactList(data=await facts.all())


@router.post("")
async def remember(body: NewFact, facts: TheFacts, runtime: TheRuntime, client: TheClient) -> Fact:
    if not runtime.config.facts:
        raise Forbidden("This service keeps no facts: its config says `facts: false`.", code="facts_off")
    source = body.source
    if source is not None and not (source in runtime.catalog.sources and client.access.reaches(source)):
        raise RequestError(f"There is no source {source[:80]!r}; GET /v1/tools names them.", param="source")
    return await facts.add(Cleaner(runtime.catalog, client.access).text(body.text), source)


@router.delete("")
async def forget_all(facts: TheFacts) -> Forgotten:
    return Forgotten(deleted=await facts.forget(*(one.id for one in await facts.all())))


@router.delete("/{fact_id}")
async def forget(fact_id: str, facts: TheFacts) -> Forgotten:
    if not await facts.forget(fact_id):
        raise NotFound(f"You have no fact {fact_id[:80]!r}; GET /v1/facts lists them.", code="fact_not_found")
    return Forgotten(deleted=1)
