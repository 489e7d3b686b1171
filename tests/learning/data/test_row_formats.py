import pytest

from treecall.errors import ConfigError
from treecall.learning.data.rows import read_rows, write_rows
from treecall.models.engines.engine import Message, ToolCall

FUNCTION = {"name": "get_weather", "parameters": {"type": "object"}}
TOOLS = [{"type": "function", "function": FUNCTION}]
CALL = {"name": "get_weather", "arguments": '{"city": "Oslo"}'}
ASK = {"role": "user", "content": "Rain?"}
YES, NO = ({"role": "assistant", "content": text} for text in ("Yes.", "No."))


@pytest.fixture
def read(tmp_path):
    def read(*records, kind=None):
        write_rows(tmp_path / "rows.jsonl", records)
        return read_rows(tmp_path / "rows.jsonl", kind)

    return read


def test_each_reply_of_a_conversation_is_a_row(read):
    messages = [
        {"role": "developer", "content": [{"type": "text", "text": "Be brief."}]},
        ASK,
        {"role": "assistant", "tool_calls": [{"id": "c1", "type": "function", "function": CALL}]},
        {"role": "tool", "tool_call_id": "c1", "content": "rain"},
        YES,
    ]
    first, last = rows = read({"messages": messages, "tools": TOOLS, "parallel_tool_calls": False})
    assert first.asked.messages == (Message("system", "Be brief."), Message("user", "Rain?"))
    assert first.taught.tool_calls == (ToolCall("c1", *CALL.values()),)
    assert last.asked.messages[2:] == (first.taught, Message("tool", "rain", (), "c1"))
    assert (last.taught.content, last.requests[0], list(last.asked.tools)) == ("Yes.", "Rain?", TOOLS)
    assert read(*(row.record for row in rows)) == rows


def test_a_reply_of_no_weight_is_shown_but_not_taught(read):
    (row,) = read({"messages": [ASK, NO | {"weight": 0}, ASK, YES | {"weight": 1}]})
    assert (len(row.prompt), row.taught.content) == (3, "Yes.")


def test_the_older_form_of_a_call(read):
    (row,) = read({"messages": [ASK, {"role": "assistant", "function_call": CALL}], "functions": [FUNCTION]})
    assert (row.taught.tool_calls[0].name, row.tools) == ("get_weather", TOOLS)


def test_a_completion_may_be_text_or_several_messages(read):
    rows = read({"prompt": "Rain?", "completion": "Yes."}, {"prompt": [ASK], "completion": [NO, ASK, YES]})
    assert [(len(row.prompt), row.taught.content) for row in rows] == [(1, "Yes."), (1, "No."), (3, "Yes.")]


@pytest.mark.parametrize(
    "record",
    [
        {"input": {"messages": [ASK]}, "preferred_output": [YES], "non_preferred_output": [NO]},
        {"chosen": [ASK, YES], "rejected": [ASK, NO]},
        {"prompt": "Rain?", "chosen": [ASK, YES], "rejected": [ASK, NO]},
        {"prompt": "Rain?", "chosen": "Yes.", "rejected": "No."},
    ],
)
def test_pairs_in_other_formats(read, record):
    (row,) = read(record, kind="chosen")
    assert row.record == {"prompt": [ASK], "chosen": [YES], "rejected": [NO]}


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ({"messages": [ASK]}, "no `assistant` message"),
        ({"messages": [{"role": "user", "content": [{"type": "image_url"}]}, YES]}, "not text"),
        ({"messages": [ASK, YES] * 501}, "limit of 1,000"),
        ({"conversations": []}, "needs a list of `messages`"),
    ],
)
def test_a_row_that_cannot_be_used_is_named(read, record, cause):
    with pytest.raises(ConfigError, match=f"line 1: .*{cause}"):
        read(record)
