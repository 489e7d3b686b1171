"""A server that drops the oldest messages without an error."""

from contextlib import aclosing

import pytest

from tests.support.scripted import say
from tests.support.templated import Templated, count_words, template
from treecall.config import ModelConfig
from treecall.errors import ContextOverflow
from treecall.models.engines.engine import Message, Prompt
from treecall.models.engines.remote.engine import RemoteEngine

CHATML = template("qwen2")
TEXT = "The order was sent on 12 May, and came back. "


def history(turns):
    steps = [Message("assistant", "Go on."), Message("user", TEXT * 20)] * turns
    return Prompt((Message("system", TEXT * 30), Message("user", "The task."), *steps), session="run")


@pytest.fixture
async def engine(rig):
    async with aclosing(RemoteEngine(ModelConfig(url=rig.model_url))) as engine:
        yield engine


@pytest.mark.parametrize("count", [count_words, lambda text: len(text) // 3], ids=["lean", "wasteful"])
async def test_the_first_prompt_of_a_run_that_loses_a_result_is_an_overflow(rig, engine, count):
    rig.model.otherwise = server = Templated(CHATML, context=2048, count=count)
    with pytest.raises(ContextOverflow, match="OLLAMA_CONTEXT_LENGTH"):
        for turns in range(20):
            await engine.complete(history(turns))

    assert ["The task." in prompt for prompt in server.shown[-2:]] == [True, False]
    assert server.probes == 1


@pytest.mark.parametrize("share", [0.6, 1, 3])
async def test_another_tokenizer_is_no_alarm_and_costs_few_probes(rig, engine, share):
    rig.model.otherwise = server = Templated(CHATML, count=lambda text: int(share * count_words(text)))
    for turns in [*range(8)] * 2:
        assert (await engine.complete(history(turns))).text == "Done."
    assert server.probes <= (7 if share < 1 else 0)


async def test_a_count_without_the_cached_tokens_is_no_alarm(rig, engine):
    cache = [""]

    def uncached(text):
        return count_words(text.removeprefix(max((one for one in cache if text.startswith(one)), key=len)))

    server = Templated(CHATML, count=uncached)

    def answer(body):
        reply = server(body)
        cache.append(server.shown[-1])
        return reply

    rig.model.otherwise = answer
    for turns in range(0, 12, 2):
        assert (await engine.complete(history(turns))).text == "Done."


async def test_old_turns_give_way_and_the_log_names_the_setting(rig, caplog):
    rig.model.otherwise = server = Templated(CHATML, context=2048)
    chat = [Message(role, TEXT * 10) for role in ["user", "assistant"] * 30]
    async with rig.runtime() as runtime:
        run = await runtime.wait(await runtime.start([*chat, Message("user", "Hi again")], tools=()))

    assert run.answer == "Done." and "OLLAMA_CONTEXT_LENGTH" in caplog.text
    assert server.shown[-1].count(TEXT) == rig.model.prompt(-1).count(TEXT)


async def test_a_task_that_is_cut_fails_with_the_setting(rig):
    rig.model.otherwise = Templated(CHATML, say("A guess."), context=2048)
    async with rig.runtime() as runtime:
        run = await runtime.wait(await rig.start(runtime, task=TEXT * 400))

    assert run.status == "failed" and "OLLAMA_CONTEXT_LENGTH" in run.error
