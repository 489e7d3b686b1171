"""Defines the settings of one source of tools."""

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
"""The operator's text is added to treecall's own instructions."""


class McpConfig(Section):
    """Names an MCP server, by a URL for streamable HTTP or by a command for stdio."""

    url: HttpUrl | None = None
    """This server speaks streamable HTTP."""
    command: Several[str] = ()
    """This command is run without a shell.

    Its standard error is discarded, but a failed start shows the last line, with secrets masked.
    """
    env: dict[str, Variable] = Field(default_factory=dict)
    """The command gets only these variables, and basics such as `PATH`.

    A value is a secret unless it is a path or a short word, under a name that does not look secret.
    """
    cwd: Location = Field(".", validate_default=True)
    """The command runs in this folder."""

    @model_validator(mode="before")
    @classmethod
    def _short_forms(cls, value: Any) -> Any:
        if isinstance(value, str):
            return {"url": value}
        return {"command": value} if isinstance(value, list) else value

    @field_validator("env")
    @classmethod
    def _mark_secrets(cls, env: dict[str, Variable]) -> dict[str, Variable]:
        """Marks each variable as a secret, unless it looks like a plain setting.

        Were every value a secret, `LOG_LEVEL: info` would wipe that word from every reply.
        """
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
    """Describes one endpoint. Each argument is a type's name, or a JSON Schema."""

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
    """Names a StableToolBench-style server that makes, or simulates, RapidAPI calls."""

    url: HttpUrl
    key: SecretStr | None = None


class Selection(Section):
    """Selects by patterns, in which `*` stands for any text."""

    tags: Several[str] = ()
    paths: Several[str] = ()
    methods: Several[str] = ()
    names: Several[str] = ()


class FieldLists(Section):
    """Lists dotted paths into a tool's replies. Arrays add nothing to a path."""

    keep: Several[str] = ()
    drop: Several[str] = ()


class PagingConfig(Section):
    """Says how a list is paged, where the names of its arguments and fields do not show that."""

    style: Literal["offset", "page", "cursor", "last_id", "link", "none"]
    """`none` reads one reply only."""
    argument: str | None = None
    """This argument chooses the page."""
    size: str | None = None
    """This argument sets the page's size."""
    next: str | None = None
    """This dotted path leads to the next cursor or URL."""
    rows: str | None = None
    """This dotted path leads to the rows."""

    @model_validator(mode="after")
    def _argument_suits_style(self) -> Self:
        if self.style in ("link", "none") and self.argument:
            raise ValueError(f"the style `{self.style}` takes no `argument`; leave it out")
        if self.style not in ("link", "none") and not self.argument:
            raise ValueError(f"the style `{self.style}` needs `argument`: the one that chooses the page")
        return self


class BreakerConfig(Section):
    failures: int = Field(5, ge=1, le=10_000)
    seconds: float = Field(30, gt=0, le=3600)


class SourceConfig(Section):
    name: str
    """Each source needs its own name."""
    openapi: Location | None = None
    """Give an OpenAPI document as a file, folder, glob or URL.

    A folder gives every `.json`, `.yaml` and `.yml` file that is an API document and is not hidden.
    """
    postman: Location | None = None
    """Give a Postman collection in the same way.

    Folders become tags. A variable with no value and a `:name` in a path become required arguments. Literal
    values, disabled entries and placeholders such as `<string>` become optional ones. A literal query value
    is sent by default, unless it picks a later page. Approvals and the log show `{{$guid}}` and not its
    value, so that a repeated write is still recognised. Text in a call's arguments is never expanded.
    """
    toolbench: Location | None = None
    """Give ToolBench's tool or query files.

    Query files have no URLs, so calling their tools needs a `relay`.
    """
    mcp: McpConfig | None = None
    """Give an MCP server's URL or command.

    A server that has died or has forgotten the session is started or joined again. A read is then repeated. A
    write checks the session first, and is never repeated. The model sees the server's `instructions` quoted
    as data, outside the system message. A change in its tools is noticed, unless the source has
    `listing_auth` or callers' own credentials: then it needs a reload.
    """
    http: HttpConfig | None = None
    """Describe one endpoint."""

    overlays: Several[Location] = Field((), max_length=32)
    """These OpenAPI Overlay 1.0 files apply in order.

    `extends` is ignored. A target does not follow `$ref`, so in a document with operations behind one, each
    `remove` has to name one node that exists. A faulty overlay keeps the source from loading. Settings that
    name a tool need its new name.
    """
    instructions: Instructions = ""
    """Callers who may use the source get this text too."""

    base_url: BaseUrl | None = None
    """Calls go here, in place of the document's server.

    If it has no path, the document's is kept. Without it, the first usable server of the operation, its path
    or the document counts.
    """
    variables: dict[str, str] = Field(default_factory=dict)
    """These fill Postman's variables or an OpenAPI server's."""
    relay: RelayConfig | None = None
    """This StableToolBench server makes the calls."""
    auth: AuthConfig = AuthConfig()
    """These credentials go with each call."""
    listing_auth: AuthConfig | None = None
    """These credentials only fetch the document or list the tools."""
    headers: dict[str, str] = Field(default_factory=dict)
    """These headers go with every call."""

    include: Selection = Selection()
    """A tool is kept if it matches every key here.

    Case is ignored.
    """
    exclude: Selection = Selection()
    """A tool is dropped if it matches any key here."""
    fixed: dict[str, JsonValue] = Field(default_factory=dict)
    """These arguments are always sent, and the model cannot set them."""
    fields: dict[str, FieldLists] = Field(default_factory=dict)
    """Choose reply fields, by a pattern of tool names.

    The model never sees a field under `drop`. `keep` applies when a successful reply is too long. A reply
    that is not JSON, NDJSON, XML or CSV is withheld if its text has a dropped field's name.
    """
    paging: dict[str, PagingConfig] = Field(default_factory=dict)
    """Describe paging, by a pattern of tool names.

    The first entry counts whose pattern matches a tool that has the arguments named.
    """
    writes: Policy = "ask"
    """This is the write policy."""
    write_rules: Several[WriteRule] = ()
    """The first matching rule replaces `writes`."""
    read_only: Several[str] = ()
    """These operations are reads.

    An entry is a tool's name or `METHOD /path`. `*` is any text, and paths and names are case-sensitive.
    """
    mutating: Several[str] = ()
    """These operations are writes, even if `read_only` matches."""
    resources: dict[str, ResourceConfig] = Field(default_factory=dict)
    """Correct inferred tables, by name."""

    cookies: bool = False
    """Each run keeps the API's cookies, encrypted.

    The model never sees them, and a follow-up starts with none.
    """
    timeout: float = Field(30, gt=0, le=3600)
    """One attempt may take this many seconds."""
    max_wait: float = Field(60, ge=0, le=3600)
    """One read may poll for this many seconds.

    It also stops at half of the run's remaining time. Each poll counts in `budget.tool_calls`.
    """
    max_reply_bytes: int = Field(32 * 2**20, ge=1, le=2**30)
    """This limits a reply, before and after decompression."""
    retries: int = Field(2, ge=0, le=20)
    """A failed read is retried this often."""
    concurrency: int = Field(256, ge=1, le=100_000)
    """This limits requests at once, in each process."""
    rate_limit: float | None = Field(None, gt=0)
    """This limits requests a second, in each process.

    They are evenly spaced, and retries count. A call that is held up here or by `concurrency` waits until the
    run's deadline, or for `timeout` outside a run, and is then not sent.
    """
    breaker: BreakerConfig = BreakerConfig()
    """After failures in a row, calls pause.

    The breaker blocks one operation after 5xx replies, timeouts or dropped connections. It blocks a whole
    host only if that cannot be reached, or if several operations give a 502, 503, 504 or no reply.
    """

    allow_redirects: Several[HttpUrl] = ()
    """Reads may be redirected to these origins, without credentials."""
    allow_references: Several[Location] = ()
    """A `$ref` may point into these folders or URLs."""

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
        """Says whether the source is called with the caller's own credentials."""
        return bool(self.auth.sign_in or self.passed_headers)
