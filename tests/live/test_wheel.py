"""treecall as installed from a wheel, and from a git URL, away from the checkout.

Each goes into an environment of its own, with a plain install, and so without torch.
"""

import json
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from tests.support.servers import free_port
from tests.support.services import MODEL, ROOT, running

pytestmark = pytest.mark.live

UV = Path(sys.executable).with_name("uv")


def install(what, folder, *pins):
    subprocess.run([UV, "venv", "--quiet", "--python", sys.executable, folder / "env"], check=True)
    subprocess.run([UV, "pip", "install", "--quiet", *pins, "--python", folder / "env", what], check=True)
    assert not list((folder / "env").glob("lib/*/site-packages/torch"))
    return folder / "env/bin/treecall"


def assert_serves_the_console(treecall, folder, world):
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    flags = (
        "--openapi",
        world.source["openapi"],
        "--model-url",
        f"http://127.0.0.1:{free_port()}",
        "--port",
        port,
    )
    with running([treecall, "serve", *flags], folder, f"{url}/healthz"):
        console = ROOT / "treecall/api/console"
        for file in console.rglob("*.*[sgl]"):
            path = "" if file.name == "index.html" else f"console/{file.relative_to(console)}"
            assert httpx.get(f"{url}/{path}", trust_env=False).status_code == 200, file


def assert_names_the_extras(treecall, folder, world):
    (folder / "transformers.json").write_text(
        json.dumps({"model": {"name": MODEL, "engine": "transformers"}})
    )
    row = {
        "prompt": [{"role": "user", "content": "Hi."}],
        "completion": [{"role": "assistant", "content": "Hi."}],
    }
    (folder / "rows.jsonl").write_text(json.dumps(row))
    source = ("--openapi", world.source["openapi"])
    for extra, *words in (
        ("train", "train", "model", "--model", MODEL, "--sft", "rows.jsonl", "--out", "tuned"),
        ("train", "train", "retriever", "--from-runs", "--out", "tuned"),
        ("train", "learn", "--tune", *source),
        ("torch", "data", "select", "rows.jsonl", "--model", MODEL, "--out", "kept.jsonl"),
        ("torch", "run", "Search countries for Kenya.", "--config", "transformers.json", *source),
    ):
        done = subprocess.run([treecall, *words], cwd=folder, capture_output=True, text=True)

        assert done.returncode and f"pip install 'treecall[{extra}]'" in done.stderr, done.stderr


def test_from_a_wheel(tmp_path, world):
    subprocess.run([UV, "build", "--quiet", "--out-dir", tmp_path, ROOT], check=True)
    # With no pins, it gets the newest releases that pyproject.toml allows, as a user does.
    treecall = install(next(tmp_path.glob("*.whl")), tmp_path)
    # The 135M model seldom finds the answer, so this checks the path and not the quality.
    command = [treecall, "demo", "Search countries for Kenya.", "--model", MODEL]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, stdin=subprocess.DEVNULL)

    assert done.returncode in (0, 3), done.stderr
    assert "model call" in done.stderr and "Traceback" not in done.stderr
    assert_serves_the_console(treecall, tmp_path, world)
    assert_names_the_extras(treecall, tmp_path, world)


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is no git checkout")
def test_from_a_git_url(tmp_path, world):
    treecall = install(f"git+{ROOT.as_uri()}", tmp_path, "--constraints", ROOT / "constraints.txt")

    assert_serves_the_console(treecall, tmp_path, world)
