"""A help desk with many tickets, in pages, for programs to count and to change."""

import asyncio

from aiohttp import web

from tests.support.scripted import call

_NUMBER = {"type": "integer"}
_TEXT = {"type": "string"}
_STATE = {"type": "string", "enum": ["open", "closed"]}
_FIELDS = {"id": _NUMBER, "title": _TEXT, "state": _STATE, "hours": _NUMBER, "owner": _TEXT}
_TICKET = {"$ref": "#/components/schemas/Ticket"}
_TICKETS = {"properties": {"tickets": {"type": "array", "items": _TICKET}, "total": _NUMBER}}


def _operation(name, returns=None, *, by_id=False, query=None, body=None):
    parameters = [{"name": "id", "in": "path", "required": True, "schema": _NUMBER}] if by_id else []
    parameters += [{"name": key, "in": "query", "schema": schema} for key, schema in (query or {}).items()]
    reply = {"description": "OK"} | (
        {"content": {"application/json": {"schema": returns}}} if returns else {}
    )
    operation = {"operationId": name, "parameters": parameters, "responses": {"200": reply}}
    if body:
        schema = {"type": "object", "properties": body, "required": list(body)}
        operation["requestBody"] = {"required": True, "content": {"application/json": {"schema": schema}}}
    return operation


DOCUMENT = {
    "openapi": "3.0.3",
    "info": {"title": "Desk", "version": "1"},
    "components": {"schemas": {"Ticket": {"type": "object", "properties": _FIELDS}}},
    "paths": {
        "/tickets": {
            "get": _operation(
                "list_tickets", _TICKETS, query={"limit": _NUMBER, "offset": _NUMBER, "state": _STATE}
            ),
            "post": _operation("create_ticket", _TICKET, body={"title": _TEXT}),
        },
        "/tickets/{id}": {
            "get": _operation("get_ticket", _TICKET, by_id=True),
            "patch": _operation("edit_ticket", _TICKET, by_id=True, body={"state": _STATE}),
        },
        "/tickets/{id}/notes": {"post": _operation("add_note", by_id=True, body={"text": _TEXT})},
        "/team": {"get": _operation("get-team")},
    },
}
TOOLS = [operation["operationId"] for path in DOCUMENT["paths"].values() for operation in path.values()]
CLOSE_AND_NOTE = 'edit_ticket(1, "closed")\nadd_note(1, "Closed.")'
"""The first write of this program can be undone, and the second cannot."""


def program(code):
    return call("run_program", code=code)


class Desk:
    """`faults` maps a path to handlers, each of which takes the place of the usual one once."""

    def __init__(self, tickets=12, page=5):
        self.tickets = [
            {"id": n, "title": f"Ticket {n}", "state": "open", "hours": n, "owner": "abc"[n % 3]}
            for n in range(1, tickets + 1)
        ]
        self.page = page
        self.received = []
        self.faults = {}
        self.locked = set()
        """A ticket with one of these ids can be read, and answers a change with 409."""
        self.delay = 0
        self.most_at_once = self._at_once = 0

    @property
    def writes(self):
        return [request for request in self.received if request[0] != "GET"]

    @property
    def written(self):
        return [int(path.split("/")[2]) for _, path, _ in self.writes]

    async def __call__(self, request):
        if request.path == "/openapi.json":
            return web.json_response(DOCUMENT)
        body = await request.json() if request.can_read_body else None
        self.received.append((request.method, request.path, body))
        self._at_once += 1
        self.most_at_once = max(self.most_at_once, self._at_once)
        await asyncio.sleep(self.delay)
        self._at_once -= 1
        if faults := self.faults.get(request.path):
            reply = faults.pop(0)(request)
            return await reply if asyncio.iscoroutine(reply) else reply
        return self._answer(request, body)

    def _answer(self, request, body):
        match request.method, request.path.split("/")[1:]:
            case "GET", ["team"]:
                return web.json_response({"lead": "a", "members": [{"login": name} for name in "abc"]})
            case "GET", ["tickets"]:
                state = request.query.get("state")
                rows = [one for one in self.tickets if one["state"] == state] if state else self.tickets
                start = int(request.query.get("offset", 0))
                size = min(int(request.query.get("limit", self.page)), self.page)
                return web.json_response({"tickets": rows[start : start + size], "total": len(rows)})
            case "POST", ["tickets"]:
                self.tickets.append({"id": len(self.tickets) + 1, "state": "open", **body})
                return web.json_response(self.tickets[-1], status=201)
            case _, ["tickets", number, *_] if not 0 < int(number) <= len(self.tickets):
                return web.json_response({"detail": "No such ticket"}, status=404)
            case "POST", ["tickets", _, "notes"]:
                return web.json_response({"note": len(self.writes)}, status=201)
            case "PATCH", ["tickets", number] if int(number) in self.locked:
                return web.json_response({"detail": "The ticket is locked"}, status=409)
            case _, ["tickets", number]:
                self.tickets[int(number) - 1] |= body or {}
                return web.json_response(self.tickets[int(number) - 1])
