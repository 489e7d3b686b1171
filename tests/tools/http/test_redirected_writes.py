"""A server may apply a write and then redirect it, so a refusal at the new address proves nothing."""

from contextlib import aclosing

import pytest
from aiohttp import web

from tests.support.servers import serving
from treecall.config import SourceConfig
from treecall.tools import Request
from treecall.tools.auth.credentials import Credentials
from treecall.tools.auth.personal import OwnCredentials, PerCaller
from treecall.tools.http.transport import HttpTransport


@pytest.mark.parametrize("grant", ["oauth2", "sign_in"])
@pytest.mark.parametrize(
    ("location", "status", "effect", "sends"),
    [
        (None, 401, "failed", 2),
        ("/receipt", 401, "unknown", 1),
        ("/receipt", 405, "unknown", 1),
        ("/orders/", 401, "unknown", 1),
        ("/orders/", 422, "failed", 1),
    ],
)
async def test_a_write_goes_again_only_if_its_first_address_gave_the_401(
    grant, location, status, effect, sends
):
    paths = []

    async def handler(request):
        paths.append(request.path)
        if request.path == "/token":
            return web.json_response({"access_token": f"token-{len(paths)}", "token_type": "bearer"})
        if request.path == "/orders" and location:
            return web.Response(status=307, headers={"Location": location})
        return web.Response(status=status)

    async def token_for(_, rejected):
        return "second-token" if rejected else "first-token"

    async with serving(handler) as url:
        auth = {"token_url": f"{url}/token", "client_id": "client", "client_secret": "secretsecret"}
        if grant == "sign_in":
            auth["authorization_url"] = f"{url}/authorize"
        source = SourceConfig.model_validate({"name": "s", "openapi": f"{url}/api", "auth": {grant: auth}})
        request = Request(source="s", method="POST", url=f"{url}/orders", body="{}")
        async with aclosing(OwnCredentials({}, token_for, HttpTransport)) as own:
            reply = await own.send(source, lambda: PerCaller(Credentials()).send(request, write=True))

    assert (reply.status, reply.effect, paths.count("/orders")) == (status, effect, sends)
