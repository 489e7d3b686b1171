import asyncio

import pytest
from aiohttp import web

from tests.retriever.test_retriever import TOOLS
from tests.support.servers import serving
from treecall.config import RetrievalConfig, parse_config
from treecall.errors import ConfigError
from treecall.retriever import Retriever
from treecall.retriever import retriever as retriever_module
from treecall.retriever.encoder import load_encoder


class Embeddings:
    """The default encoder behind OpenAI's route, with its rows out of order, as the protocol allows."""

    def __init__(self):
        self.texts = []
        self.fault = None
        self.most_chars = 10_000

    async def __call__(self, request):
        body = await request.json()
        assert request.path == "/v1/embeddings" and body["model"] == "served"
        if self.fault:
            return self.fault(request)
        if max(map(len, body["input"])) > self.most_chars:
            return web.json_response({"error": {"message": "too long"}}, status=400)
        self.texts += body["input"]
        vectors = await asyncio.to_thread(load_encoder(RetrievalConfig().encoder).encode_tools, body["input"])
        rows = [{"index": at, "embedding": (3 * one).tolist()} for at, one in enumerate(vectors)]
        return web.json_response({"data": rows[::-1]})


@pytest.fixture
async def served(tmp_path):
    server = Embeddings()
    async with serving(server.__call__) as url:

        def retriever(**settings):
            config = RetrievalConfig(k=2, encoder="served", encoder_url=f"{url}/v1", **settings)
            return Retriever(TOOLS, config, tmp_path)

        yield server, retriever


async def best(retriever, query):
    return (await retriever.search(query, 1))[0].tool.name


async def test_a_served_encoder_finds_by_meaning_and_embeds_each_tool_once(served):
    server, retriever = served
    prompts = {"query": "q: ", "document": "d: "}
    assert await best(retriever(encoder_prompts=prompts), "Will it rain tomorrow?") == "forecast"
    assert "q: Will it rain tomorrow?" in server.texts and "d: forecast" in server.texts
    server.texts.clear()
    await retriever(encoder_prompts=prompts).build()
    assert "d: forecast" not in server.texts


async def test_a_task_beyond_the_servers_context_is_cut(served):
    server, retriever = served
    server.most_chars = 500
    assert await best(retriever(), "Will it rain tomorrow, " * 100) == "forecast"


@pytest.mark.parametrize(
    "fault",
    [
        lambda request: web.Response(status=401, text=f"bad {request.headers['Authorization']}"),
        lambda _: web.Response(text="<html>"),
        lambda _: web.json_response({"data": [{"embedding": [0.0, 0.0]}]}),
    ],
)
async def test_keywords_stand_in_while_the_server_fails(served, fault, caplog, monkeypatch):
    monkeypatch.setattr(retriever_module, "_SECONDS_BETWEEN_TRIES", 0)
    server, make = served
    retriever, server.fault = make(encoder_api_key="sesame-open"), fault
    await retriever.build()
    assert retriever.state == "lexical" and await best(retriever, "zorblax") == "lookup"
    server.fault = None
    assert await best(retriever, "Will it rain tomorrow?") == "forecast"
    server.fault = fault
    assert await best(retriever, "zorblax") == "lookup"
    assert "check retrieval.encoder, encoder_url" in caplog.text and "sesame" not in caplog.text


@pytest.mark.parametrize(
    ("settings", "fix"),
    [
        ({"encoder_url": "http://127.0.0.1:1/v1"}, "set `encoder`"),
        ({"encoder_api_key": "k"}, "`encoder_url`"),
    ],
)
def test_half_a_served_encoder_is_refused(settings, fix):
    with pytest.raises(ConfigError, match=fix):
        parse_config({"retrieval": settings})
