"""Works out how long an embedded model's context is, and how much of it is left for the output."""

from treecall.config import EMBEDDED_MODEL, ModelConfig
from treecall.errors import ContextOverflow

_LONGEST = 32_768
_MODEST = 12_288
"""This context is short because llama.cpp takes the memory for all of it at the start.

That is 72 KB a token for the default model.
"""


def context_size(config: ModelConfig, name: str, trained: int | None) -> int:
    """Chooses the length of a model's context, in tokens.

    `trained` is the longest context that the model was trained on, if that is known before it is loaded.
    """
    usual = _MODEST if name == EMBEDDED_MODEL or trained is None else _LONGEST
    return min(wanted := config.context_tokens or usual, trained or wanted)


def room_for_output(prompt_tokens: int, context: int) -> int:
    if prompt_tokens >= context:
        raise ContextOverflow(
            f"the prompt has {prompt_tokens:,} tokens and the model's context holds {context:,}; "
            "shorten it, or raise model.context_tokens if the model can take more"
        )
    return context - prompt_tokens
