import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.sources import opened
from treecall.errors import InvalidCall, SourceError
from treecall.tools.sources.postman.bodies import parse_example

HOST = "http://127.0.0.1:1"


def pairs(**values):
    return [{"key": key, "value": value} for key, value in values.items()]


def item(url="{{base}}/x", name="op", **request):
    return {
        "name": name,
        "request": {"url": url, "method": "POST" if "body" in request else "GET", **request},
    }


@pytest.fixture
def collection(tmp_path):
    async def collection(*items, variables=None, keys=None, **source):
        document = {"item": items, "variable": pairs(base=f"{HOST}/v1", **variables or {})} | (keys or {})
        (tmp_path / "c.json").write_text(json.dumps({"collection": document}))
        source |= {"variables": source.pop("configured", {})}
        async with opened(tmp_path, postman=str(tmp_path / "c.json"), **source) as api:
            return api

    return collection


async def test_folders_are_tags_and_saved_responses_give_outputs(collection):
    saved = [{"code": 404, "body": '{"error": 1}'}, {"code": 200, "body": '[{"user": {"id": 1}}]'}]
    api = await collection(
        {"name": "A", "item": [{"name": "B", "item": [item(name="List users") | {"response": saved}]}]}
    )
    assert (api.tools["list_users"].tags, api.tools["list_users"].outputs) == (
        ("A", "B"),
        ("user", "user.id"),
    )


async def test_variables_are_filled_in_or_become_required_arguments(collection):
    url = "{{base}}/{{team}}/:id/{{kind}}?v={{v}}&q=by:{{who}}&page=1"
    api = await collection(item(url), variables={"team": "a", "v": "1"}, configured={"v": "2"})
    assert (
        api.request("op", id="7", kind="k", who="a&b", page=3).url
        == f"{HOST}/v1/a/7/k?v=2&q=by%3Aa%26b&page=3"
    )
    assert api.tools["op"].schema["required"] == ["id", "kind", "who"]


async def test_a_url_may_be_an_object_and_disabled_entries_are_not_sent(collection):
    off = {"key": "off", "value": "{{x}}", "disabled": True}
    url = {"protocol": "http", "host": ["127", "0", "0", "1"], "port": "1", "path": ["a", ""], "query": [off]}
    request = (await collection(item(url, header=[off]))).request("op")
    assert (request.url, list(request.headers)) == (f"{HOST}/a/", ["Accept"])


async def test_an_unset_host_is_never_an_argument(collection):
    with pytest.raises(InvalidCall, match="base_url"):
        (await collection(item("https://{{tenant}}.test/x"))).request("op")
    assert (await collection(item("{{url}}/x"), base_url=f"{HOST}/v2")).request("op").url == f"{HOST}/v2/x"


async def test_credentials_are_neither_arguments_nor_copied(collection):
    header = pairs(Authorization="Bearer hunter2", Cookie="hunter2", Pass="hunter2", Other="{{t}}")
    auth = {"type": "apikey", "apikey": pairs(key="Pass", value="{{t}}")}
    body = {"mode": "raw", "raw": '{"password": "hunter2", "note": "{{t}}"}'}
    request = item("http://me:hunter2@127.0.0.1:1/x?api_key=hunter2&k={{t}}", header=header, body=body)
    tool = (await collection(request, variables={"t": "hunter2"}, keys={"auth": auth})).tools["op"]
    assert tool.endpoint.parameters == ()
    assert "hunter2" not in repr(vars(tool))


async def test_another_host_does_not_get_the_credentials(collection):
    api = await collection(item(), item(name="b"), item("http://127.0.0.1:2/", "c"), auth={"bearer": "t"})
    assert [one.operation for one in api.skipped] == ["c"]


async def test_json_with_comments_and_bare_variables_gives_a_schema(collection):
    raw = '{"n": {{n}}, // how many\n "link": "http://a/*b*/", /* x */ "to": [{"zip": 1},],}'
    api = await collection(item(body={"mode": "raw", "raw": raw}))
    assert api.request("op", n=2, to=[{"zip": "5"}]).body == '{"n":2,"to":[{"zip":5}]}'
    assert api.tools["op"].schema["required"] == ["n"]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.recursive(
        st.text('"\\/*{},] a') | st.integers(),
        lambda v: st.lists(v) | st.dictionaries(st.text("/{a"), v),
        max_leaves=8,
    )
)
def test_plain_json_is_read_as_it_is(value):
    assert parse_example(json.dumps(value)) == value


@pytest.mark.parametrize(
    ("body", "arguments", "sent"),
    [
        ({"mode": "urlencoded", "urlencoded": pairs(a="1")}, {"a": "x&"}, "a=x%26"),
        ({"mode": "formdata", "formdata": [{"key": "f", "type": "file"}]}, {"f": "x"}, 'filename="f"'),
        ({"mode": "raw", "raw": "<a/>", "options": {"raw": {"language": "xml"}}}, {"body": "<b/>"}, "<b/>"),
        ({"mode": "raw", "raw": "[1]"}, {"body": [2]}, "[2]"),
    ],
)
async def test_other_bodies(collection, body, arguments, sent):
    assert sent in (await collection(item(body=body))).request("op", **arguments).body


async def test_a_graphql_query_is_a_read_that_cannot_become_a_mutation(collection):
    query = "query($id: ID) { a(id: $id) }"
    api = await collection(
        item(body={"mode": "graphql", "graphql": {"query": query, "variables": '{"id": "1"}'}})
    )
    assert not api.tools["op"].is_write
    assert json.loads(api.request("op", query=query, variables={"id": "2"}).body)["variables"] == {"id": "2"}
    with pytest.raises(InvalidCall):
        api.request("op", query="mutation { b }")


async def test_a_bad_request_is_skipped_and_twins_are_numbered(collection):
    bad = [item(""), item("{{base}}/{{loop}}"), item(header=5), None]
    api = await collection(item(), *bad, item(), variables={"loop": "{{loop}}{{loop}}"})
    assert (list(api.tools), len(api.skipped)) == (["op", "op_2"], 4)


async def test_another_format_is_refused(collection):
    with pytest.raises(SourceError, match="export the collection"):
        await collection(keys={"item": None, "requests": []})


async def test_every_real_request_imports(tmp_path, data_dir):
    async with opened(tmp_path, postman=str(data_dir / "postman")) as api:
        assert api.skipped == []


async def test_a_plain_header_is_kept_unless_the_source_sets_it(collection):
    api = await collection(item(header=pairs(Version="2", Team="a")), headers={"team": "b"})
    assert api.tools["op"].schema["properties"] == {"Version": {"type": "string", "const": "2"}}
