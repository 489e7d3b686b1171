"""Calls a RapidAPI service, directly or through a relay that speaks StableToolBench's protocol."""

import ast
import json
from contextlib import suppress
from dataclasses import replace
from typing import Any
from urllib.parse import unquote, urlsplit

from treecall.config.auth import ApiKeyAuth
from treecall.config.sources import RelayConfig, SourceConfig
from treecall.tools.http.messages import Reply, Request
from treecall.tools.http.transport import HttpTransport

NO_URL = "toolbench://no-url"
"""This stands for the server of a tool that only a relay can call."""

_KEY = "toolbench_key"
_MAX_LITERAL = 2**17
_STATUSES = {
    "Tool input parse error": 400,
    "Unauthorized error": 401,
    "Unsubscribed error": 403,
    "Too many requests error": 429,
    "Rate limit": 429,
    "API not working error": 502,
    "Timeout error": 504,
}


class RapidApiTransport:
    def __init__(self, source: SourceConfig) -> None:
        self._http = HttpTransport(source)
        self._has_host = any(name.lower() == "x-rapidapi-host" for name in source.headers)
        self.credentials = self._http.credentials

    async def send(self, request: Request, *, write: bool, seconds: float | None = None) -> Reply:
        if request.url.startswith(NO_URL):
            fix = f"the source `{request.source}` needs a `relay`, or ToolBench's per-tool files"
            return Reply(error=f"This tool has no URL; {fix}.", sent=False)
        if not self._has_host:
            headers = request.headers | {"X-RapidAPI-Host": urlsplit(request.url).netloc}
            request = request.model_copy(update={"headers": headers})
        return await self._http.send(request, write=write, seconds=seconds)

    async def aclose(self) -> None:
        await self._http.aclose()


class RelayTransport:
    """Takes a request for `<relay>/<category>/<service>/<api>`, and posts it in the relay's envelope."""

    def __init__(self, source: SourceConfig, relay: RelayConfig) -> None:
        keys = [ApiKeyAuth(name=_KEY, value=relay.key)] if relay.key else []
        auth = source.auth.model_copy(update={"api_key": (*source.auth.api_key, *keys)})
        self._relay = relay
        self._http = HttpTransport(source.model_copy(update={"auth": auth}))
        self.credentials = self._http.credentials

    async def send(self, request: Request, *, write: bool, seconds: float | None = None) -> Reply:
        category, service, api = map(unquote, request.url.split("/")[-3:])
        envelope = {
            "category": category,
            "tool_name": service,
            "api_name": api,
            "tool_input": request.body or "{}",
            "strip": "",
            _KEY: self._relay.key.get_secret_value().strip() if self._relay.key else "",
        }
        changes = {"method": "POST", "url": self._relay.url, "body": json.dumps(envelope)}
        reply = await self._http.send(request.model_copy(update=changes), write=write, seconds=seconds)
        return _unwrapped(reply, write) if reply.ok else reply

    async def aclose(self) -> None:
        await self._http.aclose()


def _unwrapped(reply: Reply, write: bool) -> Reply:
    try:
        wrapper = json.loads(reply.body)
        error, response = wrapper.get("error"), _structured(wrapper["response"])
    except (ValueError, LookupError, AttributeError, RecursionError):
        return Reply(status=502, error="The relay's reply has no `response`; check the relay's `url`.")
    status = 200
    if error:
        known = (code for start, code in _STATUSES.items() if str(error).startswith(start))
        # The relay guesses these errors from words in the API's reply, so none proves that a write failed.
        status = 502 if write else next(known, 422)
        response = {"error": error, "response": response} if response else {"error": error}
    if isinstance(response, str):
        text, media_type = response, "text/plain; charset=utf-8"
    else:
        text, media_type = json.dumps(response, ensure_ascii=False), "application/json"
    return replace(reply, status=status, body=text.encode(errors="replace"), content_type=media_type)


def _structured(response: Any) -> Any:
    """Reads the API's reply, which a relay gives as a value, as JSON text, or as Python prints it."""
    if isinstance(response, str) and response.startswith(("{", "[")):
        with suppress(ValueError):
            return json.loads(response)
        if len(response) <= _MAX_LITERAL:
            with suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
                return json.loads(json.dumps(ast.literal_eval(response)))
    return response
