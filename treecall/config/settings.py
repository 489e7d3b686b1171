"""Defines the configuration's shape and defaults."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import ConfigDict, Field, SecretStr, ValidationInfo, field_validator, model_validator

from treecall.config.section import BaseUrl, Location, Numeric, Section, Several, beside_config
from treecall.config.service import ApiKey, OidcConfig, SavedConfig, ServerConfig, StoreConfig
from treecall.config.sources import Instructions, SourceConfig

EMBEDDED_MODEL = "HuggingFaceTB/SmolLM3-3B"

Defaults = Mapping[str, Mapping[str, object]]

# A weak model does better with less to read and fewer ways to go wrong, whichever engine runs it.
_SMALL_PROFILE: Defaults = {
    "budget": {"observation_tokens": 256},
    "retrieval": {"k": 5, "examples": 1, "search_tool": False},
    "model": {"parallel_calls": 1, "max_tokens": 256},
}
# The embedded engines may read as few as 20 tokens a second.
_EMBEDDED: Defaults = {"budget": {"seconds": 900}, "model": {"profile": "small"}}
# The default model reads stubs, which are short, and its guess finds tools that a search alone misses.
_DEFAULT_MODEL: Defaults = {"retrieval": {"k": 10, "ask_model": True}}


def _under(defaults: Defaults, values: Mapping[str, Any]) -> dict[str, Any]:
    filled = dict(values)
    for section, keys in defaults.items():
        if isinstance(given := values.get(section) or {}, Mapping):
            filled[section] = {
                **given,
                **{key: value for key, value in keys.items() if given.get(key) is None},
            }
    return filled


class ModelConfig(Section):
    engine: Literal["auto", "remote", "llamacpp", "transformers"] = "auto"
    """`auto` is `remote` with a `url`, and otherwise `llamacpp` if that can run the model."""
    profile: Literal["standard", "small"] = "standard"
    """The embedded model defaults to `small`."""
    url: BaseUrl | None = None
    """Give a server's address, or nothing for the embedded model."""
    name: str | None = None
    """This names the model. The default is the server's first, or SmolLM3-3B."""
    api_key: SecretStr | None = None
    """This key is sent to the server."""
    dialect: Literal["auto", "native", "json", "code", "toolllama", "toolace"] = "auto"
    """This is the format of tools and calls in a prompt."""
    prompt_template: Location | None = None
    """This Jinja file replaces the system instructions.

    It is tried at start-up, and runs in Jinja's sandbox. Demonstrations and a client's system messages follow
    it. `json` and `code` keep their worked examples, which do not show `ask_user`. For ToolACE, take
    `system_prompt` from the model card. For ToolLLaMA, take a `system` message of ToolBench's training data,
    without its numbered list of tools. Write `{{ functions }}` for the list of APIs.
    """
    tokenizer: str | None = None
    """This Hugging Face name or folder counts tokens.

    Without it, treecall uses the model's tokenizer if that is on disk, or else the server's `/tokenize`, or
    else an estimate that errs high.
    """
    sampling: Numeric[dict[str, Any]] = Field(default_factory=dict)
    """These options go with every request, such as `{temperature: 0.2}`.

    It is an error if the server refuses one. An option that treecall or a client chose is dropped instead,
    and the log names the cause.
    """
    max_tokens: int = Field(2048, ge=1, le=1_000_000)
    """This limits each reply of the model."""
    thinking: bool | None = None
    """This sets the chat template's thinking switch.

    None leaves it to the server. A grammar binds from the first token, so a request with one switches
    thinking off unless this is true. If it is true, llama.cpp is sent no grammar.
    """
    thinking_tokens: int = Field(16_384, ge=0, le=1_000_000)
    """A served model that thinks gets these on top of `max_tokens`.

    If it is still thinking after them, the run fails.
    """
    parallel_calls: int = Field(8, ge=1, le=64)
    """This limits a turn's calls in the `json` dialect."""
    grounded_arguments: bool = True
    """The model is told which records the task names."""
    worked_example: bool = True
    """The `json` and `code` prompts open with examples.

    False is for tuned models, and that prompt stays the same from release to release. It shows full
    signatures, drops the reminder of the task, and keeps failed programs in the history. They are otherwise
    left out, because a small model copies them.
    """
    date: bool | None = None
    """Prompts give the date. By default they do, except with a tuned model's settings.

    Those are `adapter`, `prompt_template` and `worked_example: false`. The dialects `toolllama` and `toolace`
    never give it.
    """
    adapter: Location | None = None
    """The embedded model loads this LoRA adapter."""
    table_adapter: bool | Location = True
    """Guided runs use the adapter in this folder. True takes the server's, if it has one.

    A server has to list it as `treecall-tables`.
    """
    quantization: Literal["auto", "q4_k_m", "q4_0", "q8_0", "f16"] = "auto"
    """The embedded model is stored in this form."""
    context_tokens: int | None = Field(None, ge=256, le=2**20)
    """This is the embedded model's context, for each slot."""
    threads: int | None = Field(None, ge=1, le=512)
    """llama.cpp uses this many threads."""
    slots: int = Field(1, ge=1, le=64)
    """llama.cpp works on this many prompts at once."""
    timeout: float = Field(300, gt=0, le=86_400)
    """One call may take this many seconds, retries included."""
    retries: int = Field(4, ge=0, le=20)
    """A failed call is retried this often.

    That covers connection errors, 408, 429, 5xx, and replies that are unreadable or were aborted.
    """
    data_parallel_size: int = Field(1, ge=1, le=4096)
    """Repeat vLLM's setting here, so that each run keeps to one prefix cache."""

    @field_validator("quantization", mode="before")
    @classmethod
    def _in_any_case(cls, name: object) -> object:
        return name.lower() if isinstance(name, str) else name

    @model_validator(mode="after")
    def _suits_its_engine(self) -> Self:
        if self.engine == "remote" and not self.url:
            raise ValueError("the engine `remote` needs a `url`, such as http://127.0.0.1:8000/v1")
        if self.engine == "transformers" and self.slots > 1:
            raise ValueError("the engine `transformers` has one slot; leave `slots` out")
        if isinstance(self.table_adapter, str) and self.url:
            raise ValueError(
                "give a server's `table_adapter` to `treecall model serve --table-adapter` instead"
            )
        if isinstance(self.table_adapter, str) and (self.adapter or self.engine == "transformers"):
            raise ValueError("`table_adapter` goes neither with `adapter` nor with the engine `transformers`")
        if self.url and self.engine not in ("auto", "remote"):
            raise ValueError(f"the engine `{self.engine}` runs the model itself; leave out `engine` or `url`")
        return self

    @property
    def tells_date(self) -> bool:
        """Says whether prompts give the date. A tuned model has learned from prompts without one."""
        return not self.looks_tuned if self.date is None else self.date

    @property
    def looks_tuned(self) -> bool:
        return bool(self.adapter or self.prompt_template or not self.worked_example)

    @property
    def is_as_shipped(self) -> bool:
        """Says whether this is the embedded default with its own prompt, which the benchmarks measured."""
        return not self.url and self.name in (None, EMBEDDED_MODEL) and not self.looks_tuned

    @property
    def is_guided(self) -> bool:
        """Says whether the model is asked narrow questions about tables, as a small one is."""
        return self.profile == "small" and not self._has_fixed_prompts

    @property
    def is_grounded(self) -> bool:
        return self.grounded_arguments and not self._has_fixed_prompts

    @property
    def _has_fixed_prompts(self) -> bool:
        """Says whether the model was tuned on certain prompts, and so does worse on any others."""
        return self.looks_tuned or self.dialect in ("toolllama", "toolace")


class PlannerConfig(Section):
    """Names a planner. Every other key is one of that planner's options."""

    model_config = ConfigDict(extra="allow")

    name: str

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: Any) -> Any:
        return {"name": value} if isinstance(value, str) else value

    @property
    def options(self) -> dict[str, Any]:
        return dict(self.model_extra or {})


class Budget(Section):
    depth: int = Field(8, ge=1, le=200)
    """This limits the turns on one path."""
    model_calls: int = Field(40, ge=1, le=10_000)
    """This limits the model calls, including the answer."""
    seconds: float = Field(300, gt=0, le=86_400)
    """This limits a run's time, less waits for approval or loading. The embedded model gets 900."""
    observation_tokens: int = Field(1024, ge=16, le=1_000_000)
    """The model sees this many tokens of one API reply."""
    tool_calls: int = Field(1000, ge=1, le=20_000)
    """This limits requests to APIs, pages included.

    Automatic retries do not count, and an approved write is sent even beyond it.
    """
    unasked_writes: int = Field(100, ge=0, le=20_000)
    """This limits the writes that nobody has approved. Further ones wait for a person.

    A statement that would pass the number asks before its first write.
    """

    def overridden_by(self, other: "Budget | None") -> "Budget":
        """Gives this budget, with the limits that `other` sets explicitly in place of its own."""
        return self if other is None else self.model_copy(update=other.model_dump(exclude_unset=True))


_ENGLISH_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


class RetrievalConfig(Section):
    encoder: str = _ENGLISH_ENCODER
    """Name a sentence-transformers model or folder.

    An E5 model is given the prefixes that it expects.
    """
    encoder_url: BaseUrl | None = None
    """This server's `/v1/embeddings` runs the encoder.

    If you put another model behind the same name, delete `index/vectors` under `data_dir`.
    """
    encoder_api_key: SecretStr | None = None
    """This key is sent to that server."""
    encoder_prompts: dict[Literal["query", "document"], str] = Field(default_factory=dict)
    """A served encoder gets these prefixes, `query` and `document`."""
    multilingual_encoder: str | None = "auto"
    """This encoder reads other languages. Null turns it off.

    `auto` has one only beside the default encoder. Keywords are matched as English in any case.
    """
    k: int = Field(10, ge=1, le=128)
    """This many tools are offered."""
    ask_model: bool = False
    """The model first guesses which operation the task needs.

    The call counts in `usage`, but not against the budget. A run goes on without it if it fails.
    """
    search_tool: bool = True
    """The model may search for more tools."""
    demonstrations: Location | None = None
    """This file holds demonstrations or templates."""
    examples: int = Field(2, ge=0, le=16)
    """One prompt gets at most this many demonstrations."""

    @model_validator(mode="after")
    def _served_encoder(self) -> Self:
        if not self.encoder_url and (self.encoder_api_key or self.encoder_prompts):
            raise ValueError("`encoder_api_key` and `encoder_prompts` go with `encoder_url`")
        if self.encoder_url and "encoder" not in self.model_fields_set:
            raise ValueError("with `encoder_url`, set `encoder` to the name that the server has for it")
        if self.encoder_url and self.multilingual_encoder not in ("auto", None):
            raise ValueError("a served encoder reads every task; leave out `multilingual_encoder`")
        return self

    @property
    def encoder_for_other_languages(self) -> str | None:
        if self.encoder_url:
            return None
        if self.multilingual_encoder != "auto":
            return self.multilingual_encoder
        return _MULTILINGUAL_ENCODER if self.encoder == _ENGLISH_ENCODER else None


class Config(Section):
    model: ModelConfig = ModelConfig()
    """This is the model that does the tasks."""
    sources: tuple[SourceConfig, ...] = ()
    """Each source is one API."""
    instructions: Instructions = ""
    """This text is added to treecall's own instructions."""
    facts: bool = True
    """People can have facts remembered."""
    planner: PlannerConfig = PlannerConfig(name="adaptive")
    """Give a planner's name, or its name and options."""
    answer_checks: Several[PlannerConfig] = Field((), max_length=16)
    """These checks run on each answer, in order."""
    budget: Budget = Budget()
    """These are a run's limits. A request can override them."""
    retrieval: RetrievalConfig = RetrievalConfig()
    """This sets how tools are picked for a task."""
    compression: Literal["relevance", "truncate"] = "relevance"
    """A long reply keeps its relevant parts, or only its start.

    `truncate` ignores a source's `fields.keep`.
    """
    read_reply: bool = True
    """The model may read more of a shortened reply.

    The small profile turns it off, because a small model keeps reading when it has the answer.
    """
    programs: bool = True
    """The model may write programs."""
    sql: bool = True
    """The model may use SQL. False also turns guided runs off."""
    time_zone: ZoneInfo | None = None
    """Name a zone such as `Europe/Berlin`. The default is the machine's.

    The model is told the zone and the day, but not the time, which would spoil the prefix cache.
    """
    data_dir: Path = Field(Path(".treecall"), validate_default=True)
    """This folder holds runs, indexes and caches."""
    store: StoreConfig = StoreConfig()
    """This sets where runs are kept."""
    server: ServerConfig = ServerConfig()
    """This configures `treecall serve`."""
    saved: SavedConfig = SavedConfig()
    """This configures saved tasks."""
    api_keys: tuple[ApiKey, ...] = ()
    """Clients need one of these keys."""
    oidc: OidcConfig | None = None
    """People may come with this provider's tokens."""

    @property
    def knows_its_callers(self) -> bool:
        return bool(self.api_keys or self.oidc)

    @model_validator(mode="before")
    @classmethod
    def _defaults_for_the_model(cls, values: Any) -> Any:
        if not isinstance(values, Mapping):
            return values
        values = {
            key: value.model_dump(exclude_unset=True)
            if key in _SMALL_PROFILE and isinstance(value, Section)
            else value
            for key, value in values.items()
        }
        model = values.get("model") or {}
        if isinstance(model, Mapping) and not model.get("url"):
            values = _under(_EMBEDDED, values)
            if model.get("name") in (None, EMBEDDED_MODEL) and not model.get("adapter"):
                values = _under(_DEFAULT_MODEL, values)
        model = values.get("model")
        is_small = isinstance(model, Mapping) and model.get("profile") == "small"
        if not is_small:
            return values
        return _under(_SMALL_PROFILE, values) | (
            {"read_reply": False} if values.get("read_reply") is None else {}
        )

    @field_validator("data_dir")
    @classmethod
    def _data_beside_config(cls, path: Path, info: ValidationInfo) -> Path:
        return Path(beside_config(str(path), info))

    @model_validator(mode="after")
    def _distinct_sources(self) -> Self:
        names = [source.name for source in self.sources]
        for name in names:
            if names.count(name) > 1:
                raise ValueError(f"two sources are named `{name}`; give each its own name")
        return self

    @model_validator(mode="after")
    def _dialect_has_programs(self) -> Self:
        if self.model.dialect == "code" and not self.programs:
            raise ValueError("the dialect `code` consists of programs; leave out `programs: false`")
        return self

    @model_validator(mode="after")
    def _sound_keys(self) -> Self:
        sources = {source.name for source in self.sources}
        names, secrets = set(), set()
        for key in self.api_keys:
            if key.name in names or key.key.get_secret_value() in secrets:
                raise ValueError(f"api_keys: `{key.name}` has another key's name or value; give each its own")
            names.add(key.name)
            secrets.add(key.key.get_secret_value())
            for source in set(key.sources or ()) - sources:
                raise ValueError(
                    f"api_keys: `{key.name}` names the source `{source}`, which is not in `sources`"
                )
        return self

    @model_validator(mode="after")
    def _sound_identities(self) -> Self:
        if oidc := self.oidc:
            if any(key.name == oidc.name for key in self.api_keys):
                raise ValueError(f"oidc: `{oidc.name}` is an API key's name too; give it another `name`")
            for source in set(oidc.sources or ()) - {source.name for source in self.sources}:
                raise ValueError(f"oidc: it names the source `{source}`, which is not in `sources`")
        signs_in = any(source.auth.sign_in for source in self.sources) or (oidc and oidc.client_id)
        if signs_in and not self.server.public_url:
            raise ValueError("signing in needs server.public_url, such as http://localhost:8080")
        passed = {name.lower() for source in self.sources for name in source.passed_headers}
        if self.api_keys and "authorization" in passed:
            raise ValueError("`from_header: Authorization` would send an API key onward; use another header")
        return self
