"""vLLM and llama.cpp's server, each reached by `model.url`, with other families' chat templates."""

import asyncio
import json
import re
import threading
from contextlib import AsyncExitStack, aclosing
from dataclasses import replace

import pytest

from tests.support.services import MODEL, ROOT
from tests.support.templated import template
from treecall.config import ModelConfig, parse_config
from treecall.errors import ContextOverflow
from treecall.models.engines.embedded.llamacpp.preparing import prepare
from treecall.models.engines.embedded.llamacpp.server import Server
from treecall.models.engines.embedded.llamacpp.settings import settings_for
from treecall.models.engines.engine import Message, Prompt, ToolCall
from treecall.models.engines.remote.engine import RemoteEngine
from treecall.models.engines.remote.vllm_command import _FAMILIES
from treecall.models.model import Model
from treecall.models.tokens import padding
from treecall.opening import open_runtime

pytestmark = pytest.mark.live

CONTEXT_TOKENS = 2048
NOTE = {"name": "note", "description": "Takes a note", "parameters": {"type": "object", "properties": {}}}


@pytest.fixture
async def llamacpp():
    """Gives the `model` settings for a server with this chat template, or the model's own."""
    async with AsyncExitStack() as stack:

        async def start(name=None):
            config = ModelConfig(name=MODEL, context_tokens=CONTEXT_TOKENS, slots=1, threads=1)
            prepared = await asyncio.to_thread(prepare, MODEL, config, threading.Event())
            settings = settings_for(prepared, config) | ({"chat_template": template(name)} if name else {})
            server = await Server.start(settings)
            stack.push_async_callback(server.aclose)
            key = server.headers["Authorization"].removeprefix("Bearer ")
            return {"url": server.url, "api_key": key, "sampling": {"temperature": 0}, "max_tokens": 48}

        yield start


def with_template(vllm, name):
    return {"url": vllm.url, "sampling": {"temperature": 0, "chat_template": template(name)}}


async def dialect_of(settings):
    async with aclosing(Model(ModelConfig(**settings))) as model:
        await model.start()
        return model.dialect_name


async def shows_a_second_call(settings):
    async with aclosing(RemoteEngine(ModelConfig(**settings))) as engine:

        async def count(text):
            calls = tuple(ToolCall(f"call0000{n}", "note", json.dumps({"text": text * n})) for n in (0, 1))
            results = (Message("tool", "Noted.", tool_call_id=call.id) for call in calls)
            turns = (
                Message("user", "Go."),
                Message("assistant", "", calls),
                *results,
                Message("user", "So?"),
            )
            return (await engine.complete(Prompt(turns, (NOTE,), max_tokens=1))).tokens.prompt

        return await count(padding(20)) - await count("") >= 18


@pytest.mark.parametrize(("name", "dialect"), [(None, "json"), ("lfm2", "json"), ("qwen3", "native")])
async def test_auto_reads_llamacpps_template(llamacpp, name, dialect):
    assert await dialect_of(await llamacpp(name)) == dialect


async def test_llamacpp_takes_two_calls_under_a_template_for_one(llamacpp):
    assert await shows_a_second_call(await llamacpp("llama3_1"))


async def test_llamacpp_streams_and_refuses_too_long_a_prompt(llamacpp):
    drafts = []
    async with aclosing(RemoteEngine(ModelConfig(**await llamacpp()))) as engine:
        question = Message("user", "What is the capital of France? Answer in one sentence.")
        completion = await engine.complete(Prompt((question,), on_text=drafts.append))
        with pytest.raises(ContextOverflow):
            await engine.complete(Prompt((Message("user", padding(CONTEXT_TOKENS)),)))

    assert "Paris" in completion.text == drafts[-1] != drafts[0]


async def test_a_run_on_llamacpp_makes_a_real_call(llamacpp, world, tmp_path):
    # Told what Kenya's record is, a model has no need to call.
    model = await llamacpp() | {"dialect": "json", "parallel_calls": 1, "grounded_arguments": False}
    settings = {"model": model, "sources": [world.source], "data_dir": tmp_path, "budget": {"depth": 1}}
    async with open_runtime(parse_config(settings)) as runtime:
        task = [Message("user", "Search countries for the name Kenya.")]
        run = await runtime.wait(await runtime.start(task, tools=["search_countries"]))

    assert [call.origin for node in run.nodes for call in node.calls] == ["api"], run


async def test_auto_finds_that_vllms_template_drops_calls(vllm):
    assert await dialect_of(with_template(vllm, "lfm2")) == "json"


async def test_vllm_takes_two_calls_under_a_template_for_one(vllm):
    assert await shows_a_second_call(with_template(vllm, "llama3_1"))


@pytest.mark.parametrize(("column", "package"), [(1, "tool_parsers"), (2, "reasoning")])
def test_vllm_has_every_parser_that_we_name(column, package):
    """From its source, since importing it takes long."""
    [registry] = ROOT.glob(f".venv-vllm/lib/*/site-packages/vllm/{package}/__init__.py")
    known = re.findall(r'^    "([\w-]+)": \(', registry.read_text(), re.MULTILINE)
    assert {family[column] for family in _FAMILIES} <= {*known, None}


async def check_grammar_and_odds(settings):
    root = r"""root ::= "SELECT " column " FROM caf\u00e9 WHERE a = '" [^'\n]{1,5} "'" """.strip()
    grammar = f'{root}\ncolumn ::= "id" | "name"'
    prompt = Prompt((Message("user", "Say hello."),), grammar=grammar, wants_odds=True, max_tokens=40)
    async with aclosing(RemoteEngine(ModelConfig(**settings))) as engine:
        for on_text in (None, len):
            reply = await engine.complete(replace(prompt, on_text=on_text))
            assert re.fullmatch(r"SELECT (id|name) FROM café WHERE a = '[^']{1,5}'", reply.text)
            spelled = "".join(token for token, _ in reply.odds)
            assert spelled.startswith(reply.text.partition("é")[0]) and spelled.endswith("'")
            assert reply.first_tokens and all(-100 < odds <= 0 for _, odds in reply.odds)


async def test_llama_cpp_follows_a_grammar_and_gives_odds(llamacpp):
    await check_grammar_and_odds(await llamacpp())


async def test_vllm_follows_a_grammar_and_gives_odds(vllm):
    await check_grammar_and_odds({"url": vllm.url, "sampling": {"temperature": 0}})
