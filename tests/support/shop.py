"""A small API that counts what it is sent, and misbehaves on request."""

import inspect

from aiohttp import web


def _operation(name, summary, *, by_id=False, body=None):
    operation = {"operationId": name, "summary": summary, "responses": {"200": {"description": "OK"}}}
    if by_id:
        operation["parameters"] = [
            {"name": "id", "in": "path", "required": True, "schema": {"type": "integer"}}
        ]
    if body:
        schema = {"type": "object", "properties": body, "required": list(body)}
        operation["requestBody"] = {"required": True, "content": {"application/json": {"schema": schema}}}
    return operation


DOCUMENT = {
    "openapi": "3.0.3",
    "info": {"title": "Shop", "version": "1"},
    "paths": {
        "/items": {"get": _operation("list_items", "List the items for sale")},
        "/items/{id}": {"get": _operation("get_item", "Get an item's price", by_id=True)},
        "/orders": {"post": _operation("create_order", "Order an item", body={"item": {"type": "integer"}})},
        "/lamp": {"put": _operation("set_lamp", "Switch the lamp", body={"on": {"type": "boolean"}})},
    },
}


class Shop:
    """`faults` maps a path to handlers, each of which takes the place of the usual one once."""

    def __init__(self):
        self.received = []
        self.credentials = []
        self.faults = {}

    @property
    def writes(self):
        return [request for request in self.received if request[0] != "GET"]

    async def __call__(self, request):
        if request.path == "/openapi.json":
            return web.json_response(DOCUMENT)
        body = await request.json() if request.can_read_body else None
        self.received.append((request.method, request.path, body))
        self.credentials.append(request.headers.get("Authorization"))
        if faults := self.faults.get(request.path):
            reply = faults.pop(0)(request)
            return await reply if inspect.isawaitable(reply) else reply
        if request.method != "GET":
            return web.json_response({"done": len(self.writes)}, status=201)
        if request.path == "/items":
            return web.json_response([{"id": n, "name": f"item number {n}"} for n in range(500)])
        item = int(request.path.rpartition("/")[2])
        if item >= 500:
            return web.json_response({"detail": "No such item"}, status=404)
        return web.json_response({"id": item, "price": item * 10})


def status(code):
    return lambda request: web.json_response({"detail": "trouble"}, status=code)


def hang_up(request):
    request.transport.abort()
    return web.Response()
