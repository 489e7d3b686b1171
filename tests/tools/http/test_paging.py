"""Every way to page gives every row, or says that it cannot."""

import json
from contextlib import aclosing, asynccontextmanager

import pytest
from aiohttp import web
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.calling import api
from treecall.config import SourceConfig, parse_config
from treecall.errors import ConfigError
from treecall.tools import Catalog
from treecall.tools.http.paging.walk import read_all

INT, TEXT = "integer", "string"


def link_header(rows, cap, q, url):
    at = int(q.get("p", 0))
    links = [f'<{url}?p={at + cap}>; rel="next"'] if at + cap < len(rows) else []
    return web.json_response(
        rows[at : at + cap], headers={"Link": ", ".join([*links, f'<{url}>; rel="first"'])}
    )


def numbered(first):
    def answer(rows, cap, q, url):
        size = min(int(q.get("per_page", cap)), cap)
        at = max(int(q.get("page", first)) - first, 0) * size
        return rows[at : at + size]

    return answer


def by_offset(rows, cap, q, url):
    at = int(q.get("startAt", 0))
    return {"startAt": at, "total": len(rows), "rows": rows[at : at + cap]}


def by_bare_offset(rows, cap, q, url):
    return {"rows": rows[int(q.get("skip", 0)) :][:cap]}


def by_token(rows, cap, q, url):
    at = int(q.get("pageToken", "t0")[1:])
    return {"rows": rows[at : at + cap]} | ({"nextPageToken": f"t{at + cap}"} if at + cap < len(rows) else {})


def by_nested_cursor(rows, cap, q, url):
    at = int(q.get("cursor", "c0")[1:])
    cursor = f"c{at + cap}" if at + cap < len(rows) else ""
    return {"rows": rows[at : at + cap], "response_metadata": {"next_cursor": cursor}}


def by_next_url(rows, cap, q, url):
    at = int(q.get("at", 0))
    return {
        "count": len(rows),
        "next": f"/rows?at={at + cap}" if at + cap < len(rows) else None,
        "rows": rows[at : at + cap],
    }


def by_last_id(rows, cap, q, url):
    rest = [row for row in rows if row["id"] > int(q.get("starting_after", 0))]
    return {"rows": rest[:cap], "has_more": len(rest) > cap}


def odata(rows, cap, q, url):
    rows, at = rows[:2] if "top" in q else rows, int(q.get("skip", 0))
    return {"rows": rows[at : at + cap]}


def with_other_totals(rows, cap, q, url):
    page = rows[int(q.get("from", 0)) :][:cap]
    return {"_shards": {"total": 1}, "total": {"value": len(rows)}, "rows": page}


def with_a_longer_list(rows, cap, q, url):
    return by_bare_offset(rows, cap, q, url) | {"included": rows_of(20 if rows else 0)}


def after_an_empty_page(rows, cap, q, url):
    return by_token(rows, cap, q, url) if q else {"nextPageToken": "t0"}


STYLES = {
    "a top that bounds the list": (odata, {"query": {"skip": INT, "top": INT}}),
    "other totals": (with_other_totals, {"query": {"from": INT, "size": INT}}),
    "a longer list beside the rows": (with_a_longer_list, {"query": {"skip": INT}}),
    "a first page with no list": (after_an_empty_page, {"query": {"pageToken": TEXT}}),
    "a time beside pages": (numbered(1), {"query": {"from": INT, "page": INT, "per_page": INT}}),
    "link header": (link_header, {}),
    "pages from 1": (numbered(1), {"query": {"page": INT, "per_page": INT}}),
    "pages from 0": (numbered(0), {"query": {"page": INT, "per_page": INT}}),
    "offset": (by_offset, {"query": {"startAt": INT, "maxResults": INT}}),
    "offset with no total": (by_bare_offset, {"query": {"skip": INT, "limit": INT}}),
    "required offset": (
        by_bare_offset,
        {"query": {"skip": INT, "limit": INT}, "required": ["skip", "limit"]},
    ),
    "token": (by_token, {"query": {"pageToken": TEXT}}),
    "cursor in a body": (by_nested_cursor, {"method": "POST", "body": {"cursor": TEXT, "limit": INT}}),
    "next URL": (by_next_url, {}),
    "last id": (by_last_id, {"query": {"starting_after": TEXT, "limit": INT}}),
}


@asynccontextmanager
async def listing(tmp_path, answer, endpoint, **more):
    async def handler(request):
        reply = answer({**request.query, **json.loads(await request.text() or "{}")}, f"{url}/rows")
        return reply if isinstance(reply, web.Response) else web.json_response(reply)

    async with api(handler) as (url, received):
        http = {"url": f"{url}/rows", "description": "Rows", **endpoint}
        source = SourceConfig(name="rows", http=http, read_only=["*"], retries=0, **more)
        async with aclosing(await Catalog.load([source], tmp_path)) as catalog:
            (tool,) = catalog.tools.values()

            async def read(**arguments):
                reply = await read_all(catalog, tool, arguments, lambda one: catalog.send(one, write=False))
                return json.loads(reply.body) if reply.ok else reply.error

            yield read, received


def rows_of(count):
    return [{"id": n} for n in range(1, count + 1)]


@pytest.mark.parametrize("style", STYLES)
@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(count=st.integers(0, 13), cap=st.integers(1, 6))
async def test_every_row_comes_once_and_in_order_whatever_the_servers_cap(tmp_path, style, count, cap):
    answer, endpoint = STYLES[style]
    async with listing(tmp_path, lambda *asked: answer(rows_of(count), cap, *asked), endpoint) as (read, _):
        whole = await read()

    assert (whole["rows"] if isinstance(whole, dict) else whole) == rows_of(count)


async def test_a_page_that_is_asked_for_is_all_that_is_read(tmp_path):
    answer, endpoint = STYLES["pages from 1"]
    async with listing(tmp_path, lambda *asked: answer(rows_of(9), 2, *asked), endpoint) as (read, received):
        assert (await read(page=2), len(received)) == (rows_of(4)[2:], 1)


async def test_a_link_to_another_origin_is_not_followed(tmp_path):
    async with api() as (elsewhere, visited):
        page = {"rows": rows_of(2), "next": f"{elsewhere}/rows?at=2"}
        async with listing(tmp_path, lambda *_: page, {}) as (read, _):
            assert "another address" in await read()
    assert visited == []


@pytest.mark.parametrize(
    ("later", "cause"),
    [
        (lambda: web.Response(status=500), "page 2 failed"),
        (lambda: web.Response(text="<html>"), "not JSON"),
        (lambda: by_offset(rows_of(9), 2, {}, ""), "same page again"),
        (lambda: {"total": 9, "rows": []}, "has 9 rows"),
        (lambda: {"ok": False, "error": "internal_error"}, "page 2 is an error"),
    ],
)
async def test_a_part_is_never_passed_off_as_the_whole(tmp_path, later, cause):
    def answer(query, url):
        return later() if "startAt" in query else by_offset(rows_of(9), 2, query, url)

    async with listing(tmp_path, answer, STYLES["offset"][1]) as (read, _):
        assert cause in await read()


async def test_rows_in_maps_are_joined_and_no_old_cursor_is_left(tmp_path):
    def answer(query, url):
        if query:
            return {"zones": {"b": {"rows": [3]}, "c": {"rows": [4]}}}
        return {"zones": {"a": {"rows": [1]}, "b": {"rows": [2]}}, "paging": {"next": {"after": "t"}}}

    async with listing(tmp_path, answer, {"query": {"after": TEXT}}) as (read, _):
        assert await read() == {"zones": {"a": {"rows": [1]}, "b": {"rows": [2, 3]}, "c": {"rows": [4]}}}


async def test_a_last_id_that_leads_back_is_an_error(tmp_path):
    def answer(query, url):
        return [row for row in rows_of(9)[::-1] if row["id"] > int(query.get("since_id", 0))][:3]

    async with listing(tmp_path, answer, {"query": {"since_id": INT, "count": INT}}) as (read, _):
        assert "leads back" in await read()


async def test_the_last_id_may_go_by_another_name(tmp_path):
    rows = [{"uuid": f"u{n}"} for n in range(7)]

    def answer(query, url):
        return [row for row in rows if row["uuid"] > query.get("starting_after", "")][:3]

    async with listing(tmp_path, answer, {"query": {"starting_after": TEXT, "limit": INT}}) as (read, _):
        assert await read() == rows


async def test_pages_are_not_the_same_because_their_rows_share_an_id(tmp_path):
    rows = [{"uid": "ada", "n": n} for n in range(7)]

    def answer(query, url):
        return rows[int(query.get("skip", 0)) :][:3]

    async with listing(tmp_path, answer, {"query": {"skip": INT, "limit": INT}}) as (read, _):
        assert await read() == rows


async def test_a_record_is_not_a_page(tmp_path):
    record = {"id": 1, "tags": ["a"], "next": "/shows/1/episodes/2", "refunds": {"has_more": True}}
    async with listing(tmp_path, lambda *_: record, {}) as (read, received):
        assert (await read(), len(received)) == (record, 1)


async def test_a_source_can_say_how_its_lists_page(tmp_path):
    def answer(query, url):
        at = int(query.get("ab", "0"))
        return {"weiter": {"bei": str(at + 2) if at < 4 else None}, "zeilen": rows_of(6)[at : at + 2]}

    paging = {"*": {"style": "cursor", "argument": "ab", "next": "weiter.bei", "rows": "zeilen"}}
    async with listing(tmp_path, answer, {"query": {"ab": TEXT}}, paging=paging) as (read, _):
        assert (await read())["zeilen"] == rows_of(6)


def test_a_style_needs_its_argument():
    with pytest.raises(ConfigError, match="needs `argument`"):
        parse_config({"sources": [{"name": "a", "openapi": "a.yaml", "paging": {"*": {"style": "page"}}}]})
