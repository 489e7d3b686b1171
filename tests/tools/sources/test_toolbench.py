import json

import pytest
from aiohttp import web

from tests.support.servers import serving
from tests.support.sources import opened
from treecall.tools.sources.toolbench import toolbench_name

NAME = "get_3_day_forecast_for_sky_api"
API = {
    "category_name": "Weather",
    "tool_name": "Sky API",
    "api_name": "3-day Forecast",
    "api_description": "Rain\nor shine",
    "required_parameters": [{"name": "ID", "type": "NUMBER", "default": "7"}],
    "optional_parameters": [{"name": "from", "type": "DATE (YYYY-MM-DD)"}],
    "method": "GET",
    "template_response": {"days": [{"rain": "float"}]},
}


def saved(folder, document):
    folder.mkdir(exist_ok=True)
    (folder / "apis.json").write_text(json.dumps(document))
    return str(folder / "apis.json")


async def test_a_query_file_gives_each_api_once_and_skips_a_bad_one(tmp_path):
    file = saved(tmp_path, [{"api_list": [API, {"tool_name": "x"}]}, {"api_list": [API]}])
    async with opened(tmp_path, toolbench=file) as api:
        tool = api.tools[toolbench_name("Sky API", "3-day Forecast")]
        assert (list(api.tools), len(api.skipped)) == ([NAME], 1)
        assert (tool.tags, tool.outputs) == (("Weather", "Sky API"), ("days", "days.rain"))
        assert tool.description == "3-day Forecast: Rain or shine"
        reply = await api.call(NAME, is_id=1)
        assert (reply.sent, "needs a `relay`" in reply.error) == (False, True)


async def test_apis_with_one_standard_name_are_told_apart(tmp_path):
    file = saved(tmp_path, [{"api_list": [API | {"api_name": name} for name in ("Rain", "/rain")]}])
    async with opened(tmp_path, toolbench=file) as api:
        assert api.tools[toolbench_name("Sky API", "/rain", api.tools)].description.startswith("/rain")


async def test_a_service_is_called_directly(tmp_path):
    async def echo(request):
        return web.json_response(
            [request.path_qs, *(request.headers[f"X-RapidAPI-{n}"] for n in ("Host", "Key"))]
        )

    async with serving(echo) as url:
        entry = {key: value for key, value in API.items() if key.endswith("parameters")}
        entry |= {"name": "3-day Forecast", "url": url + "/city/{id}"}
        file = saved(tmp_path / "Weather", {"tool_name": "Sky API", "api_list": [entry]})
        async with opened(
            tmp_path, toolbench=file, auth={"api_key": {"name": "X-RapidAPI-Key", "value": "k"}}
        ) as api:
            reply = await api.call(NAME, id=7, **{"from": "now"})
    assert json.loads(reply.body) == ["/city/7?from=now", url.removeprefix("http://"), "k"]
    assert api.tools[NAME].tags == ("Weather", "Sky API")


@pytest.mark.parametrize(
    ("method", "answer", "status", "body"),
    [
        ("GET", {"error": "", "response": "{'wet': True}"}, 200, b'{"wet": true}'),
        ("GET", {"error": "", "response": "dry"}, 200, b"dry"),
        ("GET", {"error": "Too many requests error...", "response": ""}, 429, b"Too many"),
        ("DELETE", {"error": "Message error...", "response": "gone"}, 502, b"gone"),
        ("GET", ["not a relay"], 502, b""),
    ],
)
async def test_a_relay_gets_its_envelope_and_is_unwrapped(tmp_path, method, answer, status, body):
    seen = []

    async def relay(request):
        seen.append((request.method, request.path, request.headers["toolbench_key"], await request.json()))
        return web.json_response(answer)

    file = saved(tmp_path, [{"api_list": [API | {"method": method}]}])
    async with (
        serving(relay) as url,
        opened(tmp_path, toolbench=file, relay={"url": f"{url}/virtual", "key": "hunter2"}) as api,
    ):
        reply = await api.call(NAME, is_id=7)
        assert "hunter2" not in api.request(NAME, is_id=7).model_dump_json()
    assert (reply.status, body in reply.body) == (status, True)
    assert api.tools[NAME].is_write == (method == "DELETE")
    envelope = {"category": "Weather", "tool_name": "sky_api", "api_name": "get_3_day_forecast", "strip": ""}
    envelope |= {"tool_input": '{"is_id":7}', "toolbench_key": "hunter2"}
    assert seen == [("POST", "/virtual", "hunter2", envelope)]


async def test_every_real_api_imports(tmp_path, data_dir):
    async with opened(tmp_path, toolbench=str(data_dir / "toolbench" / "queries")) as api:
        assert (len(api.tools), api.skipped) == (2479, [])
