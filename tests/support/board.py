"""A board of cards that keeps what is written to it. It has entity tags, and both PUT and PATCH."""

import hashlib
import json

from aiohttp import web

_NUMBER, _TEXT = {"type": "integer"}, {"type": "string"}
_FIELDS = {"title": _TEXT, "state": _TEXT, "owner": _TEXT, "link": _NUMBER | {"nullable": True}}
_CARD = {"type": "object", "properties": {"id": _NUMBER, **_FIELDS}}
_PAGE = {"type": "object", "properties": {"items": {"type": "array", "items": _CARD}, "total": _NUMBER}}
BLANK = {"title": "", "state": "open", "owner": "", "link": None}


def _operation(name, returns=_CARD, *, by_id=True, takes_fields=False):
    parameters = [{"name": "id", "in": "path", "required": True, "schema": _NUMBER}] if by_id else []
    if returns is _PAGE:
        parameters = [{"name": one, "in": "query", "schema": _NUMBER} for one in ("limit", "offset")]
    reply = {"description": "OK", "content": {"application/json": {"schema": returns}}}
    body = {
        "required": True,
        "content": {"application/json": {"schema": {"type": "object", "properties": _FIELDS}}},
    }
    operation = {"operationId": name, "parameters": parameters, "responses": {"200": reply}}
    return operation | ({"requestBody": body} if takes_fields else {})


class Board:
    """`faults` has, by method and path, statuses to give once each. `before_write` sees a write first."""

    def __init__(self, cards=5):
        self.fill(cards)
        self.updates = ("patch", "put")
        self.faults = {}
        self.writes = []
        self.before_write = lambda request: None
        self.takes_tags = True

    def fill(self, cards):
        self.cards = {
            n: {"id": n, **BLANK, "title": f"Card {n}", "owner": "ada"} for n in range(1, cards + 1)
        }
        self.last_id = cards

    @property
    def document(self):
        one = {"get": _operation("get_card"), "delete": _operation("delete_card")}
        one |= {method: _operation(f"{method}_card", takes_fields=True) for method in self.updates}
        many = {
            "get": _operation("list_cards", _PAGE),
            "post": _operation("create_card", by_id=False, takes_fields=True),
        }
        return {"openapi": "3.0.3", "info": {"title": "Board"}, "paths": {"/cards": many, "/cards/{id}": one}}

    async def __call__(self, request):
        if request.path == "/openapi.json":
            return web.json_response(self.document)
        if faults := self.faults.get(f"{request.method} {request.path}"):
            return web.json_response({"detail": "No."}, status=faults.pop(0))
        body = await request.json() if request.can_read_body else {}
        if request.method != "GET":
            self.before_write(request)
        if request.path != "/cards":
            return self._one(request, int(request.path.rpartition("/")[2]), body)
        if request.method == "GET":
            start, rows = int(request.query.get("offset", 0)), list(self.cards.values())
            size = min(int(request.query.get("limit", 100)), 100)
            return web.json_response({"items": rows[start : start + size], "total": len(rows)})
        self.last_id += 1
        self.cards[self.last_id] = {"id": self.last_id, **BLANK, **body}
        self.writes.append(("POST", self.last_id))
        return web.json_response(self.cards[self.last_id], status=201)

    def _one(self, request, number, body):
        if (card := self.cards.get(number)) is None:
            return web.json_response({"detail": "Not found."}, status=404)
        tag = f'"{hashlib.sha256(json.dumps(card).encode()).hexdigest()}"'
        if request.method == "GET":
            return web.json_response(card, headers={"ETag": tag})
        if "If-Match" in request.headers and (request.headers["If-Match"] != tag or not self.takes_tags):
            return web.json_response({"detail": "It has changed."}, status=412)
        self.writes.append((request.method, number))
        if request.method == "DELETE":
            return web.json_response(self.cards.pop(number))
        card |= (BLANK if request.method == "PUT" else {}) | body
        return web.json_response(card)
