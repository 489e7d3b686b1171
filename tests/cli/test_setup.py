"""`treecall init` and `treecall doctor`."""

import asyncio
import json

import pytest
import yaml
from aiohttp import web
from typer.testing import CliRunner

from tests.support.scripted import call, say
from tests.support.servers import free_port, serving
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
    rig.model.script += [call("report_probe_status"), call("get_weather", city="Oslo"), say("17 degrees.")]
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


@pytest.mark.parametrize(
    "before",
    [
        "# Ours.\nsources:\n  # The first.\n  - name: a  # short\n    openapi: ${A}\n    # writes: allow\n\n"
        "# Who plans.\nplanner: react\n",
        "sources:\r\n- name: a\r\n  openapi: a.yaml\r\n  instructions: |\r\n    # Héading\r\nplanner: react",
        "planner: react  # quick\nsources:\n    -   {name: a, openapi: a.yaml}",
        "sources: [{name: a, openapi: a.yaml}]  # in a line\nplanner: react\n",
        "sources: []  # none yet\nplanner: react\n",
        "sources:  # none yet\nplanner: react\n",
        "\ufeff# No sources.\nplanner: react",
        '{"planner": "react", "sources": [{"name": "a", "openapi": "a.yaml"}]}',
    ],
)
async def test_init_adds_a_source_and_keeps_the_rest_of_a_config(rig, treecall, monkeypatch, before):
    (config := rig.folder / "treecall.yaml").write_bytes(before.encode())
    config.chmod(0o600)
    _, said = await treecall("init", f"{rig.shop_url}/openapi.json", "--name", "shop-eu")
    monkeypatch.setenv("A", "a.yaml")
    after, loaded = config.read_bytes().decode(), load_config(config)

    assert [one.name for one in loaded.sources] == ["a"] * ("a.yaml" in before or "${A}" in before) + [
        "shop-eu"
    ]
    assert (loaded.planner.name, loaded.sources[-1].writes) == ("react", "requested")
    assert said.startswith("Added a source") and config.stat().st_mode & 0o777 == 0o600
    rest = iter(after)
    assert all(letter in rest for letter in before.replace("[]", ""))
    assert "# Who plans.\nplanner" in after or "Who plans" not in before


async def test_init_leaves_a_file_alone_that_it_cannot_add_to(rig, treecall):
    for text, cause in [("- a list", "is no config"), ("sources: &s []\nother: *s\n", "cannot edit")]:
        (config := rig.folder / "treecall.yaml").write_text(text)
        with pytest.raises(ConfigError, match=cause):
            await treecall("init", f"{rig.shop_url}/openapi.json")
        assert config.read_text() == text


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


@pytest.mark.parametrize(
    ("second", "level", "words"),
    [
        (say("It is 17 degrees."), "ok", "answered from its result"),
        (say("It is sunny."), "warn", "did not answer from its result: it said 'It is sunny.'; try"),
        (call("get_weather", city="Oslo"), "warn", "went on with get_weather"),
        (lambda _: web.json_response({"error": "no"}, status=400), "FAIL", "takes tool results"),
    ],
)
async def test_the_doctor_gives_the_model_a_result(rig, treecall, second, level, words):
    rig.model.script += [call("get_weather", city="Oslo"), second]
    (rig.folder / "treecall.yaml").write_text(yaml.safe_dump(rig.settings()))
    _, report = await treecall("doctor")

    [line] = [line for line in report.splitlines() if " dialect: " in line]
    assert line.startswith(level) and words in line
    assert rig.model.requests[1]["messages"][-1]["role"] == "tool"


@pytest.mark.parametrize(
    ("allowed", "refusal", "level"),
    [(["/user", "/repos"], 403, "ok"), (["/repos"], 403, "ok"), ([], 403, "warn"), ([], 401, "FAIL")],
)
async def test_the_doctor_takes_a_token_that_is_not_an_admins(rig, treecall, allowed, refusal, level):
    paths = ["/admin/crons", "/admin/emails", "/admin/hooks", "/ops/jobs", "/ops/logs", "/repos", "/user"]
    reads = {path: {"get": {"responses": {"200": {"description": "Fine"}}}} for path in paths}
    (rig.folder / "api.json").write_text(json.dumps(DOCUMENT | {"paths": reads}))
    asked = []

    async def api(request):
        asked.append(request.path)
        return web.json_response([], status=200 if request.path in allowed else refusal)

    async with serving(api) as url:
        settings = rig.settings(openapi="api.json", base_url=url, auth={"bearer": "a-token"})
        (rig.folder / "treecall.yaml").write_text(yaml.safe_dump(settings))
        code, report = await treecall("doctor")

    assert (code, report.splitlines()[-1].split()[0]) == (int(level == "FAIL"), level)
    assert asked == ["/user", "/repos", "/ops/jobs"][: len(asked)]


def posts_that_may_be_reads():
    def operation(arguments, returns=None):
        content = {"application/json": {"schema": returns or {"type": "object"}}}
        parameters = [{"name": name, "in": "query", "schema": {"type": "integer"}} for name in arguments]
        return {"parameters": parameters, "responses": {"200": {"description": "OK", "content": content}}}

    rows = {"type": "array", "items": {"properties": {"id": {"type": "integer"}}}}
    paths = {
        "/books/search": {"post": operation([])},
        "/books": {"get": operation(["year", "shelf"], rows), "post": operation(["year", "shelf"], rows)},
        "/events": {"post": operation(["limit", "offset"], rows)},
        "/jobs/claim": {"post": operation(["limit"], rows)},
        "/pages": {"get": operation(["page"], rows), "post": operation(["page"])},
        "/books/all": {"delete": operation([])},
        "/*/query": {"post": operation([]) | {"operationId": "query_all"}},
        "/jobs/query": {"post": operation([])},
    }
    return json.dumps(DOCUMENT | {"paths": paths})


PROPOSED = ("POST /books/search", "POST /books", "POST /events", "query_all", "POST /jobs/query")


async def test_init_proposes_reads_and_applies_none(rig, treecall):
    (rig.folder / "api.json").write_text(posts_that_may_be_reads())
    await treecall("init", "api.json", "--base-url", rig.shop_url)
    config = rig.folder / "treecall.yaml"
    text = config.read_text()
    assert (load_config(config).sources[0].read_only, "Check each one" in text) == ((), True)

    config.write_text(text.replace("    # read_only:", "    read_only:").replace("    #   - ", "      - "))
    assert load_config(config).sources[0].read_only == PROPOSED
    assert "read_only" not in (await treecall("tools", "check"))[1]


async def test_tools_check_proposes_reads(rig, treecall):
    (rig.folder / "api.json").write_text(posts_that_may_be_reads())
    _, said = await treecall("tools", "check", "--openapi", "api.json", "--base-url", rig.shop_url)
    assert tuple(yaml.safe_load(said.partition("hand out work.\n")[2])) == PROPOSED
    assert "(8 writes)" in said


async def test_tools_check_proposes_writes(rig, treecall):
    paths = ("/send", "/chat.delete", "/jobs/{id}/cancel", "/senders", "/settings", "/updates")
    document = {"openapi": "3.0.3", "paths": {path: {"get": {}} for path in paths}}
    (rig.folder / "api.json").write_text(json.dumps(document))
    _, said = await treecall("tools", "check", "--openapi", "api.json", "--base-url", rig.shop_url)
    assert yaml.safe_load(said.partition("`mutating`.\n")[2]) == [f"GET {path}" for path in paths[:3]]


async def test_tools_list_says_why_it_lists_nothing(rig, treecall):
    paths = {"/books/{id}": {"get": {"parameters": [{"name": "id", "in": "PATH"}]}}}
    (rig.folder / "api.json").write_text(json.dumps({"openapi": "3.0.3", "paths": paths}))
    words = ["tools", "list", "--openapi", "api.json", "--base-url", rig.shop_url]
    said = (await asyncio.to_thread(CliRunner().invoke, app, words)).stderr
    assert "GET /books/{id}" in said and "`PATH`" in said and "lower case" in said
