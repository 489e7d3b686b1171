"""Finds who a request comes from: a key's holder, a person that a front end names, or one with a token."""

import hashlib

from starlette.datastructures import Headers, MutableHeaders

from treecall.api.oidc import Issuer
from treecall.config import Config
from treecall.config.service import ApiKey, Rights
from treecall.errors import Unauthorized
from treecall.runtime.access import MAX_NAME, Access
from treecall.runtime.accounts.sessions import PREFIX, Sessions


class Identities:
    def __init__(self, config: Config, before: "Identities | None" = None) -> None:
        self.config = config
        # Keys are found by their digests, so that the time of a lookup tells nothing about a key.
        self._keys = {_digest(key.key.get_secret_value()): key for key in config.api_keys}
        self.issuer: Issuer | None = Issuer(config.oidc) if config.oidc else None
        if before and before.config.oidc == config.oidc:
            self.issuer = before.issuer

    async def without_session(self, headers: Headers, sessions: Sessions) -> Headers:
        """Puts the provider's token in the place of a console session's key."""
        secret = _bearer(headers)
        if not (self.issuer and secret.startswith(PREFIX)) or _digest(secret) in self._keys:
            return headers
        if (token := await sessions.token_of(secret)) is None:
            raise Unauthorized("This session has ended. Sign in again.", code="invalid_token")
        own = MutableHeaders(raw=list(headers.raw))
        own["authorization"] = f"Bearer {token}"
        return own

    async def of(self, headers: Headers) -> tuple[Rights, Access]:
        secret = _bearer(headers)
        if key := self._keys.get(_digest(secret)):
            return key, Access.of(key, _user(key, headers))
        if self.issuer and secret.count(".") == 2:
            return self.issuer.config, await self.issuer.access_for(secret)
        kind = "API key or sign-in token" if self.issuer else "API key"
        message = f"Send a valid {kind}, in the header `Authorization: Bearer KEY`."
        raise Unauthorized(message, code="invalid_api_key")


def _bearer(headers: Headers) -> str:
    scheme, _, secret = headers.get("authorization", "").partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else ""


def _user(key: ApiKey, headers: Headers) -> str | None:
    """Gives the user that a request names, if its key has a `user_header`.

    A request that names none is refused, or all such requests would share their runs and accounts.
    """
    if key.user_header is None:
        return None
    named = {one.strip() for one in headers.getlist(key.user_header)}
    if len(named) != 1 or not 0 < len(user := named.pop()) <= MAX_NAME:
        message = (
            f"With this key, name one user in the header {key.user_header}, in at most {MAX_NAME} bytes."
        )
        raise Unauthorized(message, code="user_required")
    return user.encode("latin-1").decode(errors="backslashreplace")


def _digest(secret: str) -> bytes:
    return hashlib.sha256(secret.encode()).digest()
