import base64
import html
import json
import logging
import string
from urllib.parse import quote, quote_plus

import pytest
from aiohttp import web
from hypothesis import given
from hypothesis import strategies as st

from tests.support.calling import api, calling
from tests.support.rig import calls_of
from tests.support.scripted import call, say
from treecall.config import SourceConfig
from treecall.tools import Reply
from treecall.tools.auth.redaction import Redactor

SECRET = "s3/cr+t &<é\"\\n%41'😀~~~end"
ESCAPINGS = [
    str,
    lambda text: json.dumps(text)[1:-1],
    lambda text: json.dumps(text, ensure_ascii=False)[1:-1].replace("/", "\\/"),
    lambda text: "".join(f"\\u{ord(c):04X}" if c.isascii() else c for c in text),
    quote,
    html.escape,
    lambda text: "".join(f"&#{ord(c)};" for c in text),
]


async def cleaned(secret, body, content_type=""):
    return (await Redactor([secret]).reply(Reply(200, body, content_type))).body


@pytest.mark.parametrize("outer", ESCAPINGS)
@pytest.mark.parametrize("inner", [*ESCAPINGS, quote_plus])
def test_a_secret_is_found_under_two_layers_of_escapes(inner, outer):
    assert Redactor([SECRET]).text(f"a%20: {outer(inner(SECRET))}.\\n") == "a%20: [redacted].\\n"


@pytest.mark.parametrize("encode", [base64.b64encode, base64.urlsafe_b64encode, base64.encodebytes])
@pytest.mark.parametrize("offset", [45, 46, 47])
def test_a_secret_is_found_inside_longer_base64(encode, offset):
    text = json.dumps(encode(b"x" * offset + SECRET.encode() + b"and more").decode())
    before, after = json.loads(Redactor([SECRET]).text(text)).split("[redacted]")
    assert len(before) <= 63
    assert len(after) <= 16


@pytest.mark.parametrize(
    ("charset", "declared"),
    [("utf-16", False), ("utf-16-be", False), ("utf-32", False), ("latin-1", False), ("cp500", True)],
)
async def test_a_body_keeps_its_charset(charset, declared):
    body = '{"é": "pass\\/wörd"}'.encode(charset)
    body = await cleaned("pass/wörd", body, f"text/plain; charset={charset}" if declared else "")
    assert body.decode(charset) == '{"é": "[redacted]"}'


async def test_a_secret_is_found_anywhere_in_a_long_body():
    body = (b"-" * 1000 + quote(SECRET).encode()) * 1000
    assert await cleaned(SECRET, body) == (b"-" * 1000 + b"[redacted]") * 1000


async def test_a_body_without_a_secret_is_untouched():
    body = bytes(range(256)) * 4
    assert await cleaned(SECRET, body, "text/plain; charset=utf-16") == body


@pytest.mark.parametrize(
    ("secret", "value"), [("12345678", 12345678), ("nabcdefgh", "\nabcdefgh"), ("abcdefgh\\", 'abcdefgh"')]
)
def test_json_stays_valid_where_a_secret_is_not_plainly_in_a_string(secret, value):
    assert json.loads(Redactor([secret]).text(json.dumps([value, 1]))) == ["[redacted]", 1]


@given(st.text(string.ascii_letters + '\\"/%&;é0', min_size=8), st.text('\\"%&u0 '), st.booleans())
def test_json_stays_valid_and_loses_the_secret(secret, around, ensure_ascii):
    text = json.dumps({"echo": around + secret + around}, ensure_ascii=ensure_ascii)
    assert secret not in json.loads(Redactor([secret]).text(text))["echo"]


def test_short_secrets_do_not_shred_a_reply():
    auth = {"basic": {"username": "me", "password": "pw"}, "api_key": {"name": "k", "value": "test"}}
    redactor = Redactor.of([SourceConfig(name="a", openapi="a.yaml", auth=auth)])
    assert redactor.text("upward pw latest test bWU6cHc=") == "upward pw latest [redacted] [redacted]="


def test_secrets_are_found_at_any_depth_and_may_overlap():
    mcp = {"command": "server", "env": {"A": "Token abcdefgh", "KEY": "efghijkl", "DEBUG": "true"}}
    assert Redactor.of([SourceConfig(name="a", mcp=mcp)]).text("abcdefghijkl true") == "[redacted] true"


async def test_headers_are_redacted():
    async with (
        api(lambda request: web.Response(headers={"Link": f"<{request.raw_path}>"})) as (url, _),
        calling(url, auth={"api_key": {"name": "key", "value": SECRET, "in": "query"}}) as send,
    ):
        assert (await send()).headers == (("link", "</x?key=[redacted]>"),)


async def test_an_echoed_secret_reaches_no_prompt_record_log_or_file(rig, caplog):
    caplog.set_level(logging.DEBUG)
    secret = "tok-5f1c9a7e33d04b68"

    def echo(request):
        return web.json_response({"auth": request.headers["Authorization"], "url": str(request.url)})

    rig.shop.faults = {"/items/1": [echo], "/orders": [echo]}
    auth = {"bearer": secret, "api_key": {"name": "key", "value": secret, "in": "query"}}
    script = call("get_item", id=1), call("create_order", item=1), say("Done.")
    run = await rig.run(*script, auth=auth, writes="allow")
    assert len(calls_of(run)) == 2
    assert rig.model.prompt(-1).count("Bearer [redacted]") == 2
    assert secret not in f"{rig.model.requests} {run!r} {caplog.text}"
    stored = b"".join(path.read_bytes() for path in (rig.folder / "data").rglob("*") if path.is_file())
    assert b"[redacted]" in stored  # The events are among these bytes.
    assert secret.encode() not in stored


def with_word(word="airflow"):
    auth = {"basic": {"username": "etl", "password": word}, "api_key": {"name": "X-Site", "value": "4711"}}
    return Redactor.of([SourceConfig(name="a", openapi="a.yaml", auth=auth)])


@pytest.mark.parametrize(
    "text",
    [
        '{"name": "airflow", "key": "airflow", "author": "airflow", "id": 4711}',
        '{"kind": "secret", "airflow": 1}',
        "https://example.com/dags/airflow?owner=airflow",
        "How many DAGs does airflow own?",
    ],
)
async def test_an_ordinary_value_is_left_in_data(text):
    assert (await with_word().reply(Reply(200, text.encode()))).body.decode() == text


@pytest.mark.parametrize(
    "text",
    [
        '{"user": "etl", "password": "airflow"}',
        '{"key": "db_password", "value": "airflow"}',
        json.dumps({"extra": json.dumps({"secret": "airflow"})}),
        "<Password>airflow</Password>",
        "postgresql://other:airflow@db/x",
        "you sent etl:airflow",
        "The password is airflow.",
        '[["x-site", "4711"]]',
        "/next?X-Site=4711",
    ],
)
async def test_an_ordinary_value_is_masked_as_a_credential(text):
    body = (await with_word().reply(Reply(200, text.encode()))).body.decode()
    assert "[redacted]" in body and "airflow" not in body and "4711" not in body


async def test_an_ordinary_value_is_masked_in_errors_headers_and_as_a_number():
    assert (await with_word().reply(Reply(401, b"airflow is wrong"))).body == b"[redacted] is wrong"
    assert (await with_word().reply(Reply(headers=(("x-site", "4711"),), status=200))).headers == (
        ("x-site", "[redacted]"),
    )
    assert json.loads(with_word().data('{"id": 4711, "token": 4711}')) == {"id": 4711, "token": "[redacted]"}


@pytest.mark.parametrize("password", ["correct-horse-battery", "xK9mQ2vL", "qzkvtrwp", "p@ssword"])
def test_a_password_that_is_no_ordinary_value_is_masked_anywhere(password):
    assert with_word(password).data(f'["{password}"]') == '["[redacted]"]'
