"""Statements on APIs in styles that the forge does not have."""

from contextlib import AsyncExitStack

import pytest
from fastapi import FastAPI
from pydantic import BaseModel

from tests.support.forge import serving_app
from tests.support.styles import Collection, schema_of, styled
from treecall import Agent

TEXT, NUMBER, FLAG = {"type": "string"}, {"type": "integer"}, {"type": "boolean"}
ORDER = {
    "id": 1,
    "note": "n",
    "gift": None,
    "status": {"value": "open", "label": "Open"},
    "buyer": {"id": 7, "url": "/people/7"},
    "lines": [{"id": 1, "sku": "a", "count": 2}, {"id": 2, "sku": "b", "count": 1}],
    "extra": {"a": 1, "b": {"c": 2}},
    "name": [{"language": "de", "text": "Tee"}, {"language": "en", "text": "Tea"}],
}
ITEMS = [
    {"id": 1, "state": "open", "archived": False},
    {"id": 2, "state": "closed", "archived": False},
    {"id": 3, "state": "open", "archived": True},
]
OPEN_BODY = {"type": "object"}


@pytest.fixture
async def serve(tmp_path):
    async with AsyncExitStack() as stack:
        yield lambda *collections, **source: stack.enter_async_context(
            styled(tmp_path, *collections, **source)
        )


def orders(methods="GET PUT", **options):
    return Collection("/orders/{id}", [ORDER], methods=methods, **options)


@pytest.mark.parametrize("options", [{}, {"has_schemas": False, "body": OPEN_BODY}])
async def test_a_put_sends_nested_records_and_nulls_back_whole(serve, options):
    api = await serve(orders(**options))
    assert await api.sent("UPDATE orders SET note = 'm' WHERE id = 1") == ORDER | {"note": "m"}
    sent = await api.sent("UPDATE orders SET lines = list_remove(lines, 1) WHERE id = 1")
    assert sent == ORDER | {"lines": ORDER["lines"][1:]}


async def test_a_put_sends_keys_where_the_reply_has_objects(serve):
    api = await serve(orders(body=schema_of({"note": "", "status": "", "buyer": 0})))
    assert await api.sent("UPDATE orders SET note = 'm' WHERE id = 1") == {
        "note": "m",
        "status": "open",
        "buyer": 7,
    }


async def test_a_put_fills_an_envelope_whose_fields_are_not_documented(serve):
    body = {"type": "object", "properties": {"order": OPEN_BODY}}
    api = await serve(orders(body=body, one=lambda record: {"order": record}))
    assert await api.sent("UPDATE orders SET note = 'm' WHERE id = 1") == {"order": ORDER | {"note": "m"}}


async def test_a_choice_equals_its_value_and_its_label(serve):
    api = await serve(orders("GET PATCH", has_schemas=False, body=OPEN_BODY))
    assert await api.rows("SELECT status FROM orders WHERE status = 'open' AND status = 'Open'") == [["Open"]]
    assert await api.sent("UPDATE orders SET status = 'done' WHERE id = 1") == {"status": "done"}


async def test_every_part_that_is_set_is_sent_with_its_type(serve):
    api = await serve(orders("GET PATCH", body=OPEN_BODY))
    sent = await api.sent(
        "UPDATE orders SET extra.a = '[5]', EXTRA.b.d = true, extra.e = ['x'], name.de = 'Chai' WHERE id = 1"
    )
    assert sent["extra"] == {"a": "[5]", "b": {"c": 2, "d": True}, "e": ["x"]}
    assert [one["text"] for one in sent["name"]] == ["Chai", "Tea"]
    assert await api.rows("SELECT name, name.de FROM orders") == [["Tea", "Tee"]]
    assert "no place for `x`" in await api.error("UPDATE orders SET note.x = 1 WHERE id = 1")


async def test_a_list_can_be_emptied(serve):
    api = await serve(orders("GET PATCH"))
    assert await api.sent("UPDATE orders SET lines = [] WHERE id = 1") == {"lines": []}
    assert "nearest are: lines" in await api.error("UPDATE orders SET line = list_add(line, 1) WHERE id = 1")


async def test_the_attributes_of_json_api_are_columns(serve):
    articles = [{"type": "articles", "id": "1", "attributes": {"title": "T", "views": 3}}]
    wrap = {"one": lambda data: {"data": data}, "page": lambda data: {"data": data}}
    api = await serve(Collection("/articles/{id}", articles, **wrap))
    assert await api.rows("SELECT title FROM articles WHERE views > 2") == [["T"]]
    assert await api.sent("UPDATE articles SET title = 'U' WHERE id = '1'") == {
        "data": {"type": "articles", "id": "1", "attributes": {"title": "U"}}
    }
    assert "needs its `type`" in await api.error("INSERT INTO articles (title) VALUES ('V')")


@pytest.mark.parametrize("options", [{}, {"has_schemas": False, "body": OPEN_BODY}])
async def test_a_dropped_field_is_never_null_and_never_lost(serve, options):
    api = await serve(orders("GET PUT DELETE", **options), fields={"*": {"drop": ["note"]}})
    assert "hides `note`" in await api.error("DELETE FROM orders WHERE note IS NULL")
    assert "`note` sent back" in await api.error("UPDATE orders SET gift = 'x' WHERE id = 1")
    assert "note" not in (await api.run("SELECT * FROM orders")).result.columns


@pytest.mark.parametrize(("methods", "change"), [("GET PUT", "note = 'm'"), ("GET PATCH", "extra.a = 2")])
async def test_a_dropped_part_of_a_field_is_never_lost(serve, methods, change):
    api = await serve(orders(methods), fields={"*": {"drop": ["extra.b.c"]}})
    assert "hides a part of it" in await api.error(f"UPDATE orders SET {change} WHERE id = 1")


async def test_keys_that_differ_in_case_or_fit_no_path_are_found(serve):
    api = await serve(Collection("/pages/{slug}", [{"slug": one} for one in ("a", "A", "..")], key="slug"))
    assert await api.rows("SELECT slug FROM pages WHERE slug IN ('a', 'A') ORDER BY 1") == [["A"], ["a"]]
    assert await api.rows("SELECT slug FROM pages WHERE slug = '..'") == [[".."]]


async def test_integers_beyond_64_bits_stay_exact(serve):
    big = 2**64
    api = await serve(Collection("/posts/{id}", [{"id": one, "size": one} for one in (big + 1, big, 5)]))
    assert await api.rows("SELECT id FROM posts WHERE size > 4 ORDER BY id") == [[5], [big], [big + 1]]
    assert await api.rows(f"SELECT id FROM posts WHERE id = '{big}'") == [[big]]
    await api.rows(f"UPDATE posts SET size = {big + 2} WHERE size = {big}")
    assert api.writes == [("PATCH", f"/posts/{big}", {"size": big + 2})]


async def test_a_long_decimal_is_sent_as_it_was_written(serve):
    api = await serve(Collection("/sums/{id}", [{"id": 1, "amount": 1.5}]))
    run = await api.run("UPDATE sums SET amount = -1234567890.123456789012 WHERE id = 1")
    assert run.effects[0].request.body == '{"amount":-1234567890.123456789012}'


def by_state(name):
    return lambda rows, query: [one for one in rows if one["state"] == query.get(name, "open")]


@pytest.mark.parametrize(
    ("query", "chosen"),
    [
        ({"state": TEXT | {"enum": ["open", "closed"], "description": "Default: open"}}, by_state("state")),
        ({"status": TEXT | {"enum": ["open", "closed"], "default": "open"}}, by_state("status")),
        ({"archived": FLAG | {}}, lambda rows, query: rows[2:] if "archived" in query else rows[:2]),
        ({"onlyOpen": FLAG | {"default": True}}, lambda rows, query: rows if query else rows[::2]),
    ],
)
async def test_rows_that_a_default_hides_are_read(serve, query, chosen):
    api = await serve(Collection("/items/{id}", ITEMS, query=query, chosen=chosen))
    assert await api.rows("SELECT COUNT(*) FROM items") == [[3]]


async def test_a_default_that_cannot_be_lifted_makes_the_result_incomplete(serve):
    query = {"state": TEXT | {"default": "open"}}
    api = await serve(Collection("/items/{id}", ITEMS, query=query, chosen=by_state("state")))
    run = await api.run("SELECT COUNT(*) FROM items")
    assert not run.result.complete and "state = 'open'" in run.result.notes[0]
    assert await api.rows("SELECT COUNT(*) FROM items WHERE state IN ('open', 'closed')") == [[3]]


async def test_a_parent_in_the_query_that_the_api_ignores(serve):
    api = await serve(
        Collection("/projects/{id}", [{"id": 1, "name": "P"}, {"id": 2, "name": "Q"}]),
        Collection(
            "/tasks/{id}",
            [{"id": 5, "projectId": 1}, {"id": 6, "projectId": 2}],
            query={"projectId": NUMBER | {"required": True}},
        ),
    )
    assert await api.rows("SELECT id, project FROM tasks") == [[5, "P"], [6, "Q"]]
    await api.rows("DELETE FROM tasks WHERE project = 'Q'")
    assert api.writes == [("DELETE", "/tasks/6", None)]
    assert await api.rows("SELECT project FROM tasks WHERE id = 6") == [["Q"]]
    assert api.reads == ["/tasks/6", "/projects/2"]
    assert await api.sent("UPDATE tasks SET projectId = 1 WHERE id = 6") == {"projectId": 1}


async def test_a_list_that_is_edited_is_read_whole_first(serve):
    notes = [{"id": 1, "text": "a", "tags": ["x", "y"]}, {"id": 2, "text": "b", "tags": ["x", "y"]}]
    api = await serve(Collection("/notes/{id}", notes, listed=lambda one: one | {"tags": ["x"]}))
    await api.rows("UPDATE notes SET tags = list_add(tags, 'z') WHERE true")
    assert [body for _, _, body in api.writes] == [{"tags": ["x", "y", "z"]}] * 2


async def test_a_masked_part_of_a_field_is_never_sent_back(serve):
    api = await serve(Collection("/hooks/{id}", [{"id": 1, "conf": {"tries": 1, "word": "******"}}]))
    assert "is hidden" in await api.error("UPDATE hooks SET conf.tries = 2 WHERE id = 1")
    sent = await api.sent("UPDATE hooks SET conf.tries = 2, conf.word = 'new' WHERE id = 1")
    assert sent == {"conf": {"tries": 2, "word": "new"}}


async def test_numbers_that_are_sometimes_texts_compare_as_numbers(serve):
    api = await serve(Collection("/games/{id}", [{"id": 1, "score": 10}, {"id": 2, "score": "9"}]))
    assert await api.rows("SELECT MAX(score), SUM(score = 9) FROM games") == [[10, 1]]


async def test_slips_in_a_statement_are_named(serve):
    api = await serve(Collection("/items/{id}", ITEMS))
    assert "SET takes" in await api.error("UPDATE items SET WHERE id = 1")
    assert "twice" in await api.error("INSERT INTO items (state, state) VALUES ('a', 'b')")
    run = await api.run("SELECT (SELECT COUNT(*) FROM items)")
    assert run.result.columns == ["(SELECT COUNT(*) FROM items)"]


async def test_a_list_that_needs_a_search_text_keeps_its_own_names(tmp_path):
    app = FastAPI()

    class City(BaseModel):
        id: int
        name: str

    @app.get("/cities")
    def search_cities(name: str) -> list[City]:
        return [City(id=at, name=one) for at, one in enumerate(["Perugia", "Peru", "Lima"]) if name in one]

    async with serving_app(app) as url:
        source = {"name": "atlas", "openapi": f"{url}/openapi.json", "base_url": url}
        async with Agent({"sources": [source], "data_dir": str(tmp_path)}) as agent:
            run = await agent.sql("SELECT id, name FROM cities WHERE name = 'Peru'")
    assert run.result.rows == [[1, "Peru"]]


async def test_a_path_into_a_bare_reference_reads_the_record(depot):
    async with Agent(depot.settings()) as agent:
        run = await agent.sql("SELECT garage.phone FROM vans WHERE name = 'van-002'")
    assert run.result.rows == [[depot.shop.named("garages", "Brighton")["phone"]]]
