"""Talks to an OAuth provider for a person: the authorization code grant with PKCE, refresh and revocation."""

import logging
import secrets
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

from treecall.config.auth import SignInAuth
from treecall.tools.auth.personal import NoToken
from treecall.tools.auth.redaction import Redactor
from treecall.tools.http.transport import tls_context

SECONDS = 15

Token = dict[str, Any]


class GrantEnded(NoToken):
    """The code or the refresh token is no longer good, so the person has to sign in again."""


@dataclass(frozen=True, slots=True)
class Provider:
    settings: SignInAuth
    redirect_uri: str

    async def begin(self) -> tuple[str, dict[str, str]]:
        """Where the browser goes, and what has to be remembered for its return."""
        memory = {name: secrets.token_urlsafe(48) for name in ("state", "code_verifier", "nonce")}
        sent = {name: text for name, text in memory.items() if name != "nonce" or "openid" in self._scopes}
        async with self._client() as client:
            url, _ = client.create_authorization_url(
                self.settings.authorization_url, **(self.settings.parameters | self._resource | sent)
            )
        return url, memory

    async def finish(self, code: str, memory: Mapping[str, str]) -> Token:
        async with self._client(code) as client:
            grant = {
                "grant_type": "authorization_code",
                "code": code,
                "code_verifier": memory["code_verifier"],
            }
            return _checked(await client.fetch_token(self.settings.token_url, **grant, **self._resource))

    async def refreshed(self, token: Token) -> Token:
        async with self._client(old := token["refresh_token"]) as client:
            client.scope = None  # What was granted may be less than what was asked for.
            return _checked(await client.refresh_token(self.settings.token_url, old, **self._resource))

    async def revoke(self, token: Token) -> None:
        if url := self.settings.revocation_url:
            kind = "refresh_token" if token.get("refresh_token") else "access_token"
            async with self._client(token[kind]) as client:
                (await client.revoke_token(url, token[kind], kind)).raise_for_status()

    @property
    def _scopes(self) -> list[str]:
        return " ".join(self.settings.scopes).split()

    @property
    def _resource(self) -> dict[str, str]:
        return {"resource": self.settings.resource} if self.settings.resource else {}

    @asynccontextmanager
    async def _client(self, *hidden: str) -> AsyncIterator[Any]:
        """Raises `NoToken`."""
        import httpx2
        from authlib.common.errors import AuthlibBaseError
        from authlib.integrations.httpx_client import AsyncOAuth2Client

        logging.getLogger("authlib").setLevel(logging.WARNING)
        settings = self.settings
        secret = settings.client_secret and settings.client_secret.get_secret_value()
        method = (
            ("client_secret_post" if settings.secret_in_body else "client_secret_basic") if secret else "none"
        )
        client = AsyncOAuth2Client(
            settings.client_id,
            secret,
            method,
            method,
            self._scopes or None,
            self.redirect_uri,
            code_challenge_method="S256",
            timeout=SECONDS,
            verify=tls_context(),
        )
        try:
            async with client:
                yield client
        except AuthlibBaseError as error:
            why = Redactor([*hidden, secret or ""]).text(f"{error.error} {error.description or ''}".strip())
            kind = NoToken if error.error in _NOT_THE_GRANTS_FAULT else GrantEnded
            raise kind(f"the sign-in provider refused: {why[:200]}") from None
        except (httpx2.HTTPError, ValueError, TypeError) as error:
            why = f"{settings.token_url} gave no usable answer ({type(error).__name__}); try again"
            raise NoToken(why) from None


# Providers have many words for a dead grant, and few for trouble that signing in again would not mend.
_NOT_THE_GRANTS_FAULT = ("invalid_client", "temporarily_unavailable", "server_error", "slow_down")


def _checked(token: Mapping[str, Any]) -> Token:
    access = token.get("access_token")
    if not isinstance(access, str) or not access or not (access.isascii() and access.isprintable()):
        raise ValueError
    kept = ("access_token", "refresh_token", "id_token", "expires_at", "expires_in")
    return {name: token[name] for name in kept if token.get(name)}
