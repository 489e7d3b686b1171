"""The configuration's shape and defaults."""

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
    """`auto` is `remote` with a `url`. Without one, it is llama.cpp if that can run the model."""
    profile: Literal["standard", "small"] = "standard"
    url: BaseUrl | None = None
    name: str | None = None
    api_key: SecretStr | None = None
    dialect: Literal["auto", "native", "json", "code", "toolllama", "toolace"] = "auto"
    prompt_template: Location | None = None
    """A Jinja file in place of the dialect's system instructions."""
    tokenizer: str | None = None
    sampling: Numeric[dict[str, Any]] = Field(default_factory=dict)
    max_tokens: int = Field(2048, ge=1, le=1_000_000)
    thinking: bool | None = None
    """Tells the chat template. None leaves it to the server."""
    thinking_tokens: int = Field(16_384, ge=0, le=1_000_000)
    """Added to `max_tokens`, for a served model that thinks."""
    parallel_calls: int = Field(8, ge=1, le=64)
    grounded_arguments: bool = True
    """A model that writes its own calls is told which records the task names."""
    worked_example: bool = True
    """The `json` and `code` dialects open with some. A tuned model does not need it."""
    date: bool | None = None
    """Prompts say what day it is. None is yes, unless the model looks tuned."""
    adapter: Location | None = None
    """A LoRA adapter for the embedded model."""
    table_adapter: bool | Location = True
    """The adapter for a guided run's questions. True is the one that ships, or that the server has."""
    quantization: Literal["auto", "q4_k_m", "q4_0", "q8_0", "f16"] = "auto"
    context_tokens: int | None = Field(None, ge=256, le=2**20)
    threads: int | None = Field(None, ge=1, le=512)
    slots: int = Field(1, ge=1, le=64)
    """Prompts that llama.cpp works on at once, each with a context of its own."""
    timeout: float = Field(300, gt=0, le=86_400)
    retries: int = Field(4, ge=0, le=20)
    data_parallel_size: int = Field(1, ge=1, le=4096)
    """vLLM's own setting. Above 1, each run keeps to one rank, and so to one prefix cache."""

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
        """Adapters that users have were trained on prompts without one."""
        return not self.looks_tuned if self.date is None else self.date

    @property
    def looks_tuned(self) -> bool:
        return bool(self.adapter or self.prompt_template or not self.worked_example)

    @property
    def is_as_shipped(self) -> bool:
        """The embedded default with its own prompt, which is what the benchmarks measured."""
        return not self.url and self.name in (None, EMBEDDED_MODEL) and not self.looks_tuned

    @property
    def is_guided(self) -> bool:
        """A small model is asked narrow questions about tables."""
        return self.profile == "small" and not self._has_fixed_prompts

    @property
    def is_grounded(self) -> bool:
        return self.grounded_arguments and not self._has_fixed_prompts

    @property
    def _has_fixed_prompts(self) -> bool:
        """A model that was tuned on some prompts does worse on any others."""
        return self.looks_tuned or self.dialect in ("toolllama", "toolace")


class PlannerConfig(Section):
    """A planner's name; every other key is one of that planner's options."""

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
    model_calls: int = Field(40, ge=1, le=10_000)
    seconds: float = Field(300, gt=0, le=86_400)
    observation_tokens: int = Field(1024, ge=16, le=1_000_000)
    tool_calls: int = Field(1000, ge=1, le=20_000)
    """Requests to APIs, pages included."""
    unasked_writes: int = Field(100, ge=0, le=20_000)
    """A person is asked about the writes beyond these, whatever their policy allows."""

    def overridden_by(self, other: "Budget | None") -> "Budget":
        """This budget, with the limits that `other` sets explicitly in place of its own."""
        return self if other is None else self.model_copy(update=other.model_dump(exclude_unset=True))


_ENGLISH_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


class RetrievalConfig(Section):
    encoder: str = _ENGLISH_ENCODER
    encoder_url: BaseUrl | None = None
    """An OpenAI-compatible server that has `encoder`, in place of running it here."""
    encoder_api_key: SecretStr | None = None
    encoder_prompts: dict[Literal["query", "document"], str] = Field(default_factory=dict)
    """What a served encoder expects before a task, and before a tool's text."""
    multilingual_encoder: str | None = "auto"
    """For the tasks that `encoder` cannot read. `auto` has one only beside the default encoder."""
    k: int = Field(10, ge=1, le=128)
    ask_model: bool = False
    """Before a run's first search, the model guesses which operation the task needs."""
    search_tool: bool = True
    """The model may search for more tools."""
    demonstrations: Location | None = None
    """A file of worked examples, beside the runs that are marked good."""
    examples: int = Field(2, ge=0, le=16)
    """The most that go into one prompt."""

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
    sources: tuple[SourceConfig, ...] = ()
    instructions: Instructions = ""
    facts: bool = True
    """People can have facts remembered."""
    planner: PlannerConfig = PlannerConfig(name="adaptive")
    answer_checks: Several[PlannerConfig] = Field((), max_length=16)
    """Written like a planner: a name, and perhaps options."""
    budget: Budget = Budget()
    retrieval: RetrievalConfig = RetrievalConfig()
    compression: Literal["relevance", "truncate"] = "relevance"
    read_reply: bool = True
    """The model may read more of a reply that was shortened."""
    programs: bool = True
    """The model may write a program in place of calls."""
    sql: bool = True
    """The model is offered `run_sql`, where a source has tables."""
    time_zone: ZoneInfo | None = None
    """The users'. None is the machine's."""
    data_dir: Path = Field(Path(".treecall"), validate_default=True)
    store: StoreConfig = StoreConfig()
    server: ServerConfig = ServerConfig()
    saved: SavedConfig = SavedConfig()
    api_keys: tuple[ApiKey, ...] = ()
    oidc: OidcConfig | None = None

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
