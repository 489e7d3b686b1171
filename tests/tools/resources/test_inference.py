import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from treecall.config import SourceConfig
from treecall.errors import ConfigError
from treecall.tools import Catalog
from treecall.tools.resources import paths, records
from treecall.tools.resources.reports import TableReport
from treecall.tools.resources.resource import Resource


def record(**fields):
    schemas = {name: {"type": kind} if isinstance(kind, str) else kind for name, kind in fields.items()}
    return {"type": "object", "properties": schemas}


def many(item):
    return {"type": "array", "items": item}


BOOK = record(id="integer", title="string", author_id="integer")
BODY = {"content": {"application/json": {"schema": record(title="string", author_id="integer")}}}


@pytest.fixture
def infer(tmp_path):
    """Each operation is a method and a path, with the schema of its reply. `?name` is a required argument."""

    async def tables_of(operations, **source):
        document = {"openapi": "3.0.3", "info": {"title": "", "version": "1"}, "paths": {}}
        for entry, schema in operations.items():
            method, path = entry.lower().split()[0], entry.split()[1].partition("?")[0]
            reply = {"description": ""} | (
                {"content": {"application/json": {"schema": schema}}} if schema else {}
            )
            required = [{"name": name, "in": "query", "required": True} for name in entry.split("?")[1:]]
            operation = {"responses": {"200": reply}, "parameters": required}
            has_body = method in ("post", "put", "patch")
            document["paths"].setdefault(path, {})[method] = operation | (
                {"requestBody": BODY} if has_body else {}
            )
        (file := tmp_path / "api.json").write_text(json.dumps(document))
        config = SourceConfig(name="api", openapi=str(file), base_url="http://127.0.0.1:9", **source)
        catalog = await Catalog.load([config], tmp_path)
        await catalog.aclose()
        tables = catalog.tables()
        return {table.name: TableReport.of(table, tables) for table in tables}

    return tables_of


@pytest.mark.parametrize(
    "path", ["/v1/shelves/{shelf}/Books/{id}", "/v1/shelves/{a}/books/{b}/", "/v1/shelves/{a}/books/{b}.json"]
)
def test_spellings_of_one_path_have_one_route(path):
    assert paths.parse(path).route == ("v1", "shelves", "{}", "books", "{}")


@given(st.text("ab/{}.:()'?=_", max_size=30))
def test_any_path_parses_and_keeps_its_placeholders(path):
    assert all(paths.parse(path).route)


@pytest.mark.parametrize(
    ("listing", "item"),
    [
        ("/books", "/books/{book_id}"),
        ("/api/v2/books/", "/api/v2/books/{pk}/"),
        ("/Books.json", "/Books/{Id}.json"),
        ("/books/search", "/books/{id}"),
        ("/books/list", "/book/{id}"),
        ("/Books", "/Books('{id}')"),
        ("/books", "/books/id/{id}"),
    ],
)
async def test_a_list_finds_its_record_in_each_style(infer, listing, item):
    on_item = {f"{method} {item}": BOOK for method in ("GET", "PATCH", "DELETE")}
    [books] = (await infer({f"GET {listing}": record(total="integer", hits=many(BOOK)), **on_item})).values()
    assert (books.name, books.key, books.names) == ("books", ["id"], ["title"])
    assert books.operations.keys() == {"list", "get", "update", "delete"}


async def test_parents_come_from_paths_and_from_required_arguments(infer):
    tables = await infer(
        {
            "GET /authors": many(record(id="integer", name="string")),
            "GET /authors/{id}/books": many(BOOK),
            "POST /authors/{id}/books": BOOK,
            "DELETE /books/{id}": None,
            "POST /books/{id}/reprint": None,
            "GET /prizes?author": many(record(id="integer")),
        }
    )
    books = tables["books"]
    assert (books.parent, tables["prizes"].parent, books.actions) == ("authors", "authors", ["reprint"])
    assert [one.name for one in books.columns] == ["author_id", "id", "title", "author"]
    assert "delete" in books.operations


async def test_a_key_may_have_several_parts_or_be_nested(infer):
    repo = record(id="integer", name="string", owner=record(id="integer", login="string"))
    pod = record(metadata=record(name="string", uid="string"), spec="object")
    tables = await infer(
        {
            "GET /repos": many(repo),
            "GET /repos/{owner}/{repo}": repo,
            "GET /pods": record(kind="string", items=many(pod)),
            "GET /pods/{name}": pod,
        }
    )
    assert (tables["repos"].key, tables["pods"].key) == (["owner_login", "name"], ["name"])


async def test_a_list_of_the_same_records_is_not_their_home(infer):
    tables = await infer(
        {"GET /books": many(BOOK), "DELETE /books/{id}": None, "GET /shelves/{shelf}/books": many(BOOK)}
    )
    assert "delete" in tables["books"].operations and "delete" not in tables["shelve_books"].operations


async def test_without_schemas_the_paths_decide(infer):
    tables = await infer({"GET /books": None, "GET /books/{book_id}": None, "GET /me": None})
    assert tables["books"].key == ["id"] and "one record" in tables["me"].why[0]


@pytest.mark.parametrize(
    ("path", "fields", "key"),
    [
        ("/currencies", ["label", "value"], ["value"]),
        ("/readings", ["label", "value", "unit", "taken", "by"], []),
        ("/tags", ["tag", "count"], ["tag"]),
        ("/answers", ["answer", "question", "given", "score", "by"], []),
        ("/emails", ["email", "user_id", "primary", "verified", "added"], ["email"]),
        ("/booths", ["exhibitor_id", "booth_number", "area"], ["booth_number"]),
        ("/certificates", ["issuer", "sha1"], ["sha1"]),
        ("/entries", ["sha", "path", "size"], ["path"]),
        ("/remarks", ["path", "line"], []),
    ],
)
async def test_records_without_an_id_or_a_path_may_have_a_natural_key(infer, path, fields, key):
    [table] = (await infer({f"GET {path}": many(record(**dict.fromkeys(fields, "string")))})).values()
    assert table.key == key


async def test_a_placeholder_that_is_the_whole_noun_takes_the_id(infer):
    one = record(name="string", id="string")
    tables = await infer({"GET /price_lists": many(one), "GET /price_lists/{price_list}": one})
    assert tables["price_lists"].key == ["id"]


async def test_a_list_across_parents_has_the_parent_in_its_key(infer):
    pod = record(metadata=record(name="string", namespace="string"), spec="object")
    tables = await infer(
        {
            "GET /all/pods": many(pod),
            "GET /namespaces/{namespace}/pods": many(pod),
            "GET /namespaces/{namespace}/pods/{name}": pod,
            "DELETE /namespaces/{namespace}/pods/{name}": None,
            "GET /all/books": many(BOOK),
            "GET /shelves/{shelf}/books": many(BOOK),
            "GET /shelves/{shelf}/books/{id}": BOOK,
        }
    )
    pods, books = tables["all_pods"], tables["all_books"]
    assert (tables["pods"].key, pods.key) == (["name"], ["namespace", "name"])
    assert (pods.operations.keys(), books.operations.keys()) == ({"list", "get"}, {"list"})


@pytest.mark.parametrize(
    ("path", "parent"),
    [
        ("/reports/{author_id}/sales", "authors"),
        ("/admin/authors/{id}/sales", "authors"),
        ("/reports/{author_uuid}/sales", None),
        ("/reports/{year}/sales", None),
    ],
)
async def test_a_placeholder_names_a_parent_that_is_listed_elsewhere(infer, path, parent):
    author = record(id="integer", name="string")
    operations = {"GET /authors": many(author), "GET /authors/{id}": author, f"GET {path}": many(BOOK)}
    tables = await infer(operations | {"DELETE /admin/authors/{id}": None})
    assert tables["sales"].parent == parent


async def test_a_namesake_with_other_fields_is_not_the_parent(infer):
    other = record(id="integer", topic="string", posts="integer")
    tables = await infer(
        {
            "GET /forum/books": many(other),
            "GET /forum/books/{id}": other,
            "GET /books/{book_id}": BOOK,
            "GET /books/{book_id}/pages": many(record(id="integer")),
        }
    )
    assert "list" not in tables[tables["pages"].parent].operations


async def test_a_verb_in_a_list_s_path_is_no_part_of_its_noun(infer):
    tables = await infer({"GET /getAllBooks": many(BOOK), "GET /getPages?bookId": many(record(id="integer"))})
    assert tables["get_pages"].parent == "get_all_books"


@pytest.mark.parametrize(
    ("listing", "post", "creates"),
    [
        ("/books", "/book", True),
        ("/get-books", "/add-book", True),
        ("/shop.listBooks", "/shop.addBooks", True),
        ("/authors/{id}/books", "/books", True),
        ("/shelves/{id}/books", "/books", False),
    ],
)
async def test_a_record_may_be_made_at_another_path(infer, listing, post, creates):
    [books] = (await infer({f"GET {listing}": many(BOOK), f"POST {post}": BOOK})).values()
    assert ("create" in books.operations) == creates


async def test_a_source_can_override_anything(infer):
    operations = {
        "GET /books": many(BOOK),
        "GET /books/{ref}": BOOK,
        "DELETE /books/{ref}": None,
        "GET /writers": many(record(id="integer", name="string")),
        "POST /legacy/getNotes?of": record(payload=record(found=many(BOOK), other=many(BOOK))),
        "GET /secrets": many(BOOK),
    }
    overrides = {
        "titles": {
            "list": "GET /books",
            "key": "title",
            "delete": False,
            "references": {"author_id": "writers"},
        },
        "notes": {"list": "POST /legacy/getNotes", "rows": "payload.found", "parent": "titles"},
        "secrets": {"hidden": True},
    }
    tables = await infer(operations, resources=overrides, read_only="POST /legacy/getNotes")
    titles = tables["titles"]
    assert (sorted(tables), titles.key, tables["notes"].parent) == (
        ["notes", "titles", "writers"],
        ["title"],
        "titles",
    )
    assert "delete" not in titles.operations
    assert [one.references for one in titles.columns if one.name == "author"] == ["writers"]


@pytest.mark.parametrize(
    ("override", "said"),
    [
        ({"boks": {"key": "id"}}, "did you mean `books`"),
        ({"books": {"get": "GET /nowhere"}}, "matches 0"),
        ({"books": {"list": "POST /books"}}, "read_only"),
        ({"books": {"key": ["id", "title"]}}, "one field for each"),
        ({"books": {"arguments": {"stat": "all"}}}, "no argument `stat`"),
    ],
)
async def test_a_wrong_override_stops_the_start(infer, override, said):
    with pytest.raises(ConfigError, match=said):
        await infer(
            {"GET /books": many(BOOK), "POST /books": BOOK, "GET /books/{id}": BOOK}, resources=override
        )


ONE, TWO = {"id": 1, "n": 1}, {"id": 2, "n": 2}


@pytest.mark.parametrize(
    ("reply", "found_at", "expected"),
    [
        ([ONE, TWO], (), [ONE, TWO]),
        ({"books": [ONE], "authors": [TWO, TWO]}, ("authors",), [ONE]),
        ({"ok": True, "result": {"count": 1, "items": [ONE]}}, None, [ONE]),
        ({"id": "request 7", "data": [ONE]}, ("data",), [ONE]),
        ({"a": ONE, "b": TWO}, None, [ONE, TWO]),
        ({"items": {"east": {"all": [ONE]}, "west": {"all": [TWO]}}}, ("items", "east", "all"), [ONE, TWO]),
        ({"tags": ["a"], "total": 1}, None, [{"value": "a"}]),
        ({"total": 0, "books": None}, None, []),
    ],
)
def test_the_records_of_a_reply_are_found(reply, found_at, expected):
    assert records.records_in(Resource(source="api", noun="book"), [reply], found_at) == expected
