"""The examples in the docs are run, or at least read, by the product."""

import asyncio
import os
import re
import shlex
import sys
from pathlib import Path

import pytest
import typer
import yaml

from tests.support.scripted import call, say
from treecall.cli import app
from treecall.config import Config, parse_config
from treecall.evaluation.suite import Suite
from treecall.retriever.demonstrations import read_demonstrations
from treecall.retriever.templates import Templates

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language, *names):
    pages = [page for page in PAGES if not names or page.name in names]
    found = (
        (page, re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)) for page in pages
    )
    return [
        pytest.param(text, id=f"{page.stem}-{n}") for page, texts in found for n, text in enumerate(texts)
    ]


def commands(text):
    lines = re.findall(r"^(?:\.venv/bin/)?treecall (.*)", text.replace("\\\n", " "), re.M)
    return [shlex.split(line, comments=True) for line in lines]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings]


def test_the_architecture_page_names_real_paths():
    lines = (ROOT / "docs/architecture.md").read_text().splitlines()
    named = [(line, re.findall(r"`([\w/]+(?:/|\.py|\.js|\.css))`", line)) for line in lines]

    assert any(paths for _, paths in named)
    for line, paths in named:
        folders = [ROOT / "treecall", ROOT]
        if paths and line.startswith("|"):  # A row's files are in the folder that it begins with.
            folders = [ROOT / "treecall" / paths.pop(0)]
        for path in paths:
            assert any((folder / path).exists() for folder in folders), path


@pytest.mark.parametrize("text", blocks("yaml"))
def test_yaml_is_valid(text, tmp_path):
    values = yaml.safe_load(text.replace("${TREECALL_SECRET}", "s" * 32))
    if isinstance(values, list) and "task" in values[0]:
        (tmp_path / "examples.yaml").write_text(text)
        assert read_demonstrations(tmp_path / "examples.yaml")
    elif isinstance(values, list):
        assert parse_config({"sources": values}).sources
    elif kind := next(
        (kind for key, kind in (("tasks", Suite), ("templates", Templates)) if key in values), None
    ):
        assert kind.model_validate(values)
    elif values.keys() <= Config.model_fields.keys():
        assert parse_config(values)
    else:
        assert parse_config({"sources": [{"name": "api", "openapi": "api.yaml"} | values]}).sources


@pytest.mark.parametrize("text", [block for block in blocks("sh") if commands(block.values[0])])
def test_commands_parse(text):
    for words in commands(text):
        command = typer.main.get_command(app)
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        assert not command.make_context("treecall", words).args


@pytest.mark.parametrize("text", blocks("python", "clients.md"))
async def test_python_runs(rig, text):
    rig.model.otherwise = say("It works.")
    (rig.folder / "treecall.yaml").write_text(yaml.safe_dump(rig.settings()))
    async with rig.service() as url:
        script = text.replace("http://127.0.0.1:8080", url)
        process = await asyncio.create_subprocess_exec(
            sys.executable, "-c", script, cwd=rig.folder, stdout=-1
        )

        assert b"It works." in (await process.communicate())[0]


async def test_the_curl_commands_start_approve_and_rate_a_run(rig):
    lines = [
        re.search(r"^curl .*", (ROOT / name).read_text(), re.M)[0]
        for name in ("README.md", "docs/writes.md", "docs/retrieval.md")
    ]
    rig.model.script += [call("create_order", item=1), say("Ordered.")]
    known = {}
    async with rig.service() as url:
        for line in lines:
            command = line.replace("localhost:8080", url)
            shell = await asyncio.create_subprocess_shell(
                command, env=os.environ | known, stdout=-1, stderr=-3
            )
            run = yaml.safe_load((await shell.communicate())[0])
            known = {"RUN": run["id"], "WRITE": (run["pending"] or {"id": ""})["id"]}

    assert (run["answer"], run["rating"]) == ("Ordered.", "good")
