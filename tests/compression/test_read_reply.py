import json

import pytest

from treecall.compression import READ_REPLY, read
from treecall.errors import InvalidCall
from treecall.tools import Reply

ORDERS = [
    {"id": 1, "price": 9.5, "day": "2024-03-01", "buyer": {"name": "Ann Lee"}, "tags": ["gift"]},
    {"id": 2, "price": 100, "day": "2023-12-31", "buyer": {"name": "Bo, Jr"}, "tags": []},
    {"id": 3, "price": None, "day": "2024-01-15", "buyer": {"name": "Cy Lee"}, "tags": ["gift", "rush"]},
    {"id": 4, "price": 20, "day": "2022-06-01", "buyer": {"name": "Di"}, "tags": ["rush"]},
]
SHOP = Reply(200, json.dumps({"shop": {"name": "Corner", "key": "k"}, "data": {"orders": ORDERS}}).encode())


def answer(reply=SHOP, drop=(), **arguments):
    return json.loads(read(reply, {"reply": "r1", **arguments}, drop=drop).body)


def test_the_tool_is_a_read_that_needs_only_a_handle():
    assert not READ_REPLY.is_write
    assert READ_REPLY.parameters["required"] == ["reply"]


@pytest.mark.parametrize(
    ("arguments", "ids"),
    [
        ({"where": "lee"}, [1, 3]),
        ({"where": "price>10"}, [2, 4]),
        ({"where": "price = 9.50"}, [1]),
        ({"where": "price=null"}, [3]),
        ({"where": "name='bo, jr'"}, [2]),
        ({"where": "buyer.name~lee and tags=rush"}, [3]),
        ({"where": "tags!=gift"}, [2, 4]),
        ({"where": "day>=2024"}, [1, 3]),
        ({"where": "day<2023-12-31"}, [4]),
        ({"sort": "price"}, [1, 4, 2, 3]),
        ({"sort": "-data.orders.price"}, [2, 4, 1, 3]),
        ({"sort": "day desc", "limit": 1}, [1]),
        ({"path": "orders", "offset": 3, "where": "", "sort": ""}, [4]),
    ],
)
def test_items_are_filtered_sorted_and_paged(arguments, ids):
    assert [item["id"] for item in answer(**arguments)["items"]] == ids


def test_a_page_says_where_the_next_begins():
    assert answer(fields="id, name", limit=1) == {
        "path": "data.orders",
        "total": 4,
        "next_offset": 1,
        "items": [{"id": 1, "buyer": {"name": "Ann Lee"}}],
    }


def test_a_limit_of_zero_counts():
    assert answer(where="tags=gift", limit=0) == {"path": "data.orders", "total": 4, "matching": 2}


@pytest.mark.parametrize("path", ["data.orders.3.buyer", "$.data.orders[-1].buyer", "/data/orders/3/buyer"])
def test_a_path_picks_a_part(path):
    assert answer(path=path) == {"name": "Di"}


def test_fields_without_a_path_come_from_the_list_that_has_them():
    assert answer(fields="price")["data"]["orders"][0] == {"price": 9.5}


def test_numbers_stay_as_they_were_written():
    body = b"[9007199254740993,1.10,9007199254740992]"
    assert b"[1.10,9007199254740992,9007199254740993]" in read(Reply(200, body), {"sort": "value"}).body


def test_a_table_sorts_by_number():
    reply = Reply(200, b"name,size\na,9\nb,10\n", "text/csv")
    assert answer(reply, sort="-size")["items"][0] == {"name": "b", "size": "10"}


def test_text_is_searched_and_paged():
    lines = [f"Line {n} of a long and rather dull log\n" for n in range(100)]
    reply = Reply(200, "".join(lines).encode())
    assert answer(reply, where="line 57")["items"] == [{"offset": 57, "text": lines[57]}]
    assert answer(reply, offset=57, limit=2)["text"] == lines[57] + lines[58]


def test_a_dropped_field_cannot_be_read_or_searched():
    assert answer(path="shop", drop=["shop.key"]) == {"name": "Corner"}
    assert answer(where="lee", drop=["data.orders.buyer"])["matching"] == 0


@pytest.mark.parametrize(
    ("reply", "arguments", "message"),
    [
        (SHOP, {"path": "results"}, "no `results` in the reply. Use one of: .*data.orders"),
        (SHOP, {"sort": "prices"}, "no `prices` in the items. Use one of: price, "),
        (SHOP, {"offset": -1}, "`offset` must be a whole number"),
        (SHOP, {"where": "x" * 501}, "at most 500 characters"),
        (Reply(200, b"\x00\x01", "image/png"), {}, "empty or binary"),
    ],
)
def test_a_mistake_is_explained(reply, arguments, message):
    with pytest.raises(InvalidCall, match=message):
        read(reply, arguments)
