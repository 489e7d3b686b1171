"""An error inside a 2xx is an error, and a record of a failure is none."""

import pytest
from aiohttp import web

from tests.support.rig import calls_of
from tests.support.scripted import call, say
from tests.support.servers import serving

SIGN_IN = '<!DOCTYPE html><html><form><input type="password"></form></html>'
MULTI = '<d:multistatus xmlns:d="DAV:">{}</d:multistatus>'
PART = "<d:response><d:href>/a</d:href><d:status>HTTP/1.1 {}</d:status></d:response>"
SOAP = (
    '<s:Envelope xmlns:s="x"><s:Body><s:Fault><faultstring>No</faultstring></s:Fault></s:Body></s:Envelope>'
)
NO = [{"message": "No"}]


@pytest.fixture
def exchange(load):
    async def exchange(method, body, status=200, schema=None, **sent):
        async def handle(request):
            if not isinstance(body, str):
                return web.json_response(body, status=status)
            is_xml = "xmlns" in body or body.startswith("<result")
            return web.Response(text=body, status=status, content_type="text/xml" if is_xml else "text/html")

        operation = {"operationId": "op"}
        if schema:
            operation["responses"] = {"200": {"content": {"application/json": {"schema": schema}}}}
        if sent:
            operation["requestBody"] = {"content": {"application/json": {"schema": {"type": "object"}}}}
        async with serving(handle) as url:
            catalog = await load({"paths": {"/jobs/{name}": {method: operation}}}, base_url=url)
            tool = catalog.tools["op"]
            return await catalog.send(catalog.prepare(tool, {"name": "nightly", **sent}), write=tool.is_write)

    return exchange


@pytest.mark.parametrize(
    ("body", "status", "effect", "is_read"),
    [
        ({"ok": False}, 200, "failed", False),
        ({"ok": False, "error": "missing_scope", "needed": "chat:write"}, 200, "failed", False),
        ({"Success": "false", "Message": "No"}, 201, "failed", False),
        ({"success": False, "data": {"message": "No"}, "message": "No"}, 200, "unknown", False),
        ({"errors": NO}, 200, "failed", False),
        ({"errors": NO, "data": None}, 200, "unknown", False),
        ({"errors": NO, "data": {"job": None}}, 200, "unknown", False),
        ({"errors": NO, "data": {"job": {"id": 1}}}, 200, "unknown", True),
        ({"data": {"jobCreate": {"job": None, "userErrors": NO}}}, 200, "unknown", True),
        ({"jsonrpc": "2.0", "id": 1, "error": {"code": -32602, "message": "No"}}, 200, "failed", False),
        ({"status": "error", "message": "No"}, 200, "failed", False),
        ({"code": 403, "msg": "No"}, 200, "failed", False),
        ({"statusCode": 500, "message": "Oops"}, 200, "unknown", False),
        ({"errcode": 40001, "errmsg": "No"}, 200, "failed", False),
        ({"took": 3, "errors": True, "items": [{"index": {"status": 409}}]}, 200, "unknown", True),
        ({"responses": [{"id": "1", "status": 204}, {"id": "2", "status": 403}]}, 200, "unknown", True),
        ([{"id": "a", "success": True}, {"success": False, "errors": NO}], 200, "unknown", True),
        ({"results": [{"id": 1, "status": 403}]}, 207, "failed", False),
        ([{"status": 200}, {"status": "403"}], 207, "unknown", True),
        (MULTI.format(PART.format("403 Forbidden")), 207, "unknown", False),
        (MULTI.format(PART.format("200 OK") + PART.format("423 Locked")), 207, "unknown", True),
        ('<result ok="false"/>', 200, "failed", False),
        (SOAP, 200, "failed", False),
        (SIGN_IN, 200, "unknown", False),
        ("<html><body>Back soon</body></html>", 200, "unknown", True),
        ("OK", 200, "succeeded", True),
        ({"ok": True, "error": None, "errors": []}, 200, "succeeded", True),
        ({"errcode": 0, "errmsg": "ok"}, 200, "succeeded", True),
        ({"id": 7, "status": "failed", "error": "Out of memory"}, 200, "succeeded", True),
        ({"job_id": 7, "status": "failed", "error": "Out of memory"}, 200, "succeeded", True),
        ({"name": "nightly", "error": "Out of memory"}, 200, "succeeded", True),
        ({"id": 7, "name": "build", "success": False}, 200, "succeeded", True),
        ({"data": {"id": 7, "status": "failed", "error": "Out of memory"}}, 200, "succeeded", True),
        ([{"id": 7, "status": 500, "success": False, "error": "Down"}], 200, "succeeded", True),
        (MULTI.format(PART.format("200 OK")), 207, "succeeded", True),
    ],
)
async def test_a_reply_is_judged_by_its_structure(exchange, body, status, effect, is_read):
    written, read = await exchange("post", body, status), await exchange("get", body, status)
    assert (written.effect, written.ok, read.ok) == (effect, effect == "succeeded", is_read)


async def test_a_field_that_was_sent_is_no_report(exchange):
    assert (await exchange("post", {"success": False}, success=False)).effect == "succeeded"


async def test_any_web_page_fails_a_read_whose_document_promises_data(exchange):
    schema = {"properties": {"id": {"type": "integer"}}}
    assert not (await exchange("get", "<html><body>Back soon</body></html>", schema=schema)).ok


async def test_the_model_sees_the_error_and_the_run_is_not_completed(rig):
    rig.shop.faults["/orders"] = [lambda _: web.json_response({"ok": False, "error": "sold_out"})]
    run = await rig.run(call("create_order", item=3), say("Ordered."), writes="allow")
    assert (run.status, [one.effect for one in run.effects]) == ("incomplete", ["failed"])
    assert "is an error" in calls_of(run)[0].observation and "sold_out" in calls_of(run)[0].observation
