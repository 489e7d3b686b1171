"""How long an embedded model's context is."""

from treecall.config import EMBEDDED_MODEL, ModelConfig
from treecall.errors import ContextOverflow

_LONGEST = 32_768
_MODEST = 12_288
"""llama.cpp takes the memory for a whole context at the start: 72 KB a token for the default model."""


def context_size(config: ModelConfig, name: str, trained: int | None) -> int:
    """`trained` is the longest that the model was trained on, if that is known before it is loaded."""
    usual = _MODEST if name == EMBEDDED_MODEL or trained is None else _LONGEST
    return min(wanted := config.context_tokens or usual, trained or wanted)


def room_for_output(prompt_tokens: int, context: int) -> int:
    if prompt_tokens >= context:
        raise ContextOverflow(
            f"the prompt has {prompt_tokens:,} tokens and the model's context holds {context:,}; "
            "shorten it, or raise model.context_tokens if the model can take more"
        )
    return context - prompt_tokens
