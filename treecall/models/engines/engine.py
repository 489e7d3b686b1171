"""What an engine is: a prompt goes in, a completion comes out."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

TokenCounter = Callable[[str], int]
"""Counts a text's tokens. It may block, and is safe to call from any thread."""


@dataclass(frozen=True, slots=True)
class ToolCall:
    """A call in a server's own tool-calling format. `arguments` is JSON text, if the model behaved."""

    id: str
    name: str
    arguments: str
    handed_back: str = ""
    """As on a message."""


@dataclass(frozen=True, slots=True)
class Message:
    role: Literal["system", "user", "assistant", "tool"]
    content: str
    tool_calls: tuple[ToolCall, ...] = ()
    tool_call_id: str | None = None
    handed_back: str = ""
    """A JSON object: the fields that a server gave with this turn to get back, such as its reasoning."""


@dataclass(frozen=True, slots=True)
class Prompt:
    messages: tuple[Message, ...]
    tools: tuple[Mapping[str, Any], ...] = ()
    """OpenAI function definitions, for the server's own tool calling."""
    may_call: bool = True
    """False keeps `tools` in the prompt, and so in the prefix cache, but asks for text."""
    schema: Mapping[str, Any] | None = None
    """A JSON Schema that the output has to follow."""
    max_tokens: int | None = None
    """None leaves it to the configuration."""
    sampling: Mapping[str, Any] = field(default_factory=dict)
    """OpenAI-style options, such as `temperature` and `seed`, over the configured ones."""
    session: str = ""
    """The same for prompts that share a prefix, so that they can go to the same cache."""
    fixed_messages: int = 0
    """How many of the first messages are the same in every run, and hold nothing of any user's."""
    wants_odds: bool = False
    """Asks for the completion's `first_tokens` and `odds`."""
    wants_adapter: bool = False
    """The table adapter is to answer it, if the engine has one."""
    grammar: str = ""
    """A GBNF grammar that the output has to follow, never given with `schema`. A server may not heed it."""
    on_text: Callable[[str], None] | None = field(default=None, compare=False)
    """Is shown the output so far, as it grows. After a retry it starts again."""


@dataclass(frozen=True, slots=True)
class Tokens:
    prompt: int = 0
    cached: int = 0
    """The part of `prompt` that came from the prefix cache."""
    completion: int = 0


@dataclass(frozen=True, slots=True)
class Completion:
    text: str
    tokens: Tokens = Tokens()
    tool_calls: tuple[ToolCall, ...] = ()
    reasoning: str = ""
    handed_back: str = ""
    """For the message that it becomes in a history."""
    cut_off: bool = False
    """The output ran into the token limit, or the server stopped it for repeating itself."""
    others: tuple["Completion", ...] = ()
    """The further samples that `n` asked for. Their tokens are counted in this one's."""
    first_tokens: tuple[tuple[str, float], ...] = ()
    """The likeliest, with their log probabilities. Not every server gives them."""
    odds: tuple[tuple[str, float], ...] = ()
    """Each token that was written, but for the one that ends the turn, with its log probability.

    The embedded model gives the probability from before a grammar or a schema ruled out other tokens, while
    a server may give the one from after. The bytes of a character that is split over tokens may be missing.
    """


@dataclass(frozen=True, slots=True)
class Capabilities:
    """What the rest of treecall may ask about an engine. None of it says how able the model is."""

    loads_weights: bool
    """Starting may mean downloading, converting and loading, which is not held against a run's time."""
    parses_calls: bool
    """It may have tool calling of its own, which a probe can find."""
    slots: int | None
    """How many prompts it works on at once. None if a server's own queue decides."""
    table_adapter: str = ""
    """Tells the adapter for narrow questions from any other, and is empty if there is none.

    A server's is known only after `start`.
    """


class Engine(Protocol):
    """Every method raises `ModelError` when the model cannot serve."""

    @property
    def capabilities(self) -> Capabilities: ...

    @property
    def name(self) -> str:
        """The model's. Unless it is configured, a server's is known only after `start`."""

    async def start(self) -> None:
        """Connect or load. Calling it again is cheap, and tries again after a failure."""

    async def check(self) -> None:
        """Whether it could serve right now."""

    async def token_counter(self) -> TokenCounter:
        """The model's own count where there is one. It needs no `start` and loads no weights."""

    async def complete(self, prompt: Prompt) -> Completion:
        """Raises `ContextOverflow` for too long a prompt. Cancelling it stops the generation."""

    async def aclose(self) -> None: ...
