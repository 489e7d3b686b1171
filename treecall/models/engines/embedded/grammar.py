"""Turns a JSON Schema or a GBNF grammar into a grammar for llguidance, which holds the output to it."""

import json
import re
from collections.abc import Mapping
from typing import Any

from llguidance import LLMatcher, grammar_from

from treecall.errors import ModelError
from treecall.models.engines.gbnf import with_plain_escapes, with_prefixed_names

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
    """Converts a JSON Schema to a grammar for llguidance, or raises `ModelError`.

    The grammar is checked here, because llama.cpp would only log a bad one and go on without it.
    """
    grammar = (
        f"%llguidance {{}}\nstart: %json {json.dumps({**_in_any_order(schema), 'x-guidance': _OPTIONS})}"
    )
    is_wrong, messages = LLMatcher.validate_grammar_with_warnings(grammar)
    if is_wrong:
        raise unusable(messages[0])
    return grammar


def grammar_of_gbnf(gbnf: str) -> str:
    """Converts a GBNF grammar to a grammar for llguidance, or raises `ModelError`.

    llguidance takes the longest word that fits and never goes back, where GBNF tries every reading. It makes
    one word of each rule but `root` that is not recursive. So under a new `root`, a grammar without recursion
    is a single word, and allows just what it does in llama.cpp.
    """
    wrapped = "root ::= r-root\n" + with_prefixed_names(with_plain_escapes(gbnf), "r-")
    try:
        grammar = grammar_from("gbnf", wrapped)
    except Exception as error:  # The converter raises a bare Exception for a missing rule.
        raise unusable(str(error), "grammar") from None
    is_wrong, messages = LLMatcher.validate_grammar_with_warnings(grammar)
    if is_wrong:
        raise unusable(messages[0], "grammar")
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


def unusable(message: str, kind: str = "JSON Schema") -> ModelError:
    cause = message.strip().partition("\n")[0][:300]
    return ModelError(f"the model cannot be held to this {kind}: {cause}; correct or simplify it")
