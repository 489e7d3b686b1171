"""An API with files, sessions, conditional writes, slow jobs and redirects."""

import base64
import json
import time
from collections import defaultdict

from aiohttp import web

PNG = b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 3
PDF = b"%PDF-1.7\n" + bytes(range(255, -1, -1)) * 2
NOTES = "Prices in café:\ntea 3\n"
_TEXT, _BINARY = {"type": "string"}, {"type": "string", "format": "binary"}


def _body(media_type, **fields):
    return {"requestBody": {"content": {media_type: {"schema": {"type": "object", "properties": fields}}}}}


def _takes(name, place, **more):
    return {"name": name, "in": place, "schema": _TEXT, **more}


def _gives(schema=None, **headers):
    return {"responses": {"200": {"headers": headers, "content": {"application/json": {"schema": schema}}}}}


_AMOUNT = {"type": "number", "format": "decimal", "default": 25, "minimum": 0}
_OPERATIONS = {
    "POST /photos upload_photo": _body("multipart/form-data", photo=_BINARY, caption=_TEXT),
    "PUT /avatar set_avatar": {"requestBody": {"content": {"image/*": {"schema": _BINARY}}}},
    "POST /letters send_letter": _body(
        "application/json", text=_TEXT, scan={"type": "string", "format": "byte"}
    ),
    "POST /faxes send_fax": _body(
        "application/x-www-form-urlencoded", scan={"type": "string", "format": "byte"}
    ),
    "GET /invoice get_invoice": {},
    "GET /export get_export": {},
    "GET /notes get_notes": {},
    "PUT /notes put_notes": _body("application/json", content=_TEXT, encoding=_TEXT, name=_TEXT),
    "GET /secrets get_secrets": _gives(
        {"properties": {"data": {"additionalProperties": {"format": "byte"}}}}
    ),
    "PUT /secrets put_secrets": _body(
        "application/json", data={"additionalProperties": {"type": "string", "format": "byte"}}
    ),
    "GET /record get_record": {},
    "PUT /record put_record": {"requestBody": {"content": {"application/json": {"schema": {}}}}},
    "GET /images list_images": {
        "parameters": [_takes("X-Auth", "header", description="A base64url-encoded auth configuration.")]
    },
    "GET /login log_in": {},
    "POST /shred shred": {},
    "GET /page get_page": _gives(ETag={"schema": _TEXT}),
    "PUT /page put_page": {"parameters": [_takes("If-Match", "header")]}
    | _body("application/json", title=_TEXT, owner={"properties": {"id": {"readOnly": True}, "name": _TEXT}}),
    "POST /jobs start_job": {},
    "GET /jobs/1 get_job": {},
    "GET /report get_report": {},
    "POST /moved move": {"parameters": [_takes("status", "query"), _takes("to", "query")]}
    | _body("application/json", text=_TEXT),
    "QUERY /search search": _body("application/json", text=_TEXT),
    "GET /rate get_rate": {
        "parameters": [
            _takes("least", "query", schema=_AMOUNT, description="The least amount. In cents, not in euros.")
        ]
    },
    "POST /payments pay": _body(
        "application/json", amount={"type": "number"}, version=_TEXT, extra={}, count={"type": "integer"}
    ),
}


class Office:
    def __init__(self):
        self.received = defaultdict(list)
        self.began = None
        self.record = {}

    async def __call__(self, request):
        if request.path == "/openapi.json":
            paths = defaultdict(dict)
            for key, operation in _OPERATIONS.items():
                method, path, name = key.split()
                paths[path][method.lower()] = {"operationId": name, **operation}
            return web.json_response({"openapi": "3.2.0", "paths": paths})
        if request.path == "/photos":
            photo = (form := await request.post())["photo"]
            body = photo.filename, photo.content_type, photo.file.read(), form.get("caption")
        else:
            body = await request.read()
        self.received[f"{request.method} {request.path}"].append(
            (body, request.headers, request.query_string)
        )
        answer = getattr(self, "_" + request.path.split("/")[1], None)
        return (
            reply
            if isinstance(reply := answer and answer(request), web.Response)
            else web.json_response({"done": True})
        )

    def bodies(self, operation):
        return [body for body, _, _ in self.received[operation]]

    def _invoice(self, _):
        name = "attachment; filename*=UTF-8''..%2FRechnung%20M%C3%A4rz.pdf"
        return web.Response(body=PDF, content_type="application/pdf", headers={"Content-Disposition": name})

    def _export(self, _):
        headers = {"Content-Disposition": 'attachment; filename="people.csv"'}
        return web.Response(text="name,age\nAda,36\n", content_type="text/csv", headers=headers)

    def _notes(self, request):
        content = base64.encodebytes(NOTES.encode()).decode()
        return request.method == "GET" and web.json_response(
            {"name": "notes.md", "encoding": "base64", "content": content}
        )

    def _secrets(self, request):
        data = {"word": b"hunter22", "line": b"two words", "logo": PNG, "salt": b"\xff\x00\xfe"}
        encoded = {key: base64.b64encode(value).decode() for key, value in data.items()}
        return request.method == "GET" and web.json_response({"data": encoded})

    def _record(self, request):
        return request.method == "GET" and web.json_response(self.record)

    def _v2(self, request):
        return request.method == "POST" and web.Response(status=303, headers={"Location": "result"})

    def _login(self, _):
        return web.Response(
            status=302, headers={"Location": "/home", "Set-Cookie": "sid=s3ss10n; Path=/; HttpOnly"}
        )

    def _shred(self, request):
        return request.cookies.get("sid") != "s3ss10n" and web.Response(status=401, text="Log in.")

    def _page(self, request):
        if request.method == "GET":
            return web.json_response({"title": "Old"}, headers={"ETag": '"v7"', "X-Served-By": "cache-3"})
        return request.headers.get("If-Match") != '"v7"' and web.Response(status=412, text="Stale.")

    def _is_done(self):
        self.began = self.began or time.monotonic()
        return time.monotonic() - self.began > 0.8

    def _jobs(self, request):
        status = "done" if self._is_done() else "running"
        return web.json_response({"status": status}, status=202 if request.method == "POST" else 200)

    def _report(self, _):
        return not self._is_done() and web.json_response({}, status=202, headers={"Retry-After": "0.3"})

    def _moved(self, request):
        return web.Response(
            status=int(request.query["status"]),
            text=" ",
            headers={"Location": request.query.get("to", "/new") or str(request.rel_url)},
        )

    def _rate(self, _):
        return web.Response(text='{"rate": 1.123456789012345678}', content_type="application/json")


def last_json(office, operation):
    return json.loads(office.bodies(operation)[-1])
