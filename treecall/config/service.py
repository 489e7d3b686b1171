"""The settings of `treecall serve`: who may use it, and how much."""

from typing import Literal

from pydantic import Field, SecretStr, field_validator

from treecall.config.section import HttpUrl, Section, Several


class ApiKey(Section):
    name: str = Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.@-]{0,63}$")
    key: SecretStr
    sources: Several[str] | None = None
    """None means all."""
    write: bool = True
    approve: bool = True
    admin: bool = False
    """It may reload the sources."""
    rate_limit: float | None = Field(None, gt=0)
    """Requests a second."""
    runs_of: str | None = Field(None, max_length=64)
    """It shares the runs of the key with this name, in place of having its own."""

    @field_validator("key")
    @classmethod
    def _fits_a_header(cls, key: SecretStr) -> SecretStr:
        text = key.get_secret_value().strip()
        if not (text and text.isascii() and text.isprintable() and " " not in text):
            raise ValueError("use printable ASCII with no spaces; `openssl rand -hex 32` makes a good key")
        return SecretStr(text)


class Ceiling(Section):
    """The largest budget that a request may ask for."""

    depth: int | None = Field(None, ge=1)
    model_calls: int | None = Field(None, ge=1)
    seconds: float | None = Field(None, gt=0)
    observation_tokens: int | None = Field(None, ge=16)
    tool_calls: int | None = Field(None, ge=1)


class ServerConfig(Section):
    max_runs: int = Field(2048, ge=1, le=1_000_000)
    """At once, in one process."""
    max_body_bytes: int = Field(16 * 2**20, ge=1024, le=2**30)
    max_budget: Ceiling = Ceiling()
    origins: Several[HttpUrl] = ()
    """Web pages elsewhere that may use the service."""
    drain_seconds: float = Field(30, ge=0, le=86_400)
    log_format: Literal["text", "json"] = "text"


class StoreConfig(Section):
    url: SecretStr | None = None
    """PostgreSQL, in place of SQLite under `data_dir`."""
    retention_days: float | None = Field(None, gt=0, le=36_500)
    failover_seconds: float = Field(30, ge=2, le=3600)
    """A replica that is silent for this long loses its background runs."""

    @field_validator("url")
    @classmethod
    def _postgresql(cls, url: SecretStr) -> SecretStr:
        if not url.get_secret_value().startswith(("postgresql://", "postgres://")):
            raise ValueError("write postgresql://USER:PASSWORD@HOST/DATABASE, or leave it out for SQLite")
        return url
