from contextlib import asynccontextmanager

import httpx
import pytest

from tests.support.scripted import say
from treecall.config import parse_config
from treecall.retriever.wishes import Wishes
from treecall.server import create_app

KEYS = [
    {"name": "chat", "key": "key-chat", "user_header": "X-User"},
    {"name": "app", "key": "key-app"},
    {"name": "reviewer", "key": "key-reviewer", "runs_of": "chat"},
    {"name": "nothing", "key": "key-nothing", "sources": []},
]


class Service:
    """The model says yes to each question about an errand or the speaker, and `asked` keeps those."""

    def __init__(self, client, model):
        self.client, self.model, self.asked, self.statement = client, model, [], ""
        self.replies, self.verdict, self.asks_for_more = [], "yes", "yes"
        model.clears_runs, model.otherwise = False, self._reply

    def _reply(self, request):
        first, last = (request["messages"][at]["content"] or "" for at in (0, -1))
        if first.startswith(("Does the user's message ask the assistant", "To do what the user asks")):
            self.asked.append(last)
            return say(self.verdict)
        if first.startswith("An assistant can remember"):
            return say(self.asks_for_more)
        if first.endswith(" yes or no."):
            return say("no")
        if "(question)" in first:
            return say("question" if self.statement.startswith("SELECT") else "change")
        if first.startswith(("Name the one table", "Write how the SQL")):
            return say("issues" if self.statement.startswith("SELECT") else "UPDATE issues")
        return self.replies.pop(0) if self.replies else say(self.statement or "Fine.")

    async def send(self, line, body=None, *, user="bo", key="chat", **headers):
        headers |= {"Authorization": f"Bearer key-{key}", "X-User": user}
        reply = await self.client.request(*line.split(), headers=headers, json=body)
        return reply.json() if "json" in reply.headers["content-type"] else reply.text

    async def ask(self, text, after=None, **who):
        """`prompts` then has what the model was sent for this task."""
        self.model.requests.clear()
        follows = {"continues": after["id"]} if after else {}
        return await self.send("POST /runs", {"input": text, **follows}, **who)

    async def facts(self, **who):
        return [one["text"] for one in (await self.send("GET /facts", **who))["data"]]

    @property
    def prompts(self):
        return "\n".join(map(self.model.prompt, range(len(self.model.requests))))


@pytest.fixture
def serve(forge, monkeypatch):
    monkeypatch.setattr(Wishes.__init__, "__defaults__", (600,))  # A busy machine loads the encoder slowly.

    @asynccontextmanager
    async def serve(top=None, model=None, **source):
        settings = forge.settings(top={"api_keys": KEYS} | (top or {}), **{"writes": "allow"} | source)
        settings["model"] |= model or {}
        app = create_app(parse_config(settings))
        async with (
            app.router.lifespan_context(app),
            httpx.AsyncClient(base_url="http://localhost/v1", transport=httpx.ASGITransport(app)) as client,
        ):
            yield Service(client, forge.model)

    return serve


@pytest.fixture
async def service(serve):
    async with serve() as service:
        yield service


@pytest.fixture
async def guided(serve):
    top = {"planner": "adaptive", "instructions": "Be brief. The handbook means acme/docs."}
    async with serve(top, {"profile": "small", "dialect": "json"}) as service:
        yield service
