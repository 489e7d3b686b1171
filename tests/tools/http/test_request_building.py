import json
from email import message_from_string
from urllib.parse import parse_qs, unquote, urlsplit

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from treecall.errors import InvalidCall

FORM = "application/x-www-form-urlencoded"
STRING = {"type": "string"}
LIST, OBJECT = ["a", "b"], {"G": 2, "R": 1}
SWAGGER = {"swagger": "2.0"}


def fields(required=(), **properties):
    return {"type": "object", "properties": properties, "required": list(required)}


@pytest.mark.parametrize(
    ("keys", "value", "query"),
    [
        ({}, LIST, "v=a&v=b"),
        ({}, OBJECT, "G=2&R=1"),
        ({}, True, "v=true"),
        ({}, 5.0, "v=5"),
        ({}, "a b&c=é", "v=a%20b%26c%3D%C3%A9"),
        ({"style": "form", "explode": False}, LIST, "v=a,b"),
        ({"explode": False}, ["a,b", "c"], "v=a%2Cb,c"),
        ({"explode": False}, OBJECT, "v=G,2,R,1"),
        ({"style": "spaceDelimited"}, LIST, "v=a%20b"),
        ({"style": "pipeDelimited"}, LIST, "v=a%7Cb"),
        ({"style": "deepObject"}, {"eq": "x"}, "v%5Beq%5D=x"),
        ({"allowReserved": True}, "a/b:c&d#", "v=a/b:c%26d%23"),
    ],
)
async def test_query_styles(operation, keys, value, query):
    _, call = await operation({"name": "v", "in": "query", "schema": {}, **keys})
    assert urlsplit(call(v=value).url).query == query


@pytest.mark.parametrize(
    ("style", "explode", "written"),
    [
        ("simple", False, ["a", "a,b", "G,2,R,1"]),
        ("simple", True, ["a", "a,b", "G=2,R=1"]),
        ("label", False, [".a", ".a,b", ".G,2,R,1"]),
        ("label", True, [".a", ".a.b", ".G=2.R=1"]),
        ("matrix", False, [";v=a", ";v=a,b", ";v=G,2,R,1"]),
        ("matrix", True, [";v=a", ";v=a;v=b", ";G=2;R=1"]),
    ],
)
async def test_path_styles(operation, style, explode, written):
    parameter = {"name": "v", "in": "path", "schema": {}, "style": style, "explode": explode}
    _, call = await operation(parameter, path="/x/{v}")
    assert [call(v=value).url.rpartition("/")[2] for value in ("a", LIST, OBJECT)] == written


@pytest.mark.parametrize(
    ("collection", "query"),
    [(None, "v=a,b"), ("ssv", "v=a b"), ("tsv", "v=a\tb"), ("pipes", "v=a|b"), ("multi", "v=a&v=b")],
)
async def test_swagger_collection_formats(operation, collection, query):
    parameter = {"name": "v", "in": "query", "type": "array", "items": STRING, "collectionFormat": collection}
    _, call = await operation(parameter, document=SWAGGER)
    assert unquote(urlsplit(call(v=LIST).url).query) == query


async def test_a_parameter_with_content_is_written_in_that_type(operation):
    _, call = await operation({"name": "v", "in": "query", "content": {"application/json": {"schema": {}}}})
    assert unquote(call(v={"a": 1}).url).endswith('?v={"a":1}')


async def test_a_required_header_is_checked_and_sent(operation):
    _, call = await operation({"name": "X-Tenant", "in": "header", "required": True, "schema": STRING})
    assert call(**{"X-Tenant": "acme"}).headers["X-Tenant"] == "acme"
    with pytest.raises(InvalidCall, match="Missing required argument `X-Tenant`"):
        call()
    with pytest.raises(InvalidCall, match="one line"):
        call(**{"X-Tenant": "a\r\nX-Admin: 1"})


async def test_a_cookie_cannot_add_another(operation):
    _, call = await operation({"name": "theme", "in": "cookie", "schema": STRING})
    assert call(theme="dark; admin").headers["Cookie"] == "theme=dark%3B%20admin"


@pytest.mark.parametrize(
    "value",
    ["", "/", ".", "..", "../admin", "a/../..", "..\\a", "%2e%2e", "%252E%252E%252Fa", "..;/a", "a//b", "./"],
)
async def test_a_write_cannot_leave_its_path(operation, value):
    _, call = await operation(path="/files/{name}", method="delete")
    with pytest.raises(InvalidCall, match="`name` cannot be"):
        call(name=value)


async def test_a_read_may_leave_its_last_segment_empty(operation):
    _, call = await operation(path="/files/{name}", method="get")
    assert call(name="").url == call(name=".").url == "http://127.0.0.1:1/files/"


async def test_any_text_arrives_as_the_one_value_that_it_was(operation):
    _, call = await operation({"name": "q", "in": "query", "schema": STRING}, path="/a/{p}/b")

    @given(st.text(), st.text())
    @settings(suppress_health_check=list(HealthCheck))
    def check(segment, query):
        url = urlsplit(call(p=f"x{segment}x".replace("..", ""), q=query).url)
        assert url.netloc == "127.0.0.1:1"
        assert [unquote(part) for part in url.path.split("/")] == [
            "",
            "a",
            f"x{segment}x".replace("..", ""),
            "b",
        ]
        assert parse_qs(url.query, keep_blank_values=True) == {"q": [query]}

    check()


async def test_a_query_or_fragment_in_the_path_key_is_understood(operation):
    _, call = await operation({"name": "q", "in": "query", "schema": STRING}, path="/x?beta=true#second")
    assert call(q="a").url == "http://127.0.0.1:1/x?beta=true&q=a"


@pytest.mark.parametrize(
    ("schema", "value"),
    [
        ({"type": "array", "items": STRING}, LIST),
        ({"oneOf": [fields(a=STRING), fields(b=STRING)]}, {"b": "x"}),
        ({"anyOf": [STRING, {"type": "integer"}]}, "x"),
        ({"type": "object"}, {"any": 1}),
        ({}, [1, {"a": None}]),
    ],
)
async def test_a_body_without_fixed_fields_is_the_argument_body(operation, schema, value):
    tool, call = await operation(body=schema)
    assert list(tool.parameters["properties"]) == ["body"]
    assert json.loads(call(body=value).body) == value


async def test_the_fields_of_all_of_sit_beside_the_parameters_under_their_exact_names(operation):
    body = {"allOf": [fields(["spaceName"], spaceName=STRING), fields(sessionInfo=STRING)]}
    _, call = await operation(body=body)
    assert call(spaceName="a", sessionInfo="b").body == '{"sessionInfo":"b","spaceName":"a"}'
    with pytest.raises(InvalidCall, match="Missing required argument `spaceName`"):
        call(sessionInfo="b")


async def test_an_optional_body_is_whole_or_absent(operation):
    content = {"application/json": {"schema": fields(["a"], a=STRING, b=STRING)}}
    _, call = await operation(requestBody={"required": False, "content": content})
    assert call().body is None
    with pytest.raises(InvalidCall, match="`a`"):
        call(b="x")


async def test_only_a_clash_renames_an_argument(operation):
    query = {"name": "id", "in": "query", "schema": STRING}
    _, call = await operation(query, path="/x/{id}", body=fields(id=STRING, name=STRING))
    request = call(id="1", query_id="2", body_id="3", name="n")
    assert (request.url, json.loads(request.body)) == (
        "http://127.0.0.1:1/x/1?id=2",
        {"id": "3", "name": "n"},
    )


async def test_the_order_of_arguments_changes_nothing(operation):
    _, call = await operation(body=fields(a={}, b={}), media="multipart/form-data")
    assert call(a={"x": 1, "y": 2}, b=1) == call(b=1, a={"y": 2, "x": 1})


async def test_a_nested_form_is_bracketed(operation):
    media = {"schema": fields(items={}, name=STRING), "encoding": {"items": {"style": "deepObject"}}}
    _, call = await operation(requestBody={"content": {FORM: media}})
    request = call(name="a&b", items=[{"price": "p", "taxed": True}])
    assert request.headers["Content-Type"] == FORM
    assert parse_qs(request.body) == {"items[0][price]": ["p"], "items[0][taxed]": ["true"], "name": ["a&b"]}


async def test_multipart_has_files_json_and_repeated_fields(operation):
    body = fields(file={"type": "string", "format": "binary"}, meta={}, tags={})
    _, call = await operation(body=body, media="multipart/form-data")
    request = call(file="hello", meta={"a": 1}, tags=LIST)
    parts = message_from_string(f"Content-Type: {request.headers['Content-Type']}\n\n{request.body}")
    assert [
        (part.get_filename(), part.get_content_type(), part.get_payload()) for part in parts.get_payload()
    ] == [
        ("file", "application/octet-stream", "hello"),
        (None, "application/json", '{"a":1}'),
        (None, "text/plain", "a"),
        (None, "text/plain", "b"),
    ]


async def test_swagger_form_data(operation):
    _, call = await operation({"name": "n", "in": "formData", "type": "integer"}, document=SWAGGER)
    assert (call(n=1).headers["Content-Type"], call(n=1).body) == (FORM, "n=1")


async def test_a_text_body_is_sent_as_it_is(operation):
    _, call = await operation(body=fields(a=STRING), media="application/xml")
    assert call(body='<a b="c"/>').body == '<a b="c"/>'


@pytest.mark.parametrize(
    ("path", "written"), [("/files/{name}", "reports%2Fmarch.md"), ("/files/{+name}", "reports/march.md")]
)
async def test_a_path_argument_can_name_a_file_in_a_folder(operation, path, written):
    _, call = await operation(path=path, method="put")
    assert call(name="reports/march.md").url == f"http://127.0.0.1:1/files/{written}"


async def test_the_cookie_style_escapes_only_what_would_end_the_cookie(operation):
    _, call = await operation({"name": "c", "in": "cookie", "style": "cookie", "schema": STRING})
    assert call(c="a%20=b;d\n").headers["Cookie"] == "c=a%20=b%3Bd%0A"


async def test_text_of_any_media_type_is_sent_raw(operation):
    _, call = await operation(body=STRING, media="*/*")
    assert call(body="a").body == "a"


async def test_an_enum_wins_over_a_pattern_that_contradicts_it(operation):
    _, call = await operation(body=fields(language={"enum": ["fi-FI"], "pattern": "^[a-z]+_[A-Z]+$"}))
    assert call(language="fi-FI").body == '{"language":"fi-FI"}'


@pytest.mark.parametrize("name", ["tenant", "version"])
async def test_an_exploded_object_cannot_override_what_is_fixed(load, name):
    parameters = [{"name": one, "in": "query", "schema": {}} for one in ("tenant", "filter")]
    paths = {"/x?version=2": {"get": {"operationId": "op", "parameters": parameters}}}
    catalog = await load({"paths": paths}, fixed={"tenant": "acme"})
    with pytest.raises(InvalidCall, match=f"cannot hold `{name}`"):
        catalog.prepare(catalog.tools["op"], {"filter": {name: "other"}})


async def test_a_placeholder_in_the_query_takes_any_text(operation):
    _, call = await operation(path="/x?q={q}")
    assert urlsplit(call(q="../a//b&c").url).query == "q=..%2Fa%2F%2Fb%26c"


@pytest.mark.parametrize("encoding", [{}, {"explode": False}, {"style": "deepObject"}])
async def test_an_update_empties_a_list_in_a_form_and_a_create_leaves_it_out(operation, encoding):
    media = {"schema": fields(tags={"type": "array"}, name=STRING), "encoding": {"tags": encoding}}
    for method, body in (("patch", "name=a&tags="), ("post", "name=a")):
        _, call = await operation(method=method, requestBody={"content": {FORM: media}})
        assert call(name="a", tags=[]).body == body


async def test_an_update_empties_a_list_wherever_it_has_no_items_to_write(operation):
    nested = {"schema": fields(card={}, meta={}), "encoding": {"card": {"style": "deepObject"}}}
    _, call = await operation(method="put", requestBody={"content": {FORM: nested}})
    sent = parse_qs(call(card={"tags": []}, meta={"tags": []}).body, keep_blank_values=True)
    assert sent == {"card[tags]": [""], "meta": ['{"tags":[]}']}
    _, call = await operation(method="put", body=fields(tags={}), media="multipart/form-data")
    assert 'name="tags"\r\n\r\n\r\n' in call(tags=[]).body
    _, call = await operation({"name": "tags", "in": "query", "schema": {}}, method="put")
    assert call(tags=[]).url.endswith("?tags=")
