"""Every way to page gives every row, or says that it cannot."""

import itertools
import json
from contextlib import aclosing, asynccontextmanager
from functools import partial

import pytest
from aiohttp import web
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.calling import api
from treecall.config import SourceConfig, parse_config
from treecall.errors import ConfigError
from treecall.tools import Catalog
from treecall.tools.http.paging.walk import read_pages, whole_reply
from treecall.tools.resources.records import at as value_at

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
        asked = {**request.query, **json.loads(await request.text() or "{}")}
        if "Range" in request.headers:
            asked["Range"] = request.headers["Range"]
        reply = answer(asked, f"{url}/rows")
        return reply if isinstance(reply, web.Response) else web.json_response(reply)

    async with api(handler) as (url, received):
        http = {"url": f"{url}/rows", "description": "Rows", **endpoint}
        source = SourceConfig(name="rows", http=http, read_only=["*"], **{"retries": 0} | more)
        async with aclosing(await Catalog.load([source], tmp_path)) as catalog:
            (tool,) = catalog.tools.values()

            async def read(wants_more=None, **arguments):
                """Gives the list, or else its shortfall."""
                send = partial(catalog.send, write=False)
                read.listing = found = await read_pages(catalog, tool, arguments, send, wants_more)
                reply = await whole_reply(found)
                if found.shortfall or not reply.ok:
                    return found.shortfall or (reply.failure.reason if reply.failure else reply.status)
                return json.loads(reply.body) if "/json" in reply.content_type else reply.body.decode()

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
        page = {"rows": rows_of(2), "next": f"{elsewhere}/others?at=2"}
        async with listing(tmp_path, lambda *_: page, {}) as (read, _):
            assert "another address" in await read()
    assert visited == []


@pytest.mark.parametrize(
    ("later", "cause"),
    [
        (lambda: web.Response(status=500), "page 2 failed"),
        (lambda: web.Response(text="<html>"), "page 2 is a web page"),
        (lambda: by_offset(rows_of(9), 2, {}, ""), "same page again"),
        (lambda: {"total": 9, "rows": []}, "has 9 rows"),
        (lambda: web.Response(), "page 2 has no body"),
        (lambda: web.Response(status=202), "still preparing"),
        (lambda: web.Response(text='{"rows": [{"id": 3}, {"i'), "page 2 is cut off"),
        (lambda: {"message": "Slow down."}, "page 2 is an error: Slow down"),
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


ALL = rows_of(250)
OFFSET = {"query": {"offset": INT, "limit": INT}}
PAGES = {"query": {"page": INT, "per_page": INT}}
LIMIT = {"query": {"limit": INT}}


def window(query, rows=ALL, cap=100):
    return rows[int(query.get("offset", 0)) :][: min(int(query.get("limit", 20)), cap)]


def typed(text, content_type):
    return web.Response(text=text, content_type=content_type)


def as_csv(rows):
    return "id;note\n" + "".join(f'{row["id"]};"a;\nb"\n' for row in rows)


def as_xml(rows):
    items = "".join(f'<x:row id="{row["id"]}"><tag>a</tag><tag>b</tag></x:row>' for row in rows)
    return f'<list xmlns:x="urn:x"><rows>{items}</rows></list>'


def as_lines(rows):
    return "".join(json.dumps(row, separators=(",", ":")) + "\n" for row in rows)


def as_keyed(rows):
    return {"users": {f"u{row['id']}": {"age": row["id"], "tags": ["a"]} for row in rows}}


@pytest.mark.parametrize("count", [1, 101, 200, 250])
@pytest.mark.parametrize(
    ("write", "content_type"),
    [(as_csv, "text/csv"), (as_xml, "application/xml"), (as_lines, "application/x-ndjson"), (as_keyed, "")],
)
async def test_pages_in_any_format_are_joined_in_that_format(tmp_path, write, content_type, count):
    def answer(query, url):
        page = write(window(query, rows_of(count)))
        return typed(page, content_type) if content_type else page

    async with listing(tmp_path, answer, OFFSET) as (read, _):
        assert await read() == write(rows_of(count))
        assert sum(len(value_at(page.value, page.path)) for page in read.listing.pages) == count
        assert await read(limit=3) == write(rows_of(min(count, 3)))


@pytest.mark.parametrize("row", [lambda n: {"id": 7, "version": n}, lambda n: {"id": n % 120, "version": n}])
async def test_rows_that_share_an_id_are_all_kept(tmp_path, row):
    rows = [row(n) for n in range(250)]
    async with listing(tmp_path, lambda query, _: window(query, rows), OFFSET) as (read, _):
        assert await read() == rows


@pytest.mark.parametrize("field", ["id", "reading"])
async def test_a_clock_in_the_rows_is_no_change_of_the_list(tmp_path, field):
    clock = itertools.count()

    def answer(query, url):
        return [{field: row["id"], "now": next(clock)} for row in window(query)]

    async with listing(tmp_path, answer, OFFSET) as (read, _):
        assert [row[field] for row in await read()] == list(range(1, 251))


async def test_a_server_that_ignores_the_offset_is_asked_for_a_larger_page(tmp_path):
    async with listing(tmp_path, lambda query, _: ALL[: int(query["limit"])], OFFSET) as (read, _):
        assert await read() == ALL
    async with listing(tmp_path, lambda *_: ALL[:100], OFFSET) as (read, _):
        assert "looks like a cap" in await read()
    async with listing(tmp_path, lambda *_: ALL[:37], OFFSET) as (read, received):
        assert (await read(), len(received)) == (ALL[:37], 2)


@pytest.mark.parametrize("refuses", [False, True])
async def test_a_server_may_take_only_offsets_that_begin_a_page(tmp_path, refuses):
    def answer(query, url):
        start = int(query.get("offset", 0))
        return web.Response(status=400) if refuses and start % 100 else ALL[start - start % 100 :][:100]

    async with listing(tmp_path, answer, OFFSET) as (read, _):
        assert await read() == ALL


@pytest.mark.parametrize(("unit", "total"), [("", 250), ("items", 250), ("", "*")])
async def test_a_content_range_is_continued(tmp_path, unit, total):
    def answer(query, url):
        start = int(query.get("Range", "0-").removeprefix(f"{unit}=").partition("-")[0])
        rows = ALL[start:][:100]
        span = f"{unit} {start}-{start + len(rows) - 1}/{total}".strip()
        return web.json_response(rows, status=206, headers={"Content-Range": span})

    async with listing(tmp_path, answer, {}) as (read, received):
        assert (await read(), len(received)) == (ALL, 3)
    async with listing(tmp_path, lambda _, url: answer({}, url), {}) as (read, _):
        assert isinstance(await read(), str)


@pytest.mark.parametrize(("count", "requests"), [(7, 1), (250, 1), (2500, 2)])
async def test_with_only_a_limit_the_page_is_made_large_enough(tmp_path, count, requests):
    rows = rows_of(count)
    async with listing(tmp_path, lambda query, _: window(query, rows, count), LIMIT) as (read, received):
        assert (await read(), len(received)) == (rows, requests)


@pytest.mark.parametrize(
    ("answer", "endpoint", "cause"),
    [
        (lambda query, _: window(query), LIMIT, "exactly 100 rows"),
        (lambda *_: ALL[:50], {"query": {"seite": INT}}, "`seite` may choose a page"),
        (lambda *_: {"rows": ALL[:50], "weiter": "x"}, {"query": {"cursor": TEXT}}, "exactly 50 rows"),
        (lambda *_: {"rows": ALL[:7], "has_more": True}, {}, "has more rows"),
        (lambda *_: {"rows": ALL[:7], "next_token": "x"}, {}, "has more rows"),
        (lambda *_: {"rows": ALL[:7], "LastEvaluatedKey": {"id": 7}}, {}, "has more rows"),
        (lambda *_: {"rows": ALL[:7], "page": 1, "pages": 3}, {}, "has more rows"),
        (lambda *_: {"rows": ALL[:7], "total": 250}, {}, "has 250 rows"),
        (lambda *_: {"rows": ALL[:7], "total": 7, "incomplete_results": True}, {}, "incomplete"),
        (lambda *_: {"rows": ALL[:7], "errors": [{"message": "A shard is down"}]}, {}, "incomplete"),
        (lambda *_: typed("A line\nand another", "text/plain"), OFFSET, "only the first page"),
    ],
)
async def test_a_cap_that_cannot_be_passed_keeps_its_rows_and_is_named(tmp_path, answer, endpoint, cause):
    async with listing(tmp_path, answer, endpoint) as (read, _):
        assert cause in await read() and read.listing.is_capped


async def test_a_total_that_is_a_lower_bound_is_no_end(tmp_path):
    def answer(query, url):
        return {"hits": {"total": {"value": 200, "relation": "gte"}, "hits": window(query)}}

    async with listing(tmp_path, answer, OFFSET) as (read, _):
        assert (await read())["hits"]["hits"] == ALL and read.listing.pages[0].total is None


async def test_rows_past_a_lower_bound_may_be_out_of_reach(tmp_path):
    def answer(query, url):
        hits = {"total": {"value": 200, "relation": "gte"}, "hits": window(query)}
        return web.Response(status=400) if int(query.get("offset", 0)) + 100 > 200 else {"hits": hits}

    async with listing(tmp_path, answer, OFFSET) as (read, _):
        assert "past the first 200" in await read() and read.listing.is_capped


async def test_a_text_argument_can_take_the_last_id(tmp_path):
    def answer(query, url):
        rest = [{"id": f"f{n}"} for n in range(int(query.get("after", "f-1")[1:]) + 1, 250)]
        return {"data": rest[:100], "last_id": rest[:100][-1]["id"], "has_more": len(rest) > 100}

    async with listing(tmp_path, answer, {"query": {"after": TEXT, "limit": INT}}) as (read, received):
        assert (len((await read())["data"]), len(received)) == (250, 3)


@pytest.mark.parametrize("endpoint", [{}, {"query": {"cursor": TEXT}}])
async def test_a_link_to_an_inner_host_is_followed_at_our_own_origin(tmp_path, endpoint):
    async with api() as (inner, visited):

        def answer(query, url):
            start = int(query.get("cursor", "c0")[1:])
            link = f"{inner}/v1/rows?cursor=c{start + 100}" if start < 200 else None
            return {"next": link, "results": ALL[start:][:100]}

        async with listing(tmp_path, answer, endpoint) as (read, _):
            assert await read() == {"next": None, "results": ALL}
    assert visited == []


async def test_links_may_be_records(tmp_path):
    def answer(query, url):
        start = int(query.get("at", 0))
        links = [{"rel": "next", "href": f"{url}?at={start + 1}"}] if start < 2 else []
        return {"servers": ALL[start : start + 1], "links": [{"rel": "self", "href": url}, *links]}

    async with listing(tmp_path, answer, {}) as (read, _):
        assert (await read())["servers"] == ALL[:3]


async def test_a_403_is_waited_out_only_if_it_says_for_how_long(tmp_path):
    refusals = [web.Response(status=403, headers={"Retry-After": "0.01"})]

    def answer(query, url):
        return refusals.pop() if refusals and int(query.get("offset", 0)) > 150 else window(query)

    async with listing(tmp_path, answer, OFFSET, retries=2) as (read, _):
        assert await read() == ALL
        refusals.append(web.Response(status=403))
        assert "page 3 failed: HTTP 403" in await read()


@pytest.mark.parametrize(
    ("first", "endpoint", "cause"),
    [
        (lambda: {"ok": False}, {}, "an error"),
        (lambda: {"success": False, "rows": [], "message": "No scope"}, OFFSET, "an error: No scope"),
        (lambda: {"data": None, "errors": [{"message": "No scope"}]}, OFFSET, "an error: No scope"),
        (lambda: {"status": "error"}, OFFSET, "an error"),
        (lambda: typed("<error>No scope</error>", "text/xml"), OFFSET, "an error: No scope"),
        (lambda: typed("<html>Sign in</html>", "text/html"), OFFSET, "a web page"),
        (lambda: typed(json.dumps(ALL)[:500], "application/json"), {}, "cut off"),
        (lambda: typed(json.dumps(ALL)[:500], "text/plain"), OFFSET, "cut off"),
        (lambda: typed(as_xml(ALL)[:500], "text/xml"), OFFSET, "cut off"),
        (lambda: web.Response(status=202), OFFSET, "still preparing"),
    ],
)
async def test_a_first_page_that_failed_with_a_200_is_an_error(tmp_path, first, endpoint, cause):
    async with listing(tmp_path, lambda *_: first(), endpoint) as (read, _):
        assert cause in await read() and not read.listing.is_capped


@pytest.mark.parametrize(
    "reply",
    [
        {"status": "failed", "error": "The job ran out of memory"},
        {"id": 1, "ok": False},
        {"owner": {"id": 1}, "author": {"id": 2}, "editor": {"id": 3}},
        ALL[:100],
    ],
)
async def test_a_reply_with_no_sign_of_more_is_left_as_it_is(tmp_path, reply):
    async with listing(tmp_path, lambda *_: reply, {}) as (read, received):
        assert (await read(), read.listing.pages[0].value, len(received)) == (reply, reply, 1)


@pytest.mark.parametrize(("limit", "requests"), [(5, 1), (100, 1), (130, 2), (999, 3), (0, 1)])
async def test_a_limit_is_honoured(tmp_path, limit, requests):
    async with listing(tmp_path, lambda q, _: {"rows": window(q), "total": 250}, OFFSET) as (read, received):
        assert ((await read(limit=limit))["rows"], len(received)) == (ALL[:limit], requests)


async def test_a_size_that_is_a_filter_is_no_limit(tmp_path):
    def answer(query, url):
        return ALL[:17] if query.get("size", "9") == "9" else []

    async with listing(tmp_path, answer, {"query": {"size": INT}}) as (read, _):
        assert await read(size=9) == await read() == ALL[:17]


@pytest.mark.parametrize(
    ("count", "total", "requests"),
    [(7, True, 1), (200, True, 2), (250, True, 3), (0, False, 1), (7, False, 2), (250, False, 3)],
)
async def test_no_request_is_wasted(tmp_path, count, total, requests):
    def answer(query, url):
        return {"rows": window(query, rows_of(count))} | ({"total": count} if total else {})

    async with listing(tmp_path, answer, OFFSET) as (read, received):
        assert ((await read())["rows"], len(received)) == (rows_of(count), requests)


async def test_a_reader_may_stop_early_with_no_shortfall(tmp_path):
    async def wants_more(pages):
        return len(pages) < 2

    async with listing(tmp_path, lambda q, _: {"rows": window(q), "total": 250}, OFFSET) as (read, received):
        assert ((await read(wants_more))["rows"], len(received)) == (ALL[:199], 2)


async def test_a_reader_that_counts_rows_is_not_shown_them_again_after_a_shift(tmp_path):
    shown = []

    async def wants_more(pages):
        shown.extend(pages[-1].rows)
        return len(shown) < 150

    async with listing(tmp_path, lambda q, _: window(q, ALL[bool(shown) :]), OFFSET) as (read, _):
        assert (await read(wants_more), shown) == (ALL[1:], ALL[:100])


async def test_where_pages_begin_is_found_out_once(tmp_path):
    async with listing(tmp_path, lambda *asked: numbered(1)(ALL[:7], 100, *asked), PAGES) as (read, received):
        assert (await read(), await read(), len(received)) == (ALL[:7], ALL[:7], 3 + 2)


@pytest.mark.parametrize("first", [0, 1])
async def test_a_required_page_number_may_begin_at_either(tmp_path, first):
    endpoint = PAGES | {"required": ["page"]}
    async with listing(tmp_path, lambda *asked: numbered(first)(ALL, 100, *asked), endpoint) as (read, _):
        assert await read() == ALL
