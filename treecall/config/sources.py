"""The settings of one source of tools."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import Field, JsonValue, SecretStr, StringConstraints, field_validator, model_validator

from treecall.config.auth import HEADER_NAME, AuthConfig, FromHeader, Variable, headers_in, plain_text
from treecall.config.policies import Policy, WriteRule
from treecall.config.resources import ResourceConfig
from treecall.config.section import BaseUrl, HttpUrl, Location, Numeric, Section, Several, is_url

_KINDS = ("openapi", "postman", "toolbench", "mcp", "http")
# Narrower than `credentials.SECRET_NAME`: a match here stops the start, and `X-CSRF-Token: Fetch` must not.
_SECRET_NAME = re.compile(
    r"api[_-]?key|secret|password|(^|(access|auth|api|private)[_-]?)token$", re.IGNORECASE
)
_SECRET_VARIABLE = re.compile(r"key|token|secret|pass|auth|credential", re.IGNORECASE)
_SETTING = re.compile(r"[\w.:-]{0,15}|[~.]?/[\w./ -]*")

Instructions = Annotated[str, StringConstraints(strip_whitespace=True, max_length=20_000)]
"""The operator's text, which is added to our own instructions."""


class McpConfig(Section):
    """A URL for streamable HTTP, or a command for stdio. The command never goes through a shell."""

    url: HttpUrl | None = None
    command: Several[str] = ()
    env: dict[str, Variable] = Field(default_factory=dict)
    cwd: Location = Field(".", validate_default=True)

    @model_validator(mode="before")
    @classmethod
    def _short_forms(cls, value: Any) -> Any:
        if isinstance(value, str):
            return {"url": value}
        return {"command": value} if isinstance(value, list) else value

    @field_validator("env")
    @classmethod
    def _mark_secrets(cls, env: dict[str, Variable]) -> dict[str, Variable]:
        """Were every value a secret, `LOG_LEVEL: info` would wipe that word from every reply."""
        return env | {
            name: text if _SETTING.fullmatch(text) and not _SECRET_VARIABLE.search(name) else SecretStr(text)
            for name, text in ((name, plain_text(value)) for name, value in env.items())
            if not isinstance(env[name], FromHeader)
        }

    @model_validator(mode="after")
    def _one_transport(self) -> Self:
        if bool(self.url) == bool(self.command):
            raise ValueError("give either `url` or `command`")
        return self


class HttpConfig(Section):
    """One endpoint. Each argument is a type's name, or a JSON Schema."""

    url: HttpUrl
    method: str = Field("GET", pattern=r"^[A-Za-z]+$")
    description: str
    query: Numeric[dict[str, str | dict[str, JsonValue]]] = Field(default_factory=dict)
    body: Numeric[dict[str, str | dict[str, JsonValue]]] = Field(default_factory=dict)
    path: Numeric[dict[str, str | dict[str, JsonValue]]] = Field(default_factory=dict)
    required: Several[str] = ()

    @field_validator("url")
    @classmethod
    def _fixed_host(cls, url: str) -> str:
        if "{" in re.split("[/?#]", url)[2]:
            raise ValueError("an argument cannot choose the host; keep placeholders to the path")
        return url

    @model_validator(mode="after")
    def _known_arguments(self) -> Self:
        placeholders = re.findall(r"\{([^{}]+)\}", self.url)
        for name in self.path.keys() - placeholders:
            raise ValueError(f"`path` has `{name}`, but the URL has no {{{name}}}")
        for name in set(self.required) - {*placeholders, *self.query, *self.body}:
            raise ValueError(f"`required` has `{name}`, which is not in `query` or `body`")
        if self.body and "method" not in self.model_fields_set:
            raise ValueError("with a `body`, give the `method`, such as POST")
        return self


class RelayConfig(Section):
    """A StableToolBench-style server that makes, or simulates, RapidAPI calls."""

    url: HttpUrl
    key: SecretStr | None = None


class Selection(Section):
    """Patterns, in which `*` stands for any text."""

    tags: Several[str] = ()
    paths: Several[str] = ()
    methods: Several[str] = ()
    names: Several[str] = ()


class FieldLists(Section):
    """Dotted paths into a tool's replies. Arrays add nothing to a path."""

    keep: Several[str] = ()
    drop: Several[str] = ()


class PagingConfig(Section):
    """How a list is paged, where the names of its arguments and fields do not show that."""

    style: Literal["offset", "page", "cursor", "last_id", "link", "none"]
    argument: str | None = None
    """The one that takes the offset, the page's number, the cursor or the last id."""
    size: str | None = None
    """The argument for the size of a page."""
    next: str | None = None
    """The dotted path, in a reply, of the next cursor or URL."""
    rows: str | None = None
    """The dotted path of the rows."""

    @model_validator(mode="after")
    def _argument_suits_style(self) -> Self:
        if self.style in ("link", "none") and self.argument:
            raise ValueError(f"the style `{self.style}` takes no `argument`; leave it out")
        if self.style not in ("link", "none") and not self.argument:
            raise ValueError(f"the style `{self.style}` needs `argument`: the one that chooses the page")
        return self


class BreakerConfig(Section):
    failures: int = Field(5, ge=1, le=10_000)
    """This many failures in a row open the circuit."""
    seconds: float = Field(30, gt=0, le=3600)


class SourceConfig(Section):
    name: str
    openapi: Location | None = None
    postman: Location | None = None
    toolbench: Location | None = None
    mcp: McpConfig | None = None
    http: HttpConfig | None = None

    overlays: Several[Location] = Field((), max_length=32)
    """Files of OpenAPI Overlay 1.0, which are applied to the document in this order."""
    instructions: Instructions = ""

    base_url: BaseUrl | None = None
    variables: dict[str, str] = Field(default_factory=dict)
    """For a Postman collection's variables, and an OpenAPI server's."""
    relay: RelayConfig | None = None
    auth: AuthConfig = AuthConfig()
    listing_auth: AuthConfig | None = None
    """In place of `auth`, for reading its document or listing its tools, which is done for no caller."""
    headers: dict[str, str] = Field(default_factory=dict)
    """Sent with every call, and not secret."""

    include: Selection = Selection()
    exclude: Selection = Selection()
    fixed: dict[str, JsonValue] = Field(default_factory=dict)
    fields: dict[str, FieldLists] = Field(default_factory=dict)
    """By a pattern of tool names."""
    paging: dict[str, PagingConfig] = Field(default_factory=dict)
    """By a pattern too. The first that fits a tool counts."""
    writes: Policy = "ask"
    write_rules: Several[WriteRule] = ()
    """The first that matches a tool counts, in place of `writes`."""
    read_only: Several[str] = ()
    mutating: Several[str] = ()
    """These operations are writes, whatever their method. It outranks `read_only`."""
    resources: dict[str, ResourceConfig] = Field(default_factory=dict)
    """By a table's name."""

    cookies: bool = False
    """Each run keeps the cookies that the API sets, and sends them back."""
    timeout: float = Field(30, gt=0, le=3600)
    max_wait: float = Field(60, ge=0, le=3600)
    """Seconds that one read may go on polling for work that is not done yet."""
    max_reply_bytes: int = Field(32 * 2**20, ge=1, le=2**30)
    retries: int = Field(2, ge=0, le=20)
    concurrency: int = Field(256, ge=1, le=100_000)
    rate_limit: float | None = Field(None, gt=0)
    """Requests a second."""
    breaker: BreakerConfig = BreakerConfig()

    allow_redirects: Several[HttpUrl] = ()
    """Other origins that a read may be redirected to. They get no credentials."""
    allow_references: Several[Location] = ()
    """Other folders and URL prefixes that a document's references may point into."""

    @field_validator("name")
    @classmethod
    def _fits_a_tool_name(cls, name: str) -> str:
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,47}", name):
            raise ValueError("it goes into tool names, so use at most 48 of A-Z, a-z, 0-9, `_`, `.` and `-`")
        return name

    @field_validator("fixed")
    @classmethod
    def _no_secrets(cls, fixed: dict[str, JsonValue]) -> dict[str, JsonValue]:
        for name, value in fixed.items():
            if isinstance(value, str) and _SECRET_NAME.search(name):
                raise ValueError(
                    f"`{name}` looks secret, and fixed values are stored; move it to auth.api_key"
                )
        return fixed

    @field_validator("headers")
    @classmethod
    def _plain_headers(cls, headers: dict[str, str]) -> dict[str, str]:
        for name, value in headers.items():
            if not HEADER_NAME.fullmatch(name) or not value.isprintable():
                raise ValueError(f"{name!r} is not a header's name with a value on one line")
            if name.lower() in ("authorization", "cookie") or _SECRET_NAME.search(name):
                raise ValueError(f"`{name}` looks secret, and these headers are stored; move it to auth")
        return headers

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if sum(getattr(self, kind) is not None for kind in _KINDS) != 1:
            raise ValueError(f"give exactly one of {', '.join(_KINDS)}")
        if self.overlays and not self.openapi:
            raise ValueError("`overlays` goes with `openapi`")
        if any(map(is_url, self.overlays)):
            raise ValueError("`overlays` takes files; download the overlay, and put it beside the config")
        if self.relay and not self.toolbench:
            raise ValueError("`relay` goes with `toolbench`")
        if self.listing_auth and self.listing_auth != self.listing_auth.shared:
            raise ValueError("`listing_auth` is used when there is no caller; give it values of its own")
        if self.mcp and self.mcp.command and self.auth != self.auth.shared:
            raise ValueError("an MCP command gets no `auth`; put {from_header: NAME} in its `env`")
        return self

    @property
    def passed_headers(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(headers_in((self.auth, self.mcp))))

    @property
    def is_personal(self) -> bool:
        """It is called with the caller's own credentials."""
        return bool(self.auth.sign_in or self.passed_headers)
