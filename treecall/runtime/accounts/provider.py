"""Talks to an OAuth provider for a person: the authorization code grant with PKCE, refresh and revocation."""

import logging
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote_plus

from treecall.config.auth import SignInAuth
from treecall.runtime.accounts.token_replies import Token, token_in
from treecall.tools.auth.oauth import fields_in
from treecall.tools.auth.personal import NoToken
from treecall.tools.auth.redaction import Redactor
from treecall.tools.http.messages import Reply
from treecall.tools.http.transport import tls_context

SECONDS = 15
_LONGEST_PAUSE = 300
_BAD_CLIENT = ("invalid_client", "unauthorized_client")
# Providers have many words for a dead grant, and few for trouble that signing in again would not mend.
_NOT_THE_GRANTS_FAULT = ("invalid_client", "temporarily_unavailable", "server_error", "slow_down")


class GrantEnded(NoToken):
    """The code or the refresh token is no longer good, so the person has to sign in again."""


class ProviderBusy(NoToken):
    """The provider is overloaded or out of order, which says nothing about the grant."""

    def __init__(self, reply: Reply) -> None:
        super().__init__(f"the sign-in provider answered HTTP {reply.status}")
        self.seconds = min(max(0, reply.retry_after), _LONGEST_PAUSE)


class _Refusal(Exception):
    """This carries a provider's error before its words have been cleared of secrets."""

    def __init__(self, code: str, description: str) -> None:
        self.code = code
        self.description = description


@dataclass(frozen=True, slots=True)
class Provider:
    settings: SignInAuth
    redirect_uri: str

    async def begin(self) -> tuple[str, dict[str, str]]:
        """Gives the URL that the browser goes to, and what has to be remembered for its return."""
        memory = {name: secrets.token_urlsafe(48) for name in ("state", "code_verifier", "nonce")}
        sent = {name: text for name, text in memory.items() if name != "nonce" or "openid" in self._scopes}
        async with self._client(self.settings.client_id) as client:
            url, _ = client.create_authorization_url(
                self.settings.authorization_url, **(self.settings.parameters | self._resource | sent)
            )
        return url, memory

    async def finish(self, code: str, memory: Mapping[str, str]) -> Token:
        grant = {"grant_type": "authorization_code", "code": code, "code_verifier": memory["code_verifier"]}
        url = self.settings.token_url
        return dict(await self._ask(lambda client: client.fetch_token(url, **grant, **self._resource), code))

    async def refreshed(self, token: Token) -> Token:
        async def refresh(client: Any) -> Any:
            client.scope = None  # What was granted may be less than what was asked for.
            return await client.refresh_token(self.settings.token_url, old, **self._resource)

        old = token["refresh_token"]
        return dict(await self._ask(refresh, old))

    async def revoke(self, token: Token) -> None:
        async def revoke(client: Any) -> None:
            _check(await client.revoke_token(self.settings.revocation_url, token[kind], kind))

        kind = "refresh_token" if token.get("refresh_token") else "access_token"
        if self.settings.revocation_url:
            await self._ask(revoke, token[kind])

    @property
    def _secret(self) -> str:
        return self.settings.client_secret.get_secret_value() if self.settings.client_secret else ""

    @property
    def _scopes(self) -> list[str]:
        return " ".join(self.settings.scopes).split()

    @property
    def _resource(self) -> dict[str, str]:
        return {"resource": self.settings.resource} if self.settings.resource else {}

    async def _ask(self, request: Callable[[Any], Awaitable[Any]], hidden: str) -> Any:
        """Makes a request with the client's credentials. Raises `NoToken`."""
        pairs = [(self.settings.client_id, self._secret)]
        # RFC 6749 has both percent-encoded for HTTP Basic, but many providers do not decode them.
        encoded = quote_plus(self.settings.client_id), quote_plus(self._secret)
        if self._secret and not self.settings.secret_in_body and encoded not in pairs:
            pairs.insert(0, encoded)
        while True:
            try:
                async with self._client(*pairs.pop(0)) as client:
                    return await request(client)
            except _Refusal as refusal:
                if pairs and refusal.code in _BAD_CLIENT:
                    continue
                why = Redactor([hidden, self._secret]).text(f"{refusal.code} {refusal.description}".strip())
                kind = NoToken if refusal.code in _NOT_THE_GRANTS_FAULT else GrantEnded
                raise kind(f"the sign-in provider refused: {why[:200]}") from None

    @asynccontextmanager
    async def _client(self, name: str, secret: str = "") -> AsyncIterator[Any]:
        """Opens an OAuth client, and raises `NoToken` if the provider gives no answer that can be read."""
        import httpx2
        from authlib.common.errors import AuthlibBaseError
        from authlib.integrations.httpx_client import AsyncOAuth2Client

        logging.getLogger("authlib").setLevel(logging.WARNING)
        method = "none"
        if secret:
            method = "client_secret_post" if self.settings.secret_in_body else "client_secret_basic"
        client = AsyncOAuth2Client(
            name,
            secret or None,
            method,
            method,
            self._scopes or None,
            self.redirect_uri,
            code_challenge_method="S256",
            timeout=SECONDS,
            verify=tls_context(),
        )
        for hook in ("access_token_response", "refresh_token_response"):
            client.register_compliance_hook(
                hook, lambda reply: httpx2.Response(200, json=token_in(_check(reply)))
            )
        try:
            async with client:
                yield client
        except (httpx2.HTTPError, AuthlibBaseError, ValueError, TypeError) as error:
            raise NoToken(
                f"{self.settings.token_url} gave no usable answer ({type(error).__name__})"
            ) from None


def _check(response: Any) -> dict[str, Any]:
    """Gives the fields of a provider's reply, or raises the error that it stands for."""
    status, fields = response.status_code, fields_in(response.content)
    is_limited = status == 403 and "retry-after" in response.headers
    if status in (408, 429) or status >= 500 or is_limited:
        raise ProviderBusy(Reply(status, headers=tuple(response.headers.items())))
    # Another status, such as a gateway's 404, is not the provider's word on the grant.
    if fields.get("error") and status in (200, 400, 401, 403):
        raise _Refusal(str(fields["error"]), str(fields.get("error_description") or ""))
    if status == 401:
        raise _Refusal("invalid_client", "")
    if not response.is_success:
        raise NoToken(f"the sign-in provider answered HTTP {status}")
    return fields
