"""A shortened row keeps its key and name, and a count of one page says so."""

import json
import re

import pytest

from tests.compression.test_compress import count
from treecall.compression import Focus, compress
from treecall.compression.formats.tables import untabulated
from treecall.tools.http.messages import Reply
from treecall.tools.http.paging.scheme import Paging, PagingArgument
from treecall.tools.resources.identities import Identity

ROWS = [
    {"id": 7000 + n, "number": 100 + n, "ref": f"R{n}x", "title": f"Fault{n}x", "size": n * 7 % 31}
    | {"state": "shut" if n % 3 else "open", "body": "so it goes " * 20}
    for n in range(30)
]
PAGED = Paging(page=PagingArgument(("page",), {}))


def shorten(value, focus, limit=300, headers=()):
    reply = Reply(200, json.dumps(value).encode(), headers=headers)
    return compress(reply, limit=limit, count=count, focus=focus).text


def rows_in(items):
    columns = None
    for item in items:
        if isinstance(item, str):
            columns = (named := re.search(r"\(only (.*)\):$", item)) and named[1].split(", ")
        elif isinstance(item, list):
            yield from [dict(zip(columns, item, strict=True))] if columns else []
        elif "columns" in item:
            yield from (dict(zip(item["columns"], row, strict=True)) for row in item["rows"])
        else:
            yield item


@pytest.mark.parametrize("limit", range(120, 700, 37))
@pytest.mark.parametrize("length", [3, 9, 30])
@pytest.mark.parametrize(
    ("identity", "key"), [(Identity(), "number"), (Identity("fault", ((("ref",),),)), "ref")]
)
def test_every_row_that_is_shown_has_its_key_and_name(limit, length, identity, key):
    text = shorten(ROWS[:length], Focus("Which open one has the largest size?", identity=identity), limit)

    rows = list(rows_in(json.loads(text)))
    assert rows and all({key, "title"} <= row.keys() for row in rows)


@pytest.mark.parametrize(
    ("envelope", "headers", "focus", "is_page"),
    [
        ({"total": 80}, (), {}, True),
        ({"has_more": True}, (), {}, True),
        ({"next_cursor": "abc"}, (), {}, True),
        ({}, (("link", '<https://example.test/?page=2>; rel="next"'),), {}, True),
        ({}, (("x-total-count", "80"),), {}, True),
        ({}, (), {"paging": PAGED}, True),
        ({"has_more": False}, (), {"paging": PAGED, "arguments": {"page": 3}}, True),
        ({}, (), {}, False),
        ({"total": 30}, (), {"paging": PAGED}, False),
        ({"next": None}, (), {"paging": PAGED}, False),
    ],
)
def test_counts_say_when_they_are_of_one_page(envelope, headers, focus, is_page):
    text = shorten({"items": ROWS} | envelope, Focus("How many are open?", **focus), headers=headers)

    where = " on this page" if is_page else ""
    assert f"…30 items{where}," in text and f"count by state{where}:" in text


def test_a_table_of_one_page_does_not_claim_to_have_all():
    rows = [{"identifier": n, "description": f"d{n}"} for n in range(15)]

    text = shorten({"items": rows, "total": 80}, Focus(), limit=250)

    assert "…15 items on this page:" in text
    assert untabulated(json.loads(text))["items"] == rows


def test_a_record_with_a_total_of_its_own_is_no_page():
    commit = {"sha": "9f" * 20, "stats": {"total": 424}, "files": ROWS}

    text = shorten(commit, Focus("Which file has the largest size?"))

    assert "…30 items," in text and "on this page" not in text


def test_a_row_that_holds_two_extremes_is_shown_once():
    rows = [row | {"weight": 2 * row["size"]} for row in ROWS]

    items = json.loads(shorten(rows, Focus("Which has the largest size and weight?")))

    at = next(at for at, one in enumerate(items) if re.search(r"highest \w+ and highest", str(one)))
    assert {"number": 122, "title": "Fault22x", "size": 30, "weight": 60}.items() <= items[at + 1].items()


def test_keys_do_not_push_the_first_rows_out():
    text = shorten(ROWS, Focus("List the top five."))

    assert all(f'"Fault{n}x"' in text for n in range(5))
