"""Small APIs in many styles, each made from a few collections of records."""

import json
import re
from collections.abc import Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from urllib.parse import unquote

from aiohttp import web

from tests.support.servers import serving
from treecall import Agent

_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string"}
_PLACEHOLDER = re.compile(r"\{(\w+)\}")


def schema_of(*examples):
    """Gives a schema that the examples fit."""
    known = [one for one in examples if one is not None]
    if not known:
        return {}
    if isinstance(known[0], dict):
        names = dict.fromkeys(name for one in known for name in one)
        fields = {name: schema_of(*(one[name] for one in known if name in one)) for name in names}
        schema = {"type": "object", "properties": fields}
    elif isinstance(known[0], list):
        schema = {"type": "array", "items": schema_of(*(item for one in known for item in one))}
    else:
        schema = {"type": _TYPES[type(known[0])]}
    return schema | ({"nullable": True} if None in examples else {})


def same(value):
    return value


@dataclass
class Collection:
    """`item` is a record's path. `rows` are by their list's own path, or a plain list if there is one."""

    item: str
    rows: list | dict
    key: str = "id"
    """The fields that fill a record's path, with spaces between them."""
    methods: str = "GET PATCH DELETE POST"
    body: dict | None = None
    """The schema of a write, if it is not that of a record."""
    query: dict = field(default_factory=dict)
    """The schema of each argument of the list."""
    chosen: Callable = lambda rows, query: rows
    page: Callable = same
    one: Callable = same
    """It puts one record in its envelope."""
    listed: Callable = same
    has_schemas: bool = True
    media: str = "application/json"

    def __post_init__(self):
        self.path = self.item.rsplit("/", len(self.key.split()))[0]
        self.lists = self.rows if isinstance(self.rows, dict) else {self.path: self.rows}

    def paths(self):
        rows = [row for one in self.lists.values() for row in one]
        listing = self._operation(self.path, self.page(list(map(self.listed, rows))))
        listing["parameters"] += [
            {"name": name, "in": "query", "schema": one, "required": one.pop("required", False)}
            for name, one in self.query.items()
        ]
        paths = {self.path: {"get": listing}, self.item: {}}
        for method in self.methods.split():
            path = self.path if method == "POST" else self.item
            operation = paths[path][method.lower()] = self._operation(path, *map(self.one, rows))
            if method not in ("GET", "DELETE"):
                schema = self.body or schema_of(*map(self.one, rows))
                operation["requestBody"] = {"required": True, "content": {self.media: {"schema": schema}}}
        return paths

    def _operation(self, path, *replies):
        content = {"content": {"application/json": {"schema": schema_of(*replies)}}}
        return {
            "parameters": [
                {"name": name, "in": "path", "required": True, "schema": {"type": "string"}}
                for name in _PLACEHOLDER.findall(path)
            ],
            "responses": {"200": {"description": "OK", **(content if self.has_schemas else {})}},
        }

    def answer(self, method, segments, query):
        for path, rows in self.lists.items():
            front = path.split("/")
            if segments == front:
                found = self.chosen(rows, query) if method == "GET" else None
                return {} if found is None else self.page(list(map(self.listed, found)))
            for row in rows:
                if segments == [*front, *(str(row[name]) for name in self.key.split())]:
                    return self.one(row)
        return None


class Styled:
    """It serves the collections, and notes writes without making them."""

    def __init__(self, collections):
        self.collections = collections
        self.reads = []
        self.writes = []
        self.agent = None

    async def __call__(self, request):
        if request.method == "GET":
            self.reads.append(unquote(request.raw_path))
        else:
            text = await request.text()
            body = json.loads(text) if text and "json" in request.content_type else text or None
            self.writes.append((request.method, unquote(request.raw_path), body))
        segments = [unquote(one) for one in request.raw_path.partition("?")[0].split("/")]
        for collection in self.collections:
            if (reply := collection.answer(request.method, segments, request.query)) is not None:
                return web.json_response(reply)
        return web.json_response({"message": "Not found"}, status=404)

    async def run(self, statement):
        self.reads.clear()
        self.writes.clear()
        return await self.agent.sql(statement)

    async def rows(self, statement):
        run = await self.run(statement)
        assert (run.status, run.error) == ("completed", None), run.result
        return run.result.rows

    async def sent(self, statement):
        """Gives the body of the one write that a statement makes."""
        await self.rows(statement)
        ((_, _, body),) = self.writes
        return body

    async def error(self, statement):
        run = await self.run(statement)
        assert (run.status, self.writes) == ("failed", []), run.result
        return run.error


@asynccontextmanager
async def styled(folder, *collections, **source):
    api = Styled(collections)
    paths = {path: methods for one in collections for path, methods in one.paths().items() if methods}
    document = folder / "styled.json"
    document.write_text(json.dumps({"openapi": "3.0.3", "info": {"title": "API"}, "paths": paths}))
    async with serving(api.__call__) as url:
        source = {"name": "api", "openapi": str(document), "base_url": url, "writes": "allow"} | source
        async with Agent({"sources": [source], "data_dir": str(folder / "data")}) as api.agent:
            yield api
