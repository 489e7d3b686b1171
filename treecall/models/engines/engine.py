"""Defines what an engine is: a prompt goes in, and a completion comes out."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

TokenCounter = Callable[[str], int]
"""Counts a text's tokens. It may block, and is safe to call from any thread."""


@dataclass(frozen=True, slots=True)
class ToolCall:
    """Holds a call in a server's own tool-calling format. `arguments` is JSON text, if the model behaved."""

    id: str
    name: str
    arguments: str
    handed_back: str = ""
    """This has the fields that a server gave with the call to get back, as `Message.handed_back` does."""


@dataclass(frozen=True, slots=True)
class Message:
    role: Literal["system", "user", "assistant", "tool"]
    content: str
    tool_calls: tuple[ToolCall, ...] = ()
    tool_call_id: str | None = None
    handed_back: str = ""
    """This JSON object has the fields that a server gave with the turn to get back, such as its reasoning."""


@dataclass(frozen=True, slots=True)
class Prompt:
    messages: tuple[Message, ...]
    tools: tuple[Mapping[str, Any], ...] = ()
    """These are OpenAI function definitions, for the server's own tool calling."""
    may_call: bool = True
    """False keeps `tools` in the prompt, and so in the prefix cache, but asks for text."""
    schema: Mapping[str, Any] | None = None
    """The output has to follow this JSON Schema."""
    max_tokens: int | None = None
    """None leaves the limit to the configuration."""
    sampling: Mapping[str, Any] = field(default_factory=dict)
    """These OpenAI-style options, such as `temperature` and `seed`, override the configured ones."""
    session: str = ""
    """Prompts that share a prefix have the same session, so that they can go to the same cache."""
    fixed_messages: int = 0
    """So many of the first messages are the same in every run, and hold nothing of any user's."""
    wants_odds: bool = False
    """This asks for the completion's `first_tokens` and `odds`."""
    wants_adapter: bool = False
    """The table adapter is to answer this prompt, if the engine has one."""
    grammar: str = ""
    """The output has to follow this GBNF grammar, though a server may not heed it. It excludes `schema`."""
    on_text: Callable[[str], None] | None = field(default=None, compare=False)
    """This is shown the output so far, as it grows. After a retry it starts again."""


@dataclass(frozen=True, slots=True)
class Tokens:
    prompt: int = 0
    cached: int = 0
    """So many of the tokens in `prompt` came from the prefix cache."""
    completion: int = 0


@dataclass(frozen=True, slots=True)
class Completion:
    text: str
    tokens: Tokens = Tokens()
    tool_calls: tuple[ToolCall, ...] = ()
    reasoning: str = ""
    handed_back: str = ""
    """This goes into the `handed_back` of the message that the completion becomes in a history."""
    cut_off: bool = False
    """The output ran into the token limit, or the server stopped it for repeating itself."""
    others: tuple["Completion", ...] = ()
    """These are the further samples that `n` asked for. Their tokens are counted in this one's."""
    first_tokens: tuple[tuple[str, float], ...] = ()
    """These are the likeliest first tokens, with their log probabilities. Not every server gives them."""
    odds: tuple[tuple[str, float], ...] = ()
    """These are the written tokens with their log probabilities, but for the one that ends the turn.

    The embedded model gives the probability from before a grammar or a schema ruled out other tokens, while
    a server may give the one from after. The bytes of a character that is split over tokens may be missing.
    """


@dataclass(frozen=True, slots=True)
class Capabilities:
    """Holds what the rest of treecall may ask about an engine. None of it says how able the model is."""

    loads_weights: bool
    """Starting may mean downloading, converting and loading, which is not held against a run's time."""
    parses_calls: bool
    """The engine may have tool calling of its own, which a probe can find."""
    slots: int | None
    """The engine works on so many prompts at once. It is None if a server's own queue decides."""
    table_adapter: str = ""
    """This tells the adapter for narrow questions from any other, and is empty if there is none.

    A server's is known only after `start`.
    """


class Engine(Protocol):
    """An engine completes prompts. Every method raises `ModelError` when the model cannot serve."""

    @property
    def capabilities(self) -> Capabilities: ...

    @property
    def name(self) -> str:
        """Gives the model's name. Unless it is configured, a server's is known only after `start`."""

    async def start(self) -> None:
        """Connects or loads. Calling it again is cheap, and tries again after a failure."""

    async def check(self) -> None:
        """Raises `ModelError` unless the model could serve right now."""

    async def token_counter(self) -> TokenCounter:
        """Gives a token counter, the model's own if there is one.

        It needs no `start` and loads no weights.
        """

    async def complete(self, prompt: Prompt) -> Completion:
        """Completes a prompt, or raises `ContextOverflow` if it is too long.

        Cancelling stops the generation.
        """

    async def aclose(self) -> None: ...
