"""A JSON Schema as a grammar for llguidance, which holds both embedded engines' output to it."""

import json
from collections.abc import Mapping
from typing import Any

from llguidance import LLMatcher

from treecall.errors import ModelError

_OPTIONS = {
    # One spacing makes the punctuation certain, so the model cannot get lost in whitespace.
    "item_separator": ", ",
    "key_separator": ": ",
    "whitespace_flexible": False,
    "coerce_one_of": True,
    "lenient": True,
}


def grammar_of(schema: Mapping[str, Any]) -> str:
    """It is checked here, because llama.cpp would only log a bad grammar and go on without it."""
    grammar = f"%llguidance {{}}\nstart: %json {json.dumps({**schema, 'x-guidance': _OPTIONS})}"
    is_wrong, messages = LLMatcher.validate_grammar_with_warnings(grammar)
    if is_wrong:
        raise unusable(messages[0])
    return grammar


def unusable(message: str) -> ModelError:
    cause = message.strip().partition("\n")[0][:300]
    return ModelError(f"the model cannot be held to this JSON Schema: {cause}; correct or simplify it")
