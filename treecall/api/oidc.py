"""Checks the tokens of the company's OpenID Connect provider."""

import asyncio
import logging
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import httpx
import jwt

from treecall.config.auth import SignInAuth
from treecall.config.service import OidcConfig
from treecall.errors import Forbidden, TreecallError, Unauthorized
from treecall.runtime.access import Access
from treecall.tools.http.transport import tls_context

logger = logging.getLogger(__name__)

# No algorithm with a shared secret is allowed, because the provider's keys are public.
_ALGORITHMS = [f"{kind}{bits}" for kind in ("RS", "PS", "ES") for bits in (256, 384, 512)] + ["EdDSA"]
_FRESH_SECONDS = 600
_SECONDS_BETWEEN_FETCHES = 5
_CLOCK_SKEW_SECONDS = 30
_NAME_CHARS = 200
SCOPE_CLAIMS = ("scope", "scp")
"""These claims hold several values as one string of words (RFC 8693).

Others are not split, since a group's name may have a space.
"""


class Issuer:
    def __init__(self, config: OidcConfig) -> None:
        self.config = config
        self._metadata: Mapping[str, Any] = {}
        self._keys: list[jwt.PyJWK] = []
        self._fetched = self._tried = -float("inf")
        self._fetching = asyncio.Lock()

    async def access_for(self, token: str, nonce: str | None = None) -> Access:
        claims, config = await self._claims(token), self.config
        if nonce is not None and claims.get("nonce") != nonce:
            raise _invalid("it is for another sign-in")
        user = claims.get(config.user_claim)
        if type(user) not in (str, int) or user == "":
            raise _invalid(f"it has no claim `{config.user_claim}`")
        is_unverified = claims.get("email_verified") in (False, "false")
        if config.user_claim == "email" and is_unverified:
            raise _invalid("its email address is not verified")
        for name, wanted in config.require.items():
            has = claims.get(name)
            if name in SCOPE_CLAIMS and isinstance(has, str):
                has = [has, *has.split()]
            if not any(one in wanted for one in (has if isinstance(has, list) else [has])):
                raise Forbidden(
                    f"Your account lacks the `{name}` that this service needs.", code="claim_required"
                )
        # Anybody can claim a colleague's address, and the audit log would then name the colleague.
        email = None if is_unverified else claims.get("email")
        called = email or claims.get("preferred_username") or claims.get("name") or user
        return Access.of(config, str(user), str(called)[:_NAME_CHARS].encode(errors="replace").decode())

    async def for_console(self) -> SignInAuth:
        await self._refresh(is_needed=False)
        return SignInAuth(
            authorization_url=self._metadata["authorization_endpoint"],
            token_url=self._metadata["token_endpoint"],
            client_id=self.config.client_id or "",
            client_secret=self.config.client_secret,
            scopes=self.config.scopes,
        )

    async def _claims(self, token: str) -> dict[str, Any]:
        try:
            name = jwt.get_unverified_header(token).get("kid")
            for has_new_keys in (False, True):
                await self._refresh(is_needed=has_new_keys)
                for key in (key for key in self._keys if name in (None, key.key_id)):
                    with suppress(jwt.InvalidSignatureError, jwt.InvalidKeyError, TypeError):
                        return jwt.decode(
                            token,
                            key.key,
                            _ALGORITHMS,
                            {"require": ["exp", "iss", "aud"]},
                            audience=[*self.config.audience, *filter(None, [self.config.client_id])],
                            issuer=self._metadata["issuer"],
                            leeway=_CLOCK_SKEW_SECONDS,
                        )
        except jwt.PyJWTError as error:
            raise _invalid(str(error)[:_NAME_CHARS]) from None
        raise _invalid("the provider has not signed it")

    async def _refresh(self, *, is_needed: bool) -> None:
        """Fetches the provider's keys when they are due. The old ones stay in use while it is away."""
        is_due = is_needed or time.monotonic() > self._fetched + _FRESH_SECONDS
        if is_due and (is_needed or not self._keys or not self._fetching.locked()):
            async with self._fetching:
                if time.monotonic() > self._tried + _SECONDS_BETWEEN_FETCHES:
                    try:
                        await self._fetch()
                    except (
                        httpx.HTTPError,
                        ValueError,
                        LookupError,
                        TypeError,
                        AttributeError,
                        jwt.PyJWTError,
                    ) as error:
                        logger.error("Cannot get the keys of %s: %r", self.config.issuer, error)
                    self._tried = time.monotonic()
        if not self._keys:
            raise TreecallError(f"cannot get the signing keys of {self.config.issuer}; check oidc.issuer")

    async def _fetch(self) -> None:
        issuer = self.config.issuer.rstrip("/")
        async with httpx.AsyncClient(timeout=10, verify=tls_context()) as client:
            metadata = (
                (await client.get(f"{issuer}/.well-known/openid-configuration")).raise_for_status().json()
            )
            if metadata["issuer"].rstrip("/") != issuer:
                raise ValueError(f"it calls itself {metadata['issuer']}")
            keys = jwt.PyJWKSet.from_dict((await client.get(metadata["jwks_uri"])).raise_for_status().json())
        self._keys = [key for key in keys.keys if key.public_key_use in (None, "sig")]
        self._metadata, self._fetched = metadata, time.monotonic()


def expiry_of(token: str) -> float:
    """Gives the moment from which a token that has just been accepted is refused."""
    return float(jwt.decode(token, options={"verify_signature": False})["exp"]) + _CLOCK_SKEW_SECONDS


def _invalid(why: str) -> Unauthorized:
    return Unauthorized(f"The token is not valid: {why}. Sign in again.", code="invalid_token")
