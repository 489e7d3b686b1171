import asyncio
import json

import pytest

from tests.support.services import CONTEXT_TOKENS, MODEL
from treecall.config import ModelConfig
from treecall.errors import ContextOverflow
from treecall.models.engines.engine import Message, Prompt
from treecall.models.engines.remote.engine import RemoteEngine
from treecall.models.tokens import ServerCounter, load_tokenizer

pytestmark = pytest.mark.live

COUNTRY = {
    "type": "object",
    "properties": {"code": {"type": "string", "enum": ["FR", "JP"]}},
    "required": ["code"],
    "additionalProperties": False,
}
TOOLS = ({"type": "function", "function": {"name": "get_country", "parameters": COUNTRY, "strict": True}},)
QUESTION = "Look up the country with the code JP."


def asking(text=QUESTION, **options):
    return Prompt((Message("user", text),), **options)


@pytest.fixture
async def engine(vllm):
    engine = RemoteEngine(ModelConfig(url=vllm.url, sampling={"temperature": 0}, max_tokens=64))
    yield engine
    await engine.aclose()


async def test_output_follows_a_schema(engine):
    completion = await engine.complete(asking(schema=COUNTRY))
    assert json.loads(completion.text) in ({"code": "FR"}, {"code": "JP"})


async def test_a_repeated_prefix_is_reported_as_cached(engine):
    prompt = asking("Count with me. " * 40, max_tokens=1)
    first, second = await engine.complete(prompt), await engine.complete(prompt)
    assert first.tokens.cached == 0 < second.tokens.cached <= second.tokens.prompt


async def test_the_server_and_the_tokenizer_count_alike(engine, vllm):
    text = '{"city": "東京", "population": 9733276}'
    server = ServerCounter(vllm.url.removesuffix("v1") + "tokenize", MODEL, {})
    counts = await asyncio.to_thread(server, text), (await engine.token_counter())(text)
    server.close()
    assert set(counts) == {load_tokenizer(MODEL)(text)}


@pytest.mark.parametrize("words", [CONTEXT_TOKENS, 100 * CONTEXT_TOKENS])
async def test_too_long_a_prompt_is_an_overflow(engine, words):
    with pytest.raises(ContextOverflow):
        await engine.complete(asking("word " * words))


@pytest.mark.parametrize("max_tokens", [CONTEXT_TOKENS - 1, 2 * CONTEXT_TOKENS])
async def test_max_tokens_beyond_the_context_is_not(engine, max_tokens):
    completion = await engine.complete(
        asking(max_tokens=max_tokens, sampling={"stop": [" "], "min_tokens": 1})
    )
    assert completion.tokens.completion > 0


async def test_an_option_that_the_server_refuses_is_left_out(engine, caplog):
    completion = await engine.complete(asking(sampling={"temperature": -1}))
    assert completion.tokens.completion > 0 and "Doing without `temperature: -1`" in caplog.text


async def test_a_required_call_arrives_as_a_call(engine):
    completion = await engine.complete(asking(tools=TOOLS, sampling={"tool_choice": "required"}))
    call = completion.tool_calls[0]
    assert (call.name, list(json.loads(call.arguments))) == ("get_country", ["code"])


async def test_tools_stay_in_the_prompt_when_calls_are_ruled_out_unless_the_template_drops_them(engine):
    async def prompt_tokens(**options):
        return (await engine.complete(asking(may_call=False, max_tokens=1, **options))).tokens.prompt

    dropped = await prompt_tokens(tools=TOOLS, sampling={"chat_template_kwargs": {"drop_tools": True}})
    assert await prompt_tokens() == dropped < await prompt_tokens(tools=TOOLS)
