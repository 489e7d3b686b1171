"""llama.cpp's process: what it keeps, and what happens when it dies."""

import asyncio
import os
import shutil
import signal
import sys
import threading
from contextlib import suppress

import gguf
import httpx
import psutil
import pytest
import transformers

from tests.support.rig import service, until
from tests.support.tiny import ask, greedy
from treecall.config import parse_config
from treecall.errors import ModelError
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
