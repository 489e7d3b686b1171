"""llama.cpp's process: what it keeps, and what happens when it dies."""

import asyncio
import os
import random
import shutil
import signal
import sys
import threading
from contextlib import suppress
from dataclasses import replace

import gguf
import httpx
import psutil
import pytest
import transformers

from tests.support.rig import service, until
from tests.support.tiny import adapter_for, ask, greedy
from treecall.config import parse_config
from treecall.errors import ModelError
from treecall.models.engines.embedded.llamacpp import generating, prefixes, settings
from treecall.models.engines.embedded.llamacpp.conversion import converted_model
from treecall.models.engines.engine import Message, Prompt
from treecall.models.tokens import estimate_tokens

RULES = Message("system", "The same in every run.")


def server_of(engine):
    return engine._backend.server


def is_running(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


async def test_a_branch_and_a_reply_are_not_read_again(open_engine):
    engine = open_engine()
    first = await engine.complete(ask("shared, then left"))
    said = (Message("user", "shared, then left"), Message("assistant", first.text), Message("user", "On"))
    further = await engine.complete(Prompt(said))
    sibling = await engine.complete(ask("shared, then right"))

    assert further.tokens.cached >= first.tokens.prompt + first.tokens.completion - 1
    assert sibling.tokens.cached == 1 + len("shared, then ")


async def test_forced_tokens_cost_no_step_and_change_no_choice(open_engine, monkeypatch):
    engine = open_engine()
    prompt = ask("hi", grammar='root ::= "SELECT " [ -~]{2} " FROM tables" [ -~] ";"', max_tokens=40)
    expected = await engine.complete(replace(prompt, on_text=lambda _: None))
    asked, real = [], server_of(engine).ask

    async def noted(path, request=None):
        asked.append(path)
        return await real(path, request)

    monkeypatch.setattr(server_of(engine), "ask", noted)
    monkeypatch.setattr(generating, "_CANDIDATES", 1000)  # This model's odds are random.
    held = await engine.complete(prompt)

    assert (held.text, held.cut_off) == (expected.text, False)
    assert 3 <= asked.count("/completion") <= 5 < len(held.text)


async def test_a_reply_under_a_grammar_is_cut_off_at_its_limit(open_engine):
    reply = await open_engine().complete(ask("hi", grammar='root ::= "SELECT name" [a-z]', max_tokens=4))

    assert (reply.text, reply.cut_off) == ("SELE", True)


async def test_the_fixed_prefix_outlives_the_process_and_holds_no_task(open_engine, made):
    def prompt(task):
        return Prompt((RULES, Message("user", task)), fixed_messages=1)

    first = await open_engine().complete(prompt("a secret"))
    (saved,) = (made / "prefixes").iterdir()
    again = await open_engine().complete(prompt("a secret"))
    saved.write_bytes(saved.read_bytes()[:100])
    after_damage = await open_engine().complete(prompt("a secret"))

    assert [one.tokens.cached for one in (first, again, after_damage)] == [0, len(RULES.content) + 3, 0]
    assert first.text == again.text == after_damage.text


def after(rules, *turns, **options):
    roles = ("user", "assistant")
    said = (Message(roles[number % 2], text) for number, text in enumerate(turns))
    return Prompt((Message("system", rules), *said), fixed_messages=1, **options)


@pytest.mark.parametrize("seed", [0, 5])
async def test_changing_between_prefixes_never_reads_one_again(open_engine, made, monkeypatch, seed):
    monkeypatch.setitem(settings.TUNING, "cache_ram_mib", 1)  # That is about 2,000 tokens.
    engine, chance = open_engine(), random.Random(seed)
    rules = [
        "short" * 5,
        *("alike" * 20 + letter * length for letter, length in [("a", 9), ("b", 60), ("c", 150)]),
    ]
    tasks = ["".join(chance.choices("xyz", k=chance.choice([5, 40, 200]))) for _ in range(8)]
    for one in rules:
        assert (await engine.complete(after(one, "first"))).tokens.cached < len(one)

    for _ in range(80):
        one, task, kind = chance.choice(rules), chance.choice(tasks), chance.random()
        if kind < 0.15:
            await engine.complete(ask(task))
        else:
            reply = await engine.complete(after(one, task, wants_odds=kind < 0.5))
            assert reply.tokens.cached >= len(one) + 3
    assert len(list((made / "prefixes").iterdir())) == len(rules)


async def test_a_history_outlasts_narrow_questions_with_other_prefixes(open_engine, monkeypatch):
    monkeypatch.setitem(settings.TUNING, "cache_ram_mib", 1)
    engine, turns = open_engine(), ["a task " * 20]
    first = await engine.complete(after("run", *turns))
    for number in range(12):
        await engine.complete(after("ab"[number % 2] * 300, str(number), grammar='root ::= "a"'))
    further = after("run", *turns, first.text, "On")
    reply = await engine.complete(further)

    assert reply.tokens.cached >= first.tokens.prompt
    assert reply.text == (await open_engine().complete(replace(further, fixed_messages=0))).text


@pytest.mark.parametrize("slots", [1, 2])
async def test_prompts_that_come_at_once_each_get_their_prefix(open_engine, slots):
    prompts = [after(letter * 50, task) for task in "xy" for letter in "ab"]
    first, second = open_engine(), open_engine(slots=slots)
    expected = [(await first.complete(replace(one, fixed_messages=0))).text for one in prompts]
    replies = await asyncio.gather(*map(second.complete, prompts))

    assert [one.text for one in replies] == expected
    assert slots > 1 or sum(one.tokens.cached > 50 for one in replies) == 2


@pytest.mark.parametrize("slots", [1, 2])
async def test_a_table_adapter_answers_only_narrow_questions(open_engine, folder, tmp_path, slots):
    adapter = adapter_for(folder, tmp_path)
    narrow, other = after("n" * 50, "hi", wants_adapter=True, wants_odds=True), after("o" * 50, "hi")
    expected = [
        (await open_engine(adapter=adapter).complete(narrow)).text,
        (await open_engine().complete(other)).text,
    ]
    assert expected[0] != (await open_engine().complete(narrow)).text

    for _ in range(2):  # The second engine finds both prefixes on disk.
        engine = open_engine(table_adapter=adapter, profile="small", slots=slots)
        replies = [await engine.complete(one) for one in (narrow, other, narrow, other)]
        assert [one.text for one in replies] == expected * 2
    assert [one.tokens.cached > 50 for one in replies] == [True] * 4


async def test_the_prefix_that_was_used_longest_ago_is_deleted(open_engine, monkeypatch):
    monkeypatch.setattr(prefixes, "MOST_FILES", 2)
    engine = open_engine()
    replies = [await engine.complete(after(letter * 50, "hi", wants_odds=True)) for letter in "abacab"]
    assert [one.tokens.cached > 50 for one in replies] == [False, False, True, False, True, False]


async def test_a_prefix_that_cannot_be_saved_is_left_to_the_cache_in_memory(open_engine, made, caplog):
    await (engine := open_engine()).start()
    (made / "prefixes").rmdir()
    replies = [await engine.complete(after(letter * 50, "hi", wants_odds=True)) for letter in "abab"]
    assert replies[-1].tokens.cached > 50 and caplog.text.count("cannot be kept on disk") == 2


async def test_a_gguf_that_adds_its_own_first_token_gets_it_once(open_engine, folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "model")
    transformers.AutoTokenizer.from_pretrained(copy, bos_token="<|im_start|>").save_pretrained(copy)
    file = converted_model("tiny", copy, "f16", threading.Event())
    reader = gguf.GGUFReader(file, "r+")
    reader.get_field("tokenizer.ggml.add_bos_token").parts[-1][0] = True
    reader.data.flush()
    completion = await open_engine(file).complete(ask("hello"))

    assert (completion.tokens.prompt, completion.text) == (len("hello") + 3, greedy(folder, "hello"))


async def test_slots_work_side_by_side(open_engine, folder):
    engine, texts = open_engine(slots=3), ["one", "two", "three", "four"]
    completions = await asyncio.gather(*(engine.complete(ask(text)) for text in texts))
    assert [one.text for one in completions] == [greedy(folder, text) for text in texts]


async def test_a_crash_fails_that_call_and_no_other(open_engine, folder):
    engine = open_engine()
    await engine.start()
    os.kill(pid := server_of(engine).pid, signal.SIGSTOP)
    call = asyncio.create_task(engine.complete(ask("hi")))
    await asyncio.sleep(0.05)
    os.kill(pid, signal.SIGKILL)

    with pytest.raises(ModelError, match=r"engine stopped \(Killed"):
        await call
    assert (await engine.complete(ask("hi"))).text == greedy(folder, "hi")


async def test_the_service_outlives_its_engine(folder, tmp_path):
    model = {"name": str(folder), "max_tokens": 4, "threads": 1}
    async with (
        service(parse_config({"model": model, "data_dir": tmp_path})) as url,
        httpx.AsyncClient() as client,
    ):

        async def status():
            return (await client.post(f"{url}/v1/runs", json={"input": "hi"}, timeout=60)).json()["status"]

        before = await status()
        (child,) = (one for one in psutil.Process().children() if "child.py" in " ".join(one.cmdline()))
        child.kill()
        await until(lambda: not child.is_running())
        await asyncio.sleep(0.1)

        assert await status() == before != "failed"


async def test_it_answers_nobody_else(open_engine):
    await (engine := open_engine()).start()
    async with httpx.AsyncClient(trust_env=False) as client:
        reply = await client.post(f"{server_of(engine).url}/completion", json={"prompt": "hi"})
    assert reply.status_code == 401


async def test_it_ends_when_treecall_is_killed(folder, tmp_path):
    script = """
import asyncio, sys
from treecall.config import ModelConfig
from treecall.models.engines.embedded import EmbeddedEngine
async def main():
    await (engine := EmbeddedEngine(ModelConfig(name=sys.argv[1], threads=1))).start()
    print(engine._backend.server.pid, flush=True)
    await asyncio.Event().wait()
asyncio.run(main())
"""
    parent = await asyncio.create_subprocess_exec(
        sys.executable, "-c", script, folder, stdout=-1, env={"HF_HOME": str(tmp_path)}
    )
    pid = int(await parent.stdout.readline())
    assert is_running(pid)
    parent.kill()
    await parent.wait()
    await until(lambda: not is_running(pid))


async def test_a_gguf_file_is_a_model_with_its_own_tokenizer(open_engine, folder, made, tmp_path):
    await open_engine().start()
    (file,) = (made / "models").glob("*.gguf")
    engine = open_engine(file)

    assert await engine.token_counter() is estimate_tokens
    assert (await engine.complete(ask("hi"))).text == greedy(folder, "hi")
    assert (await engine.token_counter())("seven b") == 7

    (cut := tmp_path / "cut.gguf").write_bytes(file.read_bytes()[:-5000])
    with pytest.raises(ModelError, match=r"\Allama.cpp cannot load .*cut.gguf \(.*file bounds.*\Z"):
        await open_engine(cut).start()
    with pytest.raises(ModelError, match="there is no file"):
        await open_engine(tmp_path / "absent.gguf").start()
