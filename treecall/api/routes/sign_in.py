"""Serves /sign-in, the pages on which a person connects a source, or signs in to the console.

What a sign-in has to remember is in an encrypted cookie. So any replica can finish it, and only in the
browser that began it.
"""

from collections.abc import Mapping
from html import escape
from typing import Any
from urllib.parse import urlsplit

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from treecall.api import resource_metadata
from treecall.api.access import identities_of
from treecall.api.console import HEADERS
from treecall.api.inputs import TheRuntime
from treecall.api.oidc import Issuer, expiry_of
from treecall.config import SourceConfig
from treecall.errors import NotFound, RequestError, TreecallError
from treecall.runtime.accounts.accounts import LINK_SECONDS
from treecall.runtime.accounts.provider import Provider
from treecall.runtime.service import Runtime

router = APIRouter(include_in_schema=False)

_COOKIE_SECONDS = 900
_PRIVATE = HEADERS | {"Cache-Control": "no-store", "Referrer-Policy": "no-referrer"}
_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title} · treecall</title>
<link rel="icon" href="../console/icon.svg">
<link rel="stylesheet" href="../console/styles/base.css">
<main class="sign-in"><h1>{title}</h1><p>{text}</p>{more}</main>
</html>
"""


@router.get(resource_metadata.PATH)
@router.get(f"{resource_metadata.PATH}/mcp")
async def where_to_sign_in(request: Request) -> dict[str, Any]:
    if (issuer := identities_of(request.app).issuer) is None:
        raise NotFound("This service has no `oidc` provider. Use an API key.")
    return resource_metadata.metadata(request, issuer.config)


@router.get("/sign-in/methods")
async def methods(request: Request) -> dict[str, bool]:
    issuer = identities_of(request.app).issuer
    return {"oidc": bool(issuer and issuer.config.client_id)}


@router.get("/sign-in/console")
async def begin_console(request: Request, runtime: TheRuntime) -> Response:
    try:
        url, memory = await (await _console(request, runtime))[1].begin()
    except TreecallError as error:
        return _failure(error)
    return _remembering(RedirectResponse(url, 303, _PRIVATE), memory, runtime)


@router.get("/sign-in/callback")
async def finish(
    request: Request, runtime: TheRuntime, state: str = "", code: str = "", error: str = ""
) -> Response:
    memory = runtime.accounts.vault.open("cookie", request.cookies.get(_cookie(state), ""), _COOKIE_SECONDS)
    try:
        if error == "access_denied":  # Some providers leave out the state when they say so.
            raise RequestError("The provider did not let you in (access was declined).")
        if memory is None or memory["state"] != state:
            raise RequestError("This sign-in is too old, or began in another browser. Open its link again.")
        if error or not code:
            raise RequestError(f"The provider did not let you in ({error[:100] or 'no code'}).")
        page = await (
            _connect(memory, code, runtime) if "source" in memory else _enter(memory, code, request, runtime)
        )
    except TreecallError as problem:
        return _failure(problem)
    page.delete_cookie(_cookie(state), urlsplit(runtime.accounts.sign_in_url).path)
    return page


@router.get("/sign-in/{link}")
async def begin(link: str, runtime: TheRuntime) -> Response:
    """It names the person first: whoever signs in by another's link gives that other their account."""
    try:
        if (ticket := runtime.accounts.vault.open("link", link, LINK_SECONDS)) is None:
            raise RequestError("This link is too old, or not whole. Look the run up again for a new one.")
        source = _source(ticket, runtime)
        if await runtime.accounts.is_connected(ticket["owner"], source):
            return _page(
                "Already connected", f"To use another account of {source.name}, disconnect it first."
            )
        url, memory = await runtime.accounts.provider(source).begin()
    except TreecallError as error:
        return _failure(error)
    whose = f"the tasks of {ticket['name']}" if ticket["name"] else "the tasks of anyone who can reach it"
    text = f"treecall will use your account for {whose}. If somebody else sent you this link, close the page."
    button = f'<p><a class="button primary" href="{escape(url)}">Continue to {escape(source.name)}</a></p>'
    return _remembering(_page(f"Connect {source.name}", text, button), memory | ticket, runtime)


async def _connect(memory: Mapping[str, str], code: str, runtime: Runtime) -> Response:
    source, accounts = _source(memory, runtime), runtime.accounts
    if not await accounts.is_connected(memory["owner"], source):
        await accounts.connect(memory["owner"], source, await accounts.provider(source).finish(code, memory))
    await runtime.wake()
    return _page(
        f"Connected to {source.name}", "Any task that waited for this goes on. You can close this page."
    )


async def _enter(memory: Mapping[str, str], code: str, request: Request, runtime: Runtime) -> Response:
    issuer, provider = await _console(request, runtime)
    token = str((await provider.finish(code, memory)).get("id_token"))
    access = await issuer.access_for(token, memory["nonce"])
    key = await runtime.accounts.sessions.begin(access.account, token, expiry_of(token))
    script = f'<script type="module" src="../console/core/signed-in.js" data-token="{escape(key)}"></script>'
    return _page("Signed in", "The console opens in a moment.", script)


async def _console(request: Request, runtime: Runtime) -> tuple[Issuer, Provider]:
    if (issuer := identities_of(request.app).issuer) is None or not issuer.config.client_id:
        raise RequestError("This service has no `oidc.client_id`. Use an API key.")
    return issuer, Provider(await issuer.for_console(), f"{runtime.accounts.sign_in_url}/callback")


def _source(ticket: Mapping[str, Any], runtime: Runtime) -> SourceConfig:
    if (source := runtime.catalog.personal.get(ticket["source"])) is None or source.auth.sign_in is None:
        raise RequestError(f"Nobody signs in to {ticket['source']} any more.")
    return source


def _cookie(state: str) -> str:
    """Names the cookie of one sign-in. Each has its own, since several tabs may be signing in."""
    return f"treecall-{state[:12]}"


def _remembering(response: Response, memory: Mapping[str, str], runtime: Runtime) -> Response:
    url, sealed = urlsplit(runtime.accounts.sign_in_url), runtime.accounts.vault.seal("cookie", memory)
    response.set_cookie(
        _cookie(memory["state"]),
        sealed,
        _COOKIE_SECONDS,
        path=url.path,
        secure=url.scheme == "https",
        httponly=True,
    )
    return response


def _page(title: str, text: str, more: str = "", status: int = 200) -> Response:
    return HTMLResponse(_PAGE.format(title=escape(title), text=escape(text), more=more), status, _PRIVATE)


def _failure(error: TreecallError) -> Response:
    text = str(error)
    way_on = '<p><a class="button primary" href="../">Go back to the console and try again</a></p>'
    status = 400 if isinstance(error, RequestError) else 502
    return _page("Not signed in", text[0].upper() + text[1:], way_on, status)
