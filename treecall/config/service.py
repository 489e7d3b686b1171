"""The settings of `treecall serve`: who may use it, and how much."""

import base64
import re
from typing import Literal, Self

from pydantic import Field, SecretStr, TypeAdapter, ValidationError, field_validator, model_validator

from treecall.config.auth import HEADER_NAME
from treecall.config.policies import WriteRule
from treecall.config.section import BaseUrl, HttpUrl, Section, Several

_NAME = r"^[A-Za-z0-9][A-Za-z0-9_.@-]{0,63}$"
_SHORTEST_SECRET = 32
_SHORTEST_SIGNING_KEY = 24
_HOST = re.compile(r"\*|(\*\.)?[a-z0-9_-]+(\.[a-z0-9_-]+)*")


class DailyLimit(Section):
    """How much may be used from one midnight in UTC to the next."""

    runs: int | None = Field(None, ge=0, le=10**15)
    tokens: int | None = Field(None, ge=0, le=10**15)
    """Those of prompts and of completions count alike."""


class Rights(Section):
    """What the holder of a key may do, or everyone who comes with a token of the OIDC provider."""

    name: str = Field(pattern=_NAME)
    sources: Several[str] | None = None
    """None means all."""
    write: bool = True
    write_rules: Several[WriteRule] = ()
    """They can only make a source's policy stricter."""
    approve: bool = True
    rate_limit: float | None = Field(None, gt=0)
    """Requests a second, for each person."""
    daily_limit: DailyLimit | None = None
    """It holds for each person, or for the key if that names none."""
    daily_key_limit: DailyLimit | None = None
    """It holds for all of its people together."""


class OidcConfig(Rights):
    name: str = Field("oidc", pattern=_NAME)
    issuer: HttpUrl
    audience: Several[str] = ()
    user_claim: str = "sub"
    require: dict[str, Several[str | bool]] = Field(default_factory=dict)
    """By claim, the values of which a token has to have one."""
    client_id: str | None = None
    """For signing in to the console. Tokens that are meant for it are accepted too."""
    client_secret: SecretStr | None = None
    scopes: Several[str] = ("openid", "profile", "email")

    @model_validator(mode="after")
    def _has_an_audience(self) -> Self:
        if not (self.audience or self.client_id):
            raise ValueError("give `audience` or `client_id`, or a token for any other application would do")
        return self


class ApiKey(Rights):
    key: SecretStr
    admin: bool = False
    """It may reload the sources and the keys."""
    auditor: bool = False
    """It sees everyone's audit entries and usage."""
    runs_of: str | None = Field(None, max_length=64)
    """It shares the runs of the key with this name, in place of having its own."""
    user_header: str | None = None
    """It is a front end's, which says in this header whom it acts for."""

    @model_validator(mode="after")
    def _audits_alone(self) -> Self:
        if self.auditor and self.user_header:
            raise ValueError("every user of this front end would see all writes; give `auditor` its own key")
        return self

    @field_validator("user_header")
    @classmethod
    def _names_a_header(cls, name: str) -> str:
        if not HEADER_NAME.fullmatch(name) or name.lower() == "authorization":
            raise ValueError("write the name of a header other than Authorization, such as X-User-Id")
        return name

    @field_validator("key")
    @classmethod
    def _fits_a_header(cls, key: SecretStr) -> SecretStr:
        text = key.get_secret_value().strip()
        if not (text and text.isascii() and text.isprintable() and " " not in text):
            raise ValueError("use printable ASCII with no spaces; `openssl rand -hex 32` makes a good key")
        return SecretStr(text)


class Ceiling(Section):
    """The largest budget that a request gets, whether or not it asks for one."""

    depth: int | None = Field(None, ge=1)
    model_calls: int | None = Field(None, ge=1)
    seconds: float | None = Field(None, gt=0)
    observation_tokens: int | None = Field(None, ge=16)
    tool_calls: int | None = Field(None, ge=1)
    unasked_writes: int | None = Field(None, ge=1)


class ServerConfig(Section):
    max_runs: int = Field(2048, ge=1, le=1_000_000)
    """At once, in one process."""
    max_body_bytes: int = Field(16 * 2**20, ge=1024, le=2**30)
    max_budget: Ceiling = Ceiling()
    origins: Several[HttpUrl] = ()
    """Web pages elsewhere that may use the service."""
    hosts: Several[str] = ()
    """More names under which a service without keys answers. `*.example.com` and `*` are patterns."""
    public_url: BaseUrl | None = None
    """Where people's browsers find the service, for signing in."""
    drain_seconds: float = Field(30, ge=0, le=86_400)
    log_format: Literal["text", "json"] = "text"

    @field_validator("hosts")
    @classmethod
    def _names_alone(cls, hosts: tuple[str, ...]) -> tuple[str, ...]:
        if not all(_HOST.fullmatch(host.lower()) for host in hosts):
            raise ValueError("write names without a scheme or a port, such as agents.example.com")
        return tuple(map(str.lower, hosts))


class Webhook(Section):
    """An address that schedules may send their results to."""

    name: str = Field(pattern=_NAME)
    url: SecretStr
    secret: SecretStr | None = None
    """Each message is signed with it."""
    only_for: Several[str] | None = None
    """The names of the API keys, or of the OIDC provider, whose schedules may use it. None means all."""

    @field_validator("url")
    @classmethod
    def _is_a_url(cls, url: SecretStr) -> SecretStr:
        try:
            TypeAdapter(HttpUrl).validate_python(url.get_secret_value())
        except ValidationError:
            raise ValueError("write a full http or https URL, with no user or password in it") from None
        return url

    @model_validator(mode="after")
    def _can_sign(self) -> Self:
        try:
            is_usable = self.secret is None or len(self.signing_key) >= _SHORTEST_SIGNING_KEY
        except ValueError:
            is_usable = False
        if not is_usable:
            raise ValueError("make `secret` with `openssl rand -base64 32`; it may have `whsec_` before it")
        return self

    @property
    def signing_key(self) -> bytes:
        text = self.secret.get_secret_value().strip().removeprefix("whsec_") if self.secret else ""
        return base64.b64decode(text, validate=True)


class SavedConfig(Section):
    match: bool = True
    """A new task in the words of a saved one's question is answered with it."""
    max_schedules: int = Field(200, ge=0, le=1000)
    """For each owner."""
    catch_up_hours: float = Field(24, ge=0.1, le=24 * 31)
    """A tick is still run when it is this late."""
    absence_days: float = Field(30, gt=0, le=3650)
    """A person's schedules stop when they have not used the service for so long."""
    webhooks: tuple[Webhook, ...] = ()

    @model_validator(mode="after")
    def _distinct_webhooks(self) -> Self:
        if len({one.name for one in self.webhooks}) < len(self.webhooks):
            raise ValueError("two webhooks have the same name; give each its own")
        return self

    def webhook_for(self, name: str, key: str | None) -> Webhook | None:
        """Gives the webhook of this name, if the holder of a key may use it."""
        usable = (one for one in self.webhooks if key is None or one.only_for is None or key in one.only_for)
        return next((one for one in usable if one.name == name), None)


class StoreConfig(Section):
    url: SecretStr | None = None
    """PostgreSQL, in place of SQLite under `data_dir`."""
    retention_days: float | None = Field(None, gt=0, le=36_500)
    audit_retention_days: float | None = Field(None, gt=0, le=36_500)
    """Audit entries and counts of usage are kept for this long, whatever becomes of their runs."""
    failover_seconds: float = Field(30, ge=2, le=3600)
    """A replica that is silent for this long loses its background runs."""
    secret: Several[SecretStr] = ()
    """People's credentials are encrypted with the first. The others only decrypt."""

    @field_validator("secret")
    @classmethod
    def _long_enough(cls, secrets: tuple[SecretStr, ...]) -> tuple[SecretStr, ...]:
        if any(len(one.get_secret_value().strip()) < _SHORTEST_SECRET for one in secrets):
            raise ValueError(f"use at least {_SHORTEST_SECRET} characters, as from `openssl rand -hex 32`")
        return secrets

    @field_validator("url")
    @classmethod
    def _postgresql(cls, url: SecretStr) -> SecretStr:
        if not url.get_secret_value().startswith(("postgresql://", "postgres://")):
            raise ValueError("write postgresql://USER:PASSWORD@HOST/DATABASE, or leave it out for SQLite")
        return url
