"""A JSON Schema as a grammar for llguidance, which holds both embedded engines' output to it."""

import json
import re
from collections.abc import Mapping
from typing import Any

from llguidance import LLMatcher

from treecall.errors import ModelError

_PLAIN = re.compile(r"[A-Za-z0-9_.\[\]$-]+")
_OF_A_PLAIN_OBJECT = {"type", "properties", "required", "additionalProperties", "description"}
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
    grammar = (
        f"%llguidance {{}}\nstart: %json {json.dumps({**_in_any_order(schema), 'x-guidance': _OPTIONS})}"
    )
    is_wrong, messages = LLMatcher.validate_grammar_with_warnings(grammar)
    if is_wrong:
        raise unusable(messages[0])
    return grammar


def _in_any_order(schema: Any) -> Any:
    """Lets the optional properties of a closed object come in any order.

    llguidance keeps `properties` in their order. A model that thinks of the later argument first can then
    not get back to the one that it wants, and fills whichever is left with junk. Patterns have no order.
    """
    if not isinstance(schema, Mapping):
        return schema
    loose = dict(schema)
    if "items" in schema:
        loose["items"] = _in_any_order(schema["items"])
    if isinstance(schema.get("anyOf"), list):
        loose["anyOf"] = [_in_any_order(branch) for branch in schema["anyOf"]]
    if isinstance(schema.get("properties"), Mapping):
        fields = loose["properties"] = {
            name: _in_any_order(one) for name, one in schema["properties"].items()
        }
        optional = [
            name for name in fields if name not in schema.get("required", ()) and _PLAIN.fullmatch(name)
        ]
        if (
            optional[1:]
            and schema.get("additionalProperties") is False
            and schema.keys() <= _OF_A_PLAIN_OBJECT
        ):
            loose["maxProperties"] = len(fields)  # A pattern could be matched for ever.
            loose["patternProperties"] = {f"^{re.escape(name)}$": fields.pop(name) for name in optional}
    return loose


def unusable(message: str) -> ModelError:
    cause = message.strip().partition("\n")[0][:300]
    return ModelError(f"the model cannot be held to this JSON Schema: {cause}; correct or simplify it")
