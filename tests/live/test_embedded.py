import asyncio
import json
import shutil

import psutil
import pytest
from transformers import AutoTokenizer

from treecall.config import ModelConfig
from treecall.models.engines.embedded import EmbeddedEngine
from treecall.models.engines.embedded.chat import ChatEncoder
from treecall.models.engines.embedded.llamacpp import compiling
from treecall.models.engines.embedded.llamacpp.prompts import tokens_of
from treecall.models.engines.engine import Message, Prompt

pytestmark = pytest.mark.live

QUESTION = Message("user", "What is the capital of France? Answer in one sentence.")


@pytest.fixture
async def engine():
    engine = EmbeddedEngine(ModelConfig(name="HuggingFaceTB/SmolLM2-135M-Instruct", max_tokens=40))
    yield engine
    await engine.aclose()


async def test_it_answers_and_continues_from_its_cache(engine):
    first = await engine.complete(Prompt((QUESTION,)))
    assert "Paris" in first.text and not first.cut_off
    messages = (QUESTION, Message("assistant", first.text), Message("user", "And of Italy?"))
    second = await engine.complete(Prompt(messages, max_tokens=1))
    assert second.tokens.cached >= first.tokens.prompt + first.tokens.completion - 1


async def test_it_follows_a_schema(engine):
    schema = {
        "type": "object",
        "properties": {"capital": {"type": "string", "maxLength": 20}},
        "required": ["capital"],
        "additionalProperties": False,
    }
    completion = await engine.complete(Prompt((QUESTION,), schema=schema))
    assert "Paris" in json.loads(completion.text)["capital"]


async def test_it_reads_the_very_tokens_that_training_does(engine):
    """Except for several spaces before a digit, where transformers departs from SmolLM2's own tokenizer."""
    reply = Message("assistant", '{"calls": [{"name": "f", "arguments": {"n": 1234567, "é": "中文 🙂"}}]}')
    prompt = Prompt(
        (Message("system", "Be brief.\n\n  Rule 1."), QUESTION, reply, Message("user", "Result: [1,22]"))
    )
    await engine.start()

    trained = ChatEncoder(AutoTokenizer.from_pretrained(engine.name)).encode(prompt)
    assert await tokens_of(prompt, engine._backend.server) == trained


async def test_narrow_questions_follow_their_grammar_and_find_their_prefix(engine):
    def question(rule, country):
        messages = Message("system", rule * 30), Message("user", f"What is the capital of {country}?")
        grammar = 'root ::= "The capital is " ("Paris" | "Rome")'
        return Prompt(messages, fixed_messages=1, grammar=grammar, wants_odds=True)

    for country, capital in ("France", "Paris"), ("Italy", "Rome"):
        replies = [await engine.complete(question(rule, country)) for rule in ("Be brief. ", "Be exact. ")]
        for reply in replies:
            assert reply.text == "".join(token for token, _ in reply.odds) == f"The capital is {capital}"
    assert all(reply.tokens.prompt - reply.tokens.cached < 20 for reply in replies)


@pytest.mark.skipif(not shutil.which("cmake"), reason="Compiling needs CMake.")
@pytest.mark.timeout(900)
async def test_an_engine_that_was_compiled_here_answers(engine, tmp_path, monkeypatch):
    monkeypatch.setattr(compiling, "_folder", lambda: tmp_path / "backend")
    await asyncio.to_thread(compiling.compile_backend)

    assert "Paris" in (await engine.complete(Prompt((QUESTION,)))).text
    loaded = {one.path for one in psutil.Process(engine._backend.server.pid).memory_maps()}
    assert any(one.startswith(str(tmp_path / "backend")) for one in loaded)
