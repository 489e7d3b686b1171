"""Which of a repository's files are downloaded, from a hub on loopback."""

import asyncio
import hashlib
import os
import signal
import sys
import threading

import pytest
from aiohttp import web

from tests.support.rig import forever, until
from tests.support.servers import serving
from treecall.config import EMBEDDED_MODEL
from treecall.errors import ModelError
from treecall.models.engines.embedded.files import gguf_file
from treecall.models.engines.embedded.llamacpp.conversion import converted_model
from treecall.models.engines.embedded.llamacpp.preparing import PUBLISHED

COMMIT = "1" * 40
SCRIPT = """
import asyncio, sys
from treecall.config import ModelConfig
from treecall.models.engines.embedded import EmbeddedEngine
from treecall.models.engines.engine import Message, Prompt
async def main():
    engine = EmbeddedEngine(ModelConfig(name=sys.argv[1] or None, max_tokens=3, threads=1))
    await engine.token_counter()
    print((await engine.complete(Prompt((Message("user", "hi"),)))).tokens.completion)
    await engine.aclose()
asyncio.run(main())
"""


class Hub:
    def __init__(self, repositories):
        self.repositories = repositories
        self.weights_sent = []

    async def __call__(self, request):
        owner, name, route, *rest = request.path.removeprefix("/api/models").strip("/").split("/")
        if (files := self.repositories.get(f"{owner}/{name}")) is None:
            return web.Response(status=403)
        digests = {file: hashlib.sha1(data).hexdigest() for file, data in files.items()}
        if route == "tree":
            return web.json_response(
                [{"type": "file", "path": one, "size": len(files[one]), "oid": digests[one]} for one in files]
            )
        if route == "revision":
            listed = [{"rfilename": file} for file in files]
            return web.json_response({"id": f"{owner}/{name}", "sha": COMMIT, "siblings": listed})
        if (file := "/".join(rest[1:])).endswith((".gguf", ".safetensors")) and request.method == "GET":
            self.weights_sent.append(file)
        return web.Response(body=files[file], headers={"X-Repo-Commit": COMMIT, "ETag": digests[file]})

    async def answers(self, name, home):
        async with serving(self.__call__) as url:
            environment = os.environ | {"HF_ENDPOINT": url, "HF_HOME": str(home), "HF_HUB_DISABLE_XET": "1"}
            process = await asyncio.create_subprocess_exec(
                sys.executable, "-c", SCRIPT, name, stdout=-1, env=environment
            )
            return (await process.communicate())[0] == b"3\n"


@pytest.fixture
def safetensors(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.fixture
def ggufs(folder):
    model = converted_model("tiny", folder, "f16", threading.Event()).read_bytes()
    return {
        "mmproj-Q4_K_M.gguf": b"no",
        "tiny-Q4_K_M.gguf": model,
        "tiny-Q8_0.gguf": b"no",
        "config.json": b"{}",
    }


async def test_one_gguf_of_a_repository_is_downloaded_and_then_needs_no_hub(ggufs, tmp_path):
    hub = Hub({"someone/tiny-GGUF": ggufs})
    assert await hub.answers("someone/tiny-GGUF", tmp_path)
    assert hub.weights_sent == ["tiny-Q4_K_M.gguf"]
    assert await Hub({}).answers("someone/tiny-GGUF", tmp_path)


@pytest.mark.parametrize("is_published", [True, False])
async def test_the_default_is_a_published_gguf_where_there_is_one(safetensors, ggufs, tmp_path, is_published):
    hub = Hub({EMBEDDED_MODEL: safetensors} | ({PUBLISHED[EMBEDDED_MODEL]: ggufs} if is_published else {}))
    assert await hub.answers("", tmp_path)
    assert hub.weights_sent == ["tiny-Q4_K_M.gguf" if is_published else "model.safetensors"]
    assert await Hub({}).answers("", tmp_path)


@pytest.mark.parametrize(
    ("names", "quantization", "chosen"),
    [
        (["m.f16.gguf", "m.Q8_0.gguf", "m.bf16.gguf"], "auto", "m.Q8_0.gguf"),
        (["m-BF16.gguf", "m-F16.gguf", "m-Q4_K_M.gguf"], "f16", "m-F16.gguf"),
        (
            ["a/m-q4_0-00002-of-00002.gguf", "a/m-q4_0-00001-of-00002.gguf"],
            "auto",
            "a/m-q4_0-00001-of-00002.gguf",
        ),
        (["model.gguf"], "auto", "model.gguf"),
    ],
)
def test_the_choice_in_a_folder(tmp_path, names, quantization, chosen):
    (tmp_path / "a").mkdir()
    for name in names:
        (tmp_path / name).touch()
    assert gguf_file(str(tmp_path), quantization) == tmp_path / chosen


async def test_ctrl_c_does_not_wait_for_a_download(ggufs, tmp_path):
    hub = Hub({"someone/tiny-GGUF": ggufs})

    async def stalling(request):
        reply = await hub(request)
        return await forever(request) if hub.weights_sent else reply

    async with serving(stalling) as url:
        environment = os.environ | {"HF_ENDPOINT": url, "HF_HOME": str(tmp_path), "HF_HUB_DISABLE_XET": "1"}
        script = SCRIPT.replace("    print(", "    async with aclosing(engine): print(")
        # A shell's background job, which this may be, starts with the signal ignored.
        heeded = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        command = (
            sys.executable,
            "-c",
            f"{heeded}from contextlib import aclosing{script}",
            "someone/tiny-GGUF",
        )
        process = await asyncio.create_subprocess_exec(*command, stderr=-1, env=environment)
        await until(lambda: hub.weights_sent)
        process.send_signal(signal.SIGINT)

        assert b"KeyboardInterrupt" in (await process.communicate())[1]


def test_no_choice_is_guessed(tmp_path):
    for name in ("m-Q2_K.gguf", "m-Q5_K_M.gguf"):
        (tmp_path / name).touch()
    with pytest.raises(ModelError, match=r"m-Q2_K\.gguf, m-Q5_K_M\.gguf.*model\.name"):
        gguf_file(str(tmp_path), "auto")
