"""Fetches OAuth2 access tokens by the client credentials grant (RFC 6749, section 4.4)."""

import asyncio
import json
import math
import re
import time
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from treecall.config.auth import OAuth2Auth, plain_text
from treecall.tools.auth.credentials import basic_header, client_pair
from treecall.tools.auth.redaction import Redactor
from treecall.tools.http.endpoint import FORM
from treecall.tools.http.messages import Reply, Request

_MAX_EARLY_SECONDS = 60
_REMEMBERED_TOKENS = 16
_TOKEN = re.compile(r"[ -~]{1,16384}")
_ERROR_CODE = re.compile(r"(invalid|unauthorized|unsupported|access)_[a-z_]{1,20}")


def resource_of(url: str) -> str:
    """Gives an MCP server's canonical URI for a token request (RFC 8707).

    The query is dropped, since it can hold a key.
    """
    parts = urlsplit(url)
    path = "" if parts.path == "/" else parts.path
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2].lower()}{path}"


class AccessTokens:
    def __init__(
        self, config: OAuth2Auth, post: Callable[[Request], Awaitable[Reply]], default_resource: str = ""
    ) -> None:
        self.redactor = Redactor()
        """This redactor masks the latest tokens, which no configuration knows."""
        self._config = config
        self._post = post
        self._resource = default_resource if config.resource is None else config.resource or ""
        self._issued: deque[str] = deque(maxlen=_REMEMBERED_TOKENS)
        self._good_until = -math.inf
        self._secret_in_body = False
        self._fetching: asyncio.Task[str | Reply] | None = None

    async def current(self) -> str | Reply:
        """Gives a token, or else the reply for a call that cannot be sent without one."""
        if time.monotonic() < self._good_until:
            return self._issued[-1]
        if not self._fetching or self._fetching.done():
            self._fetching = asyncio.create_task(self._fetch())
        # Other calls wait for the same fetch, and may have more time than this one.
        return await asyncio.shield(self._fetching)

    def reject(self, token: str) -> None:
        if token == self._issued[-1]:
            self._good_until = -math.inf

    async def aclose(self) -> None:
        if self._fetching:
            self._fetching.cancel()
            await asyncio.wait([self._fetching])

    async def _fetch(self) -> str | Reply:
        asked_at = time.monotonic()
        reply = await self._ask(self._resource)
        # Some providers refuse a `resource` that they should ignore. One that the operator set is kept.
        is_optional = self._resource and self._config.resource is None
        if is_optional and reply.status in (400, 403) and (other := await self._ask("")).ok:
            reply, self._resource = other, ""
        fields = fields_in(reply.body)
        token = fields.get("access_token")
        if not reply.ok or not isinstance(token, str) or not _TOKEN.fullmatch(token):
            return _failure(reply, str(fields.get("error")))
        lifetime = math.inf
        with suppress(KeyError, TypeError, ValueError, OverflowError):
            lifetime = float(fields["expires_in"])
        self._issued.append(token)
        self._good_until = asked_at + lifetime - min(_MAX_EARLY_SECONDS, lifetime / 5)
        self.redactor = Redactor(self._issued)
        return token

    async def _ask(self, resource: str) -> Reply:
        reply = await self._post(self._request(self._secret_in_body, resource))
        if reply.status in (400, 401, 403):
            other = await self._post(self._request(not self._secret_in_body, resource))
            if other.ok:
                reply, self._secret_in_body = other, not self._secret_in_body
        return reply

    def _request(self, secret_in_body: bool, resource: str) -> Request:
        config = self._config
        headers = {"Content-Type": FORM, "Accept": "application/json"}
        form = {
            "grant_type": "client_credentials",
            "scope": " ".join(config.scopes),
            "audience": config.audience,
            "resource": resource,
        }
        if secret_in_body:
            form |= {
                "client_id": plain_text(config.client_id),
                "client_secret": plain_text(config.client_secret),
            }
        else:
            headers["Authorization"] = basic_header(client_pair(config))
        body = urlencode({name: value for name, value in form.items() if value})
        return Request(source="", method="POST", url=config.token_url, headers=headers, body=body)


def fields_in(body: bytes) -> dict[str, Any]:
    try:
        fields = json.loads(body)
    except (ValueError, RecursionError):
        return dict(parse_qsl(body.decode(errors="replace")))  # Some providers answer with a form.
    return fields if isinstance(fields, dict) else {}


def _failure(reply: Reply, code: str) -> Reply:
    """Explains why there is no token, never in the provider's words, which can quote a secret or a token."""
    if reply.error:
        cause, retryable = reply.error, reply.retryable
    else:
        what = f" ({code})" if _ERROR_CODE.fullmatch(code) else " without a token"
        cause = f"The token URL answered HTTP {reply.status}{what}; check the source's `auth.oauth2`."
        retryable = reply.status == 429 or (reply.status or 0) >= 500
    return Reply(error=f"Not sent: no OAuth2 token could be had. {cause}", sent=False, retryable=retryable)
