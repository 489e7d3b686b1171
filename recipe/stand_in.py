"""Answers a world's reads from its rows, in the shapes that its document gives."""

import json
from urllib.parse import parse_qsl, urlsplit

from recipe.worlds import UNDER, World
from treecall.errors import ConfigError
from treecall.tools import Catalog, Reply, Request, Tool
from treecall.tools.auth.credentials import Credentials
from treecall.tools.http.request_building import is_at
from treecall.tools.http.transport import Transport
from treecall.tools.resources.inputs import placed
from treecall.tools.resources.paths import PLACEHOLDER, values_in
from treecall.tools.resources.records import Record, at
from treecall.tools.resources.resource import Resource
from treecall.tools.resources.tables import Tables


class StandIn:
    """It takes the place of a source's transport, so that nothing is sent anywhere. It ignores filters."""

    credentials: Credentials
    _tables: Tables

    def __init__(self, world: World) -> None:
        self._world = world
        self._rows: dict[Resource, list[Record]] = {}
        self._readers: list[Tool] = []

    def wrap(self, transport: Transport) -> Transport:
        self.credentials = transport.credentials
        return self

    def fill(self, catalog: Catalog) -> None:
        self._tables = catalog.tables()
        readers = (one for one in catalog.tools.values() if not one.is_write)
        self._readers = sorted(readers, key=lambda one: -len(PLACEHOLDER.sub("", one.path)))
        for name, rows in self._world.tables.items():
            if not (found := self._tables.named(name)):
                raise ConfigError(f"{self._world.document} has no table `{name}`")
            self._rows[found[0].resource] = list(rows.records(found[0].resource))

    async def send(self, request: Request, *, write: bool, seconds: float | None = None) -> Reply:
        tool = next((one for one in self._readers if is_at(one, request.url)), None)
        use = self._tables.resources.use_of(tool) if tool and not write else None
        value = (
            self._value(tool, use.resource, request.url, is_list=use.role == "list") if tool and use else None
        )
        return Reply(404 if value is None else 200, json.dumps(value or []).encode(), "application/json")

    async def aclose(self) -> None:
        """It holds no connection."""

    def _value(self, tool: Tool, resource: Resource, url: str, *, is_list: bool) -> object:
        address, query = (
            list((values_in(tool.path, url) or {}).values()),
            dict(parse_qsl(urlsplit(url).query)),
        )
        scope = [*address, *(query.get(one, "") for one in resource.scope[len(address) :])]
        scope = scope[: len(resource.scope) if is_list or resource.is_single else resource.shared_scope]
        rows = [
            {name: value for name, value in row.items() if name != UNDER}
            for row in self._rows.get(resource, ())
            if UNDER not in row or _texts(row[UNDER])[: len(scope)] == scope
        ]
        if resource.is_single:
            return next(iter(rows), None)
        if is_list:
            return placed({resource.rows: rows}) if resource.rows else rows
        keys, wanted = self._tables.of(resource).keys, address[resource.shared_scope :]
        return next(
            (row for row in rows for key in keys if [str(at(row, one)) for one in key] == wanted), None
        )


def _texts(value: object) -> list[str]:
    return list(map(str, value if isinstance(value, list) else [value]))
