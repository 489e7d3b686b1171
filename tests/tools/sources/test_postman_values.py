"""What reaches the server of a collection's literal values and dynamic variables."""

import json
import re
import time
from contextlib import aclosing
from datetime import datetime
from urllib.parse import parse_qsl
from uuid import UUID

import pytest
from aiohttp import web

from tests.support.scripted import call, say
from tests.support.servers import serving
from tests.tools.sources.test_postman import item, pairs
from treecall.config import SourceConfig
from treecall.tools import Catalog, Request
from treecall.tools.sources.postman.dynamic_variables import NAMES, generate


class Api:
    def __init__(self, folder):
        self.file, self.received, self.url = folder / "c.json", [], ""

    async def __call__(self, request):
        request.sent_text = await request.text()
        self.received.append(request)
        return web.json_response({})

    def settings(self, request, **variables):
        self.file.write_text(json.dumps({"item": [request], "variable": pairs(base=self.url, **variables)}))
        return {"name": "api", "postman": str(self.file)}

    async def send(self, request, arguments=None, **variables):
        source = SourceConfig(**self.settings(request, **variables))
        async with aclosing(await Catalog.load([source], self.file.parent / "cache")) as catalog:
            self.tool = catalog.tools["op"]
            self.prepared = catalog.prepare(self.tool, arguments or {})
            stored = Request.model_validate_json(self.prepared.model_dump_json())
            assert (await catalog.send(stored, write=self.tool.is_write)).ok
        return self.received[-1]


@pytest.fixture
async def api(tmp_path):
    async with serving(api := Api(tmp_path)) as api.url:
        yield api


def raw(text, language="json"):
    return {"mode": "raw", "raw": text, "options": {"raw": {"language": language}}}


def is_guid(text):
    return str(UUID(text)) == text and UUID(text).version == 4


@pytest.mark.parametrize(
    ("query", "arguments", "sent"),
    [
        ("api-version=2024-01-01", {}, "api-version=2024-01-01"),
        ("api-version=2024-01-01&q=a", {"q": "b"}, "api-version=2024-01-01&q=b"),
        ("id=1&id=2&pretty&empty=", {}, "id=1&id=2&pretty&empty="),
        ("id=1&id=2", {"id": ["3"]}, "id=3"),
        ("$select=a,b&q=x+y%26z é", {}, "$select=a,b&q=x+y%26z%20%C3%A9"),
        ("name=<string>&api_key=hunter2", {}, ""),
        ("page=1&limit=5", {}, "page=1&limit=5"),
        ("after=2024-01-01", {}, "after=2024-01-01"),
        ("page=3&cursor=abc&offset=40&limit=5", {}, "limit=5"),
    ],
)
async def test_a_literal_query_is_sent_unless_the_call_replaces_it(api, query, arguments, sent):
    assert (await api.send(item("{{base}}/x?" + query), arguments)).raw_path.partition("?")[2] == sent


async def test_the_model_is_shown_the_value_and_disabled_entries_stay_behind(api):
    off = [one | {"disabled": True} for one in pairs(v="old", debug="1", id="{{$guid}}")]
    seen = await api.send(item({"raw": "{{base}}/x", "query": [*off, *pairs(v="new")]}, header=off))
    assert (seen.query_string, {"v", "debug", "id"} & set(seen.headers)) == ("v=new", set())
    assert api.tool.schema["properties"]["v"] == {"type": "string", "default": "new"}


async def test_literal_headers_are_sent(api):
    header = pairs(**{"user-agent": "shop/2", "Cache-Control": "no-cache", "Prefer": "a"}) + pairs(Prefer="b")
    seen = (await api.send(item(header=header))).headers
    assert [seen.getall(one["key"]) for one in header[:3]] == [["shop/2"], ["no-cache"], ["a, b"]]


async def test_equal_calls_are_equal_requests_and_each_sending_has_new_values(api):
    request = item(
        {
            "raw": "{{base}}/{{$guid}}/:id?t={{$timestamp}}&at={{$isoTimestamp}}",
            "variable": pairs(id="{{$randomUUID}}"),
        },
        header=pairs(**{"X-Client-Token": "{{$guid}}", "Trace": "run-{{trace}}"}),
    )
    first, prepared = await api.send(request, trace="{{$guid}}"), api.prepared
    second = await api.send(request, trace="{{$guid}}")
    ids = [
        text
        for seen in (first, second)
        for text in (*seen.path.split("/")[1:], seen.headers["X-Client-Token"], seen.headers["Trace"][4:])
    ]
    assert api.prepared == prepared
    assert all(map(is_guid, ids))
    assert len(set(ids)) == 8
    assert abs(int(second.query["t"]) - time.time()) < 60
    assert re.fullmatch(r"[\d-]{10}T[\d:]{8}\.\d{3}Z", second.query["at"])
    assert abs(datetime.fromisoformat(second.query["at"]).timestamp() - time.time()) < 60
    assert (set(api.tool.schema["properties"]), api.tool.schema.get("required")) == (
        {"new_guid", "id", "t", "at"},
        None,
    )


async def test_json_gets_values_at_any_depth_inside_or_outside_quotes(api):
    body = raw(
        '{"n": {{$randomInt}}, "ok": {{$randomBoolean}}, "password": "{{$randomPassword}}",'
        ' "meta": {"text": "{{$randomLoremParagraphs}}"}, "rows": [{"id": "{{$guid}}", "sku": "a"}]}'
    )
    sent = json.loads((await api.send(item(body=body), {"rows": [{"sku": "b"}, {"id": "mine"}]})).sent_text)
    assert (sent["n"] in range(1001), type(sent["ok"]), len(sent["password"])) == (True, bool, 15)
    assert sent["meta"]["text"].count("\n") == 2
    assert is_guid(sent["rows"][0].pop("id"))
    assert sent["rows"] == [{"sku": "b"}, {"id": "mine"}]


@pytest.mark.parametrize(
    ("body", "pattern"),
    [
        ({"mode": "urlencoded", "urlencoded": pairs(a="{{$randomEmail}}")}, r"a=\w+%40example\.\w+"),
        ({"mode": "formdata", "formdata": pairs(a="n{{$randomInt}}")}, r'.*name="a"\r\n\r\nn\d+\r\n.*'),
        (raw("<a>{{$timestamp}}</a>", "xml"), r"<a>\d{10}</a>"),
        (raw('["{{$randomInt}}", {{$randomInt}}]'), r'\["\d+",\d+\]'),
        (
            {"mode": "graphql", "graphql": {"query": "{ a(n: {{$randomInt}}) }"}},
            r'\{"query":"\{ a\(n: \d+\) \}"\}',
        ),
        (
            {"mode": "graphql", "graphql": {"query": "{ a }", "variables": '{"n": {{$randomInt}}}'}},
            r'.*"variables":\{"n":\d+\}\}',
        ),
    ],
)
async def test_every_kind_of_body_gets_values(api, body, pattern):
    assert re.fullmatch(pattern, (await api.send(item(body=body))).sent_text, re.DOTALL)


@pytest.mark.parametrize("form", [False, True])
async def test_what_a_caller_writes_is_never_expanded_even_if_copied_from_a_request(api, form):
    fields = {"id": "{{$guid}}", "note": "x"}
    body = {"mode": "urlencoded", "urlencoded": pairs(**fields)} if form else raw(json.dumps(fields))
    request, text = item("{{base}}/x?q=a", body=body, header=pairs(Who="{{who}}")), "{{$guid}}"
    for _ in range(2):
        seen = await api.send(request, {"note": text, "q": text, "Who": text})
        sent = dict(parse_qsl(seen.sent_text)) if form else json.loads(seen.sent_text)
        assert (sent["note"], seen.query["q"], seen.headers["Who"]) == (text, text, text)
        assert is_guid(sent["id"])
        (text,) = api.prepared.generated


async def test_a_variable_that_postman_does_not_have_is_an_argument(api):
    assert (await api.send(item("{{base}}/x?a={{$other}}"), {"a": "1"})).query_string == "a=1"
    assert api.tool.schema["required"] == ["a"]


def test_every_dynamic_variable_has_a_value():
    assert [name for name in NAMES if not generate(name).strip()] == []


async def test_a_write_with_a_new_id_is_still_sent_once(rig, api):
    request = item(body=raw('{"id": "{{$guid}}"}'), header=pairs(Nonce="{{$guid}}"))
    source = api.settings(request) | {"writes": "allow"}
    await rig.run(call("op"), call("op"), say("Done."), top={"sources": [source]})
    (seen,) = api.received
    assert is_guid(json.loads(seen.sent_text)["id"])
