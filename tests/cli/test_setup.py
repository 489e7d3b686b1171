"""`treecall init` and `treecall doctor`."""

import asyncio
import json

import pytest
import yaml
from typer.testing import CliRunner

from tests.support.scripted import call
from tests.support.servers import free_port
from tests.support.shop import DOCUMENT, status
from treecall.cli import app
from treecall.config import load_config
from treecall.errors import ConfigError


@pytest.fixture
def treecall(rig, monkeypatch):
    monkeypatch.chdir(rig.folder)

    async def run(*words):
        result = await asyncio.to_thread(CliRunner().invoke, app, words, catch_exceptions=False)
        return result.exit_code, result.stdout

    return run


async def test_init_writes_a_config_that_passes_the_doctor(rig, treecall):
    rig.model.script += [call("report_probe_status"), call("get_weather", city="Oslo")]
    _, said = await treecall("init", f"{rig.shop_url}/openapi.json", "--model-url", rig.model_url)
    code, report = await treecall("doctor")

    assert ("4 tools (2 writes)" in said, code, rig.shop.writes) == (True, 0, [])
    assert [line.split()[0] for line in report.splitlines()] == ["ok"] * 6
    with pytest.raises(ConfigError, match="already there"):
        await treecall("init", f"{rig.shop_url}/openapi.json")


@pytest.mark.parametrize(
    ("scheme", "field", "variables"),
    [
        ({"type": "http", "scheme": "Bearer"}, "bearer", ["TOKEN"]),
        ({"type": "http", "scheme": "basic"}, "basic", ["USER", "PASSWORD"]),
        ({"type": "apiKey", "in": "query", "name": 'k"}\nwrites: allow ${HOME}'}, "api_key", ["KEY"]),
        (
            {"type": "oauth2", "flows": {"clientCredentials": {"tokenUrl": "/t"}}},
            "oauth2",
            ["CLIENT_ID", "CLIENT_SECRET"],
        ),
    ],
)
async def test_init_asks_for_the_credentials_that_the_document_does(
    rig, treecall, monkeypatch, scheme, field, variables
):
    schemes = {"securitySchemes": {"main": scheme, "other": {"type": "apiKey", "in": "header", "name": "X"}}}
    (rig.folder / "shop.json").write_text(json.dumps(DOCUMENT | {"components": schemes}))
    (rig.folder / "etc").mkdir()
    _, said = await treecall("init", "shop.json", "--base-url", rig.shop_url, "--out", "etc/a.yaml")
    for name in variables:
        monkeypatch.setenv(f"SHOP_{name}", "value")
    [source] = load_config(rig.folder / "etc/a.yaml").sources

    assert [line.split()[1] for line in said.splitlines() if "export" in line] == [
        f"SHOP_{v}=..." for v in variables
    ]
    assert (source.auth.model_fields_set, source.writes) == ({field}, "requested")
    assert source.openapi == str(rig.folder / "etc/../shop.json")


async def test_the_doctor_names_every_fault_with_its_fix(rig, treecall):
    rig.shop.faults["/items"] = [status(401)]
    settings = rig.settings(top={"model": {"url": f"http://127.0.0.1:{free_port()}/v1"}, "planner": "typo"})
    settings["sources"].append({"name": "gone", "openapi": "gone.yaml"})
    (rig.folder / "data").mkdir()
    (rig.folder / "data/runs.sqlite").write_text("not a database " * 100)
    (rig.folder / "treecall.yaml").write_text(yaml.safe_dump(settings))
    code, report = await treecall("doctor")

    failures = dict(line[6:].split(": ", 1) for line in report.splitlines() if line.startswith("FAIL"))
    assert (code, list(failures)) == (1, ["model", "planner", "store", "credentials for shop", "source gone"])
    assert "set `auth`" in failures["credentials for shop"] and "fix model.url" in failures["model"]


async def test_the_doctor_finds_a_misspelt_answer_check(rig, treecall):
    settings = rig.settings(top={"answer_checks": ["claim"]})
    (rig.folder / "treecall.yaml").write_text(yaml.safe_dump(settings))
    code, report = await treecall("doctor")

    assert (code, "there is no answer check `claim`" in report) == (1, True)


async def test_init_follows_the_security_that_a_document_requires(rig, treecall):
    keys = {name: {"type": "apiKey", "in": "header", "name": name} for name in ("Sudo", "App", "User")}
    security = {"components": {"securitySchemes": keys}, "security": [{"App": [], "User": []}]}
    (rig.folder / "api.json").write_text(json.dumps(DOCUMENT | security | {"info": {"title": "1 Shop"}}))
    await treecall("init", "api.json")
    [source] = yaml.safe_load((rig.folder / "treecall.yaml").read_text())["sources"]

    assert {key["name"]: key["value"] for key in source["auth"]["api_key"]} == {
        "App": "${API_1_SHOP_KEY}",
        "User": "${API_1_SHOP_KEY_2}",
    }
