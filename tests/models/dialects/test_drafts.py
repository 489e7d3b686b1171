import json

from hypothesis import given
from hypothesis import strategies as st

from treecall.models.dialects.drafts import in_json, in_prose
from treecall.models.engines.remote.streaming import Assembly


@given(st.text(), st.booleans())
def test_each_draft_of_a_json_answer_is_a_start_of_it(answer, escaped):
    reply = json.dumps({"answer": answer}, ensure_ascii=escaped)
    drafts = [in_json(reply[:end]) for end in range(len(reply) + 1)]

    assert all(answer.startswith(draft) for draft in drafts)
    assert drafts[-1] == answer


def test_neither_thinking_nor_call_markup_is_ever_a_draft():
    prose = "A long reply. " * 20
    reply = f'<think>{prose}</think>{prose}<tool_call>{{"name": "f"}}</tool_call>'
    drafts = {in_prose(reply[:end], may_call=True) for end in range(len(reply))}

    assert all(prose.startswith(draft) for draft in drafts)
    assert prose.strip() in drafts


@given(st.lists(st.text(), max_size=5), st.integers(1, 50))
def test_a_stream_adds_up_however_it_is_cut(pieces, size):
    events = [
        json.dumps({"choices": [{"delta": {"content": piece}}]}, ensure_ascii=False) for piece in pieces
    ]
    data = bytearray("".join(f"data: {event}\r\n\r\n" for event in (*events, "[DONE]")).encode())
    assembly = Assembly(lambda _: None)
    for end in range(size, len(data) + size, size):
        assembly.take(data[:end])

    assert json.loads(assembly.whole())["choices"][0]["message"]["content"] == "".join(pieces)
