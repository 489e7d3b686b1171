"""Defines a source's credentials: the operator's own, or those of whoever starts a run."""

import re
from collections.abc import Iterator, Mapping
from typing import Annotated, Literal, Self

from pydantic import BaseModel, BeforeValidator, Field, SecretStr, field_validator, model_validator

from treecall.config.section import HttpUrl, Section, Several

HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_ABSOLUTE_URI = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:[^\s#]{1,2000}")
_OURS_TO_SET = (
    "client_id",
    "redirect_uri",
    "response_type",
    "scope",
    "state",
    "code_challenge",
    "code_challenge_method",
)


class FromHeader(Section):
    """Stands for a value that comes in a header of the request that starts a run."""

    from_header: str

    @field_validator("from_header")
    @classmethod
    def _is_a_name(cls, name: str) -> str:
        if not HEADER_NAME.fullmatch(name):
            raise ValueError("write a header's name, such as X-Shop-Token")
        return name


def _text_or_header(value: object) -> object:
    """Checks that a value is text or names a header, so that a union reports a slip only once."""
    if isinstance(value, Mapping):
        return FromHeader.model_validate(value)
    if isinstance(value, bool) or not isinstance(value, str | bytes | int | float | SecretStr | FromHeader):
        raise ValueError("expected text, or {from_header: NAME}")
    return value


Secret = Annotated[SecretStr | FromHeader, BeforeValidator(_text_or_header)]
Name = Annotated[str | FromHeader, BeforeValidator(_text_or_header)]
Variable = Annotated[str | SecretStr | FromHeader, BeforeValidator(_text_or_header)]


def _uri_or_false(value: object) -> object:
    if value is None or value is False or (isinstance(value, str) and _ABSOLUTE_URI.fullmatch(value)):
        return value
    raise ValueError("write an absolute URI with no `#`, such as https://api.example.com, or false for none")


Resource = Annotated[str | Literal[False] | None, BeforeValidator(_uri_or_false)]
"""This names the API that a token is for (RFC 8707). An MCP server's default is its URL."""


def plain_text(value: str | SecretStr | FromHeader) -> str:
    """Gives a setting's text, even a secret's. It is empty for a header that has not been filled in."""
    return (
        value.get_secret_value() if isinstance(value, SecretStr) else value if isinstance(value, str) else ""
    )


def headers_in(settings: object) -> Iterator[str]:
    """Yields the names of the headers that the settings take values from, at any depth."""
    if isinstance(settings, FromHeader):
        yield settings.from_header
    elif isinstance(settings, BaseModel | Mapping | tuple):
        for part in settings if isinstance(settings, tuple) else dict(settings).values():
            yield from headers_in(part)


class BasicAuth(Section):
    username: Name
    password: Secret


class ApiKeyAuth(Section):
    name: str = Field(min_length=1)
    value: Secret
    location: Literal["header", "query", "cookie", "body"] = Field("header", alias="in")


class OAuth2Auth(Section):
    """Configures the client credentials grant."""

    token_url: HttpUrl
    client_id: Name
    client_secret: Secret
    scopes: Several[str] = ()
    audience: str | None = None
    resource: Resource = None


class SignInAuth(Section):
    """Configures the authorization code grant with PKCE, by which each person signs in once."""

    authorization_url: HttpUrl
    token_url: HttpUrl
    revocation_url: HttpUrl | None = None
    client_id: str
    client_secret: SecretStr | None = None
    secret_in_body: bool = False
    """Set this for a provider that does not take the client's secret by HTTP Basic."""
    scopes: Several[str] = ()
    resource: Resource = None
    parameters: dict[str, str] = Field(default_factory=dict)
    """These are added to the authorization request, such as `access_type: offline`."""

    @field_validator("parameters")
    @classmethod
    def _not_ours(cls, parameters: dict[str, str]) -> dict[str, str]:
        for name in parameters.keys() & _OURS_TO_SET:
            raise ValueError(f"treecall sets `{name}` itself; leave it out")
        return parameters


class AuthConfig(Section):
    bearer: Secret | None = None
    """This token is sent as `Authorization: Bearer`."""
    basic: BasicAuth | None = None
    """This is HTTP Basic."""
    oauth2: OAuth2Auth | None = None
    """This is the client credentials grant.

    The secret goes by HTTP Basic, or in the form if that is refused. All calls share one token, which is
    renewed shortly before it expires and after a 401.
    """
    sign_in: SignInAuth | None = None
    """Each person signs in once, by OAuth with PKCE.

    If the provider ends the grant, a run waits for a new sign-in, and its approved writes stay approved. If
    the provider is away, the account is kept, and its token is used until it expires.
    """
    api_key: Several[ApiKeyAuth] = ()
    """Give one key or a list. `in` may be `header`, `query`, `cookie` or `body`.

    A key in the body is a top-level field of JSON, a form or a multipart body. A POST, PUT or PATCH with no
    body gets a JSON one for it, and any other request goes without that key.
    """

    @model_validator(mode="after")
    def _one_authorization(self) -> Self:
        if sum(scheme is not None for scheme in (self.bearer, self.basic, self.oauth2, self.sign_in)) > 1:
            raise ValueError("bearer, basic, oauth2 and sign_in all set the Authorization header; keep one")
        return self

    @property
    def shared(self) -> "AuthConfig":
        """Gives a copy of the credentials without those that belong to a caller."""
        schemes = {
            name: None for name in ("bearer", "basic", "oauth2") if any(headers_in(getattr(self, name)))
        }
        keys = tuple(key for key in self.api_key if not any(headers_in(key)))
        return self.model_copy(update={**schemes, "sign_in": None, "api_key": keys})
