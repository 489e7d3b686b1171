"""Defines the settings of `treecall serve`: who may use it, and how much."""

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
    """Limits what may be used from one midnight in UTC to the next."""

    runs: int | None = Field(None, ge=0, le=10**15)
    tokens: int | None = Field(None, ge=0, le=10**15)
    """The tokens of prompts and of completions count alike."""


class Rights(Section):
    """Says what the holder of a key may do, or everyone who comes with a token of the OIDC provider."""

    name: str = Field(pattern=_NAME)
    """Runs belong to this name."""
    sources: Several[str] | None = None
    """Only these sources may be used. The default is all."""
    write: bool = True
    """False forbids sending and approving writes."""
    write_rules: Several[WriteRule] = ()
    """These rules can only tighten a source's policy."""
    approve: bool = True
    """False allows refusing writes, but not approving them."""
    rate_limit: float | None = Field(None, gt=0)
    """This limits each person's requests a second."""
    daily_limit: DailyLimit | None = None
    """This limits each person, or the key if it names none."""
    daily_key_limit: DailyLimit | None = None
    """This limits all of the key's people together."""


class OidcConfig(Rights):
    name: str = Field("oidc", pattern=_NAME)
    """`runs_of` and sharing call these people by this name."""
    issuer: HttpUrl
    """This is the provider's URL."""
    audience: Several[str] = ()
    """A token has to be for one of these."""
    user_claim: str = "sub"
    """This claim identifies a person."""
    require: dict[str, Several[str | bool]] = Field(default_factory=dict)
    """A token needs one listed value of each claim. Without it, everyone gets in.

    `scope` and `scp` may be a string of words.
    """
    client_id: str | None = None
    """This lets people sign in to the console.

    Tokens that are meant for it are accepted too.
    """
    client_secret: SecretStr | None = None
    """This secret goes with `client_id`."""
    scopes: Several[str] = ("openid", "profile", "email")
    """The console asks for these scopes."""

    @model_validator(mode="after")
    def _has_an_audience(self) -> Self:
        if not (self.audience or self.client_id):
            raise ValueError("give `audience` or `client_id`, or a token for any other application would do")
        return self


class ApiKey(Rights):
    key: SecretStr
    """Clients send this as a bearer token."""
    admin: bool = False
    """The key may reload the sources and the keys."""
    auditor: bool = False
    """The key sees everyone's audit entries and usage.

    It cannot open their runs. With `sources`, it sees others' writes to those sources only.
    """
    runs_of: str | None = Field(None, max_length=64)
    """The key shares the runs of the key with this name, but not its accounts.

    An empty name means the runs that were made without a key. It can read and run that key's saved tasks, but
    cannot save, change or delete any.
    """
    user_header: str | None = None
    """A front end names its user in this header.

    A request without the header is refused.
    """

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
    """Holds the largest budget that a request gets, whether or not it asks for one."""

    depth: int | None = Field(None, ge=1)
    model_calls: int | None = Field(None, ge=1)
    seconds: float | None = Field(None, gt=0)
    observation_tokens: int | None = Field(None, ge=16)
    tool_calls: int | None = Field(None, ge=1)
    unasked_writes: int | None = Field(None, ge=1)


class ServerConfig(Section):
    max_runs: int = Field(2048, ge=1, le=1_000_000)
    """One process takes this many runs at once. More get a 429.

    The same number may wait in PostgreSQL's queue.
    """
    max_body_bytes: int = Field(16 * 2**20, ge=1024, le=2**30)
    """A larger request gets a 413."""
    max_budget: Ceiling = Ceiling()
    """A request that asks for a larger budget gets a 400.

    A larger default is lowered to it. Its `seconds` and `observation_tokens` also bind direct calls.
    """
    origins: Several[HttpUrl] = ()
    """These web pages may use the service, with CORS."""
    hosts: Several[str] = ()
    """A service without keys also answers under these names.

    `*.example.com` and `*` are patterns.
    """
    public_url: BaseUrl | None = None
    """Browsers find the service here. Signing in needs it.

    Links to files start with it, or else with the address that the client used.
    """
    drain_seconds: float = Field(30, ge=0, le=86_400)
    """Runs get this long to finish after SIGTERM."""
    log_format: Literal["text", "json"] = "text"
    """`json` writes one object a line."""

    @field_validator("hosts")
    @classmethod
    def _names_alone(cls, hosts: tuple[str, ...]) -> tuple[str, ...]:
        if not all(_HOST.fullmatch(host.lower()) for host in hosts):
            raise ValueError("write names without a scheme or a port, such as agents.example.com")
        return tuple(map(str.lower, hosts))


class Webhook(Section):
    """Names an address that schedules may send their results to."""

    name: str = Field(pattern=_NAME)
    """Schedules use this name."""
    url: SecretStr
    """Messages are posted here."""
    secret: SecretStr | None = None
    """Messages are signed with it, as Standard Webhooks are."""
    only_for: Several[str] | None = None
    """Only these keys' schedules may use it. The default is all.

    The name of the OIDC provider counts as a key's.
    """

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
    """A saved task answers a new task in the same words."""
    max_schedules: int = Field(200, ge=0, le=1000)
    """Each owner may have this many running schedules."""
    catch_up_hours: float = Field(24, ge=0.1, le=24 * 31)
    """A tick still runs when it is this late."""
    absence_days: float = Field(30, gt=0, le=3650)
    """A person's schedules stop after this long without using treecall."""
    webhooks: tuple[Webhook, ...] = ()
    """Schedules may send results to these addresses."""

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
    """This PostgreSQL URL replaces SQLite in `data_dir`."""
    retention_days: float | None = Field(None, gt=0, le=36_500)
    """Older runs are deleted, unless running, waiting for approval or rated good.

    Older uploads are deleted too.
    """
    audit_retention_days: float | None = Field(None, gt=0, le=36_500)
    """Older audit entries and usage counts are deleted."""
    failover_seconds: float = Field(30, ge=2, le=3600)
    """A replica that is silent this long loses its background runs."""
    secret: Several[SecretStr] = ()
    """The first secret encrypts people's credentials. Others only decrypt."""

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
