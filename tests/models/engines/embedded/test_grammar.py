import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from llguidance import LLMatcher, LLTokenizer

from treecall.models.engines.embedded.grammar import grammar_of, grammar_of_gbnf

NAMES = ["limit", "page.size", "filter[id]", "$top", "x-trace"]
SCHEMA = {
    "type": "object",
    "properties": {name: {"type": "integer"} for name in ["id", *NAMES, "größe"]},
    "required": ["id"],
    "additionalProperties": False,
}


def allows(text):
    matcher = LLMatcher(LLTokenizer("byte"), grammar_of({"type": "array", "items": SCHEMA}), log_level=0)
    return matcher.consume_tokens(list(f"[{text}]".encode())) and matcher.is_accepting()


@given(st.lists(st.sampled_from(NAMES), unique=True))
def test_optional_arguments_come_in_any_order(names):
    assert allows(json.dumps(dict.fromkeys(["id", "größe", *names], 1), ensure_ascii=False))


@pytest.mark.parametrize(
    "text",
    [
        '{"limit": 1}',
        '{"id": 1, "pageXsize": 1}',
        '{"id": 1, "limit": "1"}',
        '{"id": 1' + ', "limit": 1' * 7 + "}",
    ],
)
def test_the_rest_of_the_schema_still_binds(text):
    assert not allows(text)


@pytest.mark.parametrize("text", ["id desc", "id d", "12"])
def test_gbnf_keeps_every_reading_where_a_longer_word_also_fits(text):
    gbnf = 'root ::= start " desc" | "id d" | number [0-9]\nstart ::= "id"\nnumber ::= [0-9]+'
    matcher = LLMatcher(LLTokenizer("byte"), grammar_of_gbnf(gbnf), log_level=0)
    assert matcher.consume_tokens(list(text.encode())) and matcher.is_accepting()
