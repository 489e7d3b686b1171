import copy
from contextlib import AsyncExitStack

import pytest

from tests.support.forge import serving_app
from tests.support.library import Library
from tests.support.rig import Rig
from tests.support.scripted import ScriptedModel, say
from tests.support.servers import serving
from treecall.models.engines.engine import Message


class Session:
    """One runtime on a rig, whose writes go out unasked unless they are an undo's."""

    def __init__(self, rig, runtime):
        self.rig, self.runtime, self.api = rig, runtime, rig.shop

    async def sql(self, statement):
        run = await self.runtime.wait(await self.runtime.start([Message("user", statement)], sql=statement))
        assert run.effects, run.error
        return run

    async def calls(self, *turns):
        names = list(self.runtime.catalog.tools)
        return await self.runtime.wait(await self.rig.start(self.runtime, *turns, say("Done."), tools=names))

    async def plan(self, run, **options):
        return await self.runtime.wait(await self.runtime.undo(run.id, **options))

    async def approve(self, run, only=slice(None)):
        ids = [one.id for one in run.pending.batch[only]]
        await self.runtime.decide(run.id, *ids, approve=True, refuse_rest=True)
        return await self.runtime.wait(run.id)

    async def undo(self, run):
        """Gives the undo run at its end. The API's log then has only its requests."""
        self.api.requests.clear()
        undo = await self.plan(run)
        assert not self.api.writes and undo.error is None
        undo = await self.approve(undo) if undo.pending else undo
        assert undo.usage.model_calls == 0 and undo.result, undo.pending or undo.error
        return undo

    def state(self):
        kept = ("issues", "articles", "gadgets", "shelves", "books", "notes")
        return copy.deepcopy({name: getattr(self.api, name, None) for name in kept})


@pytest.fixture
async def library(tmp_path):
    model, api = ScriptedModel(), Library()
    async with serving(model.__call__) as model_url, serving_app(api.app) as api_url:
        yield Rig(model, api, model_url, api_url, tmp_path)


@pytest.fixture
async def session_on():
    async with AsyncExitStack() as stack:

        async def opened(rig, **source):
            settings = {"writes": "allow", "retries": 0} | source
            return Session(rig, await stack.enter_async_context(rig.runtime(**settings)))

        yield opened


@pytest.fixture
async def at_forge(forge, session_on):
    return await session_on(forge)


@pytest.fixture
async def at_library(library, session_on):
    return await session_on(library)
