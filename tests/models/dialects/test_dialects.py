import json

import pytest
from aiohttp import web
from hypothesis import given
from hypothesis import strategies as st

from tests.support.rig import calls_of
from tests.support.scripted import call, say
from treecall.models.dialects.dialect import Call, Transcript, TranscriptStep, Turn
from treecall.models.dialects.json_turns import Constrained
from treecall.models.dialects.native import Native
from treecall.models.dialects.toolace import ToolAce
from treecall.models.dialects.toolllama import ToolLlama
from treecall.models.engines.engine import Completion, Message, ToolCall
from treecall.runtime.log.events import EVENT, NodeAdded
from treecall.tools import Tool

SCHEMA = {"type": "object", "properties": {"id": {"type": "integer"}}}
TOOL = Tool(name="get_item", source="shop", method="GET", path="/items", description="Get it", schema=SCHEMA)
CONVERSATION = (Message("system", "Be brief."), Message("user", "Price?"), Message("system", "Use euros."))
TRANSCRIPT = Transcript(CONVERSATION, (TOOL,))
DIALECTS = [Native(), Constrained(parallel_calls=2)]
JSON_CALL = '{"name": "get_item", "arguments": {"id": "3"}}'


@pytest.mark.parametrize("arguments", ["", " ", "null", "{}", "[]", '""', '"{}"'])
def test_missing_or_empty_arguments_are_an_empty_object(arguments):
    turn = Native().parse(Completion("", tool_calls=(ToolCall("", "get_item", arguments),)), TRANSCRIPT)
    assert turn.calls == (Call("get_item"),)


@pytest.mark.parametrize(
    "arguments", ['{"id": ', "[1]", '{"id": NaN}', '{"id": "\\ud800"}', '{"a":' * 99 + "1" + "}" * 99]
)
def test_unreadable_arguments_are_a_problem_for_the_model(arguments):
    turn = Native().parse(Completion("", tool_calls=(ToolCall("", "get_item", arguments),)), TRANSCRIPT)
    assert turn.calls[0].problem


@pytest.mark.parametrize("field", ["text", "reasoning"])
@pytest.mark.parametrize(
    "markup",
    [
        f"Let me look.\n<tool_call>\n{JSON_CALL}\n</tool_call>",
        f"<tool_call>[{JSON_CALL}]",
        f"[TOOL_CALLS][{JSON_CALL}]",
        '[TOOL_CALLS]get_item[ARGS]{"id": "3"}',
        '<|python_tag|>{"name": "get_item", "parameters": {"id": "3"}}',
        "<tool_call><function=get_item>\n<parameter=id>\n3\n</parameter>\n</function></tool_call>",
        '<function=get_item>{"id": "3"}</function>',
        f"```json\n{JSON_CALL}\n```",
        f"Like so:\n```json\n{JSON_CALL}\n```",
        '{"type": "function", "parameters": {"id": "3"}, "name": "get_item"}',
        f'{{"type": "function", "function": {JSON_CALL}}}',
        JSON_CALL,
    ],
)
def test_call_markup_is_recovered(markup, field):
    turn = Native().parse(Completion(**{"text": "", field: markup}), TRANSCRIPT)
    assert turn.calls == (Call("get_item", {"id": "3"}),)


@pytest.mark.parametrize(
    "completion",
    [
        Completion('<tool_call>{"name": "get_item", "argu'),
        Completion(JSON_CALL[:-3]),
        Completion("<think>Let me see"),
        Completion("The price is", cut_off=True),
        Completion("[get_item(id=3)]"),
        Completion("", reasoning=f"Maybe <tool_call>{JSON_CALL}</tool_call>, but no", cut_off=True),
        Completion(""),
    ],
)
def test_a_broken_turn_is_never_the_answer(completion):
    assert Native().parse(completion, TRANSCRIPT).kind == "malformed"


@pytest.mark.parametrize("text", ['{"name": "lamp", "arguments": "many"}', "I used get_item: it costs 3."])
def test_an_answer_may_look_a_little_like_a_call(text):
    turn = Native().parse(Completion(f"<think>Hm.</think>{text}"), TRANSCRIPT)
    assert turn == Turn("answer", "Hm.", text=text, reasoning="Hm.")


@pytest.mark.parametrize("dialect", DIALECTS)
def test_there_is_one_system_message_and_it_leads(dialect):
    first, *rest = dialect.next_turn(TRANSCRIPT, ["A hint."]).messages
    assert first.role == "system"
    assert "Be brief.\n\nUse euros." in first.content
    assert all(message.role != "system" for message in rest)


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_childs_prompt_extends_its_parents(dialect):
    def text(depth):
        steps = tuple(
            TranscriptStep(Turn("call", calls=(Call("get_item", {"id": n}),)), (f"{n}0",))
            for n in range(depth)
        )
        prompt = dialect.question(Transcript(CONVERSATION, (TOOL,), steps), "TAIL", ())
        return "".join(f"<{m.role}>{m.content}{m.tool_calls or ''}" for m in prompt.messages)

    for depth in range(3):
        assert text(depth + 1).startswith(text(depth).removesuffix("TAIL").removesuffix("<user>").rstrip())


FRAGMENTS = [
    "<tool_call>",
    "<function=a>",
    "</function>",
    "<parameter=b>",
    "</parameter>",
    "[TOOL_CALLS]",
    "</think>",
]
FRAGMENTS += [*'{}[]:,"1', '"name"', '"calls"', '"arguments"', '"get_item"', '"\\ud800"', JSON_CALL]


@pytest.mark.parametrize("dialect", DIALECTS)
@given(st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=3), max_size=20).map("".join))
def test_any_text_parses_to_a_turn_that_can_be_stored(dialect, text):
    event = NodeAdded(1, 0, dialect.parse(Completion(text), TRANSCRIPT))
    assert EVENT.validate_json(EVENT.dump_json(event)) == event


async def test_a_malformed_turn_is_retried(rig):
    run = await rig.run(say('<tool_call>{"name": "get_it'), call("get_item", id=3), say("30."))

    assert run.answer == "30."
    assert "not well formed" in rig.model.prompt(1)


async def test_the_json_dialect_constrains_calls_and_answers(rig):
    script = [say(f'{{"calls": [{JSON_CALL}]}}'), say('{"answer": "It costs 30."}')]
    run = await rig.run(*script, dialect="json")

    assert (run.status, run.answer, calls_of(run)[0].ok) == ("completed", "It costs 30.", True)
    first = rig.model.requests[0]
    assert "tools" not in first
    assert "get_item(id: int)" in rig.model.prompt(0)
    assert '"get_item"' in json.dumps(first["response_format"])


@pytest.mark.parametrize(
    ("probe", "native"),
    [
        pytest.param(lambda: [call("report_probe_status")], True, id="it calls the tool"),
        pytest.param(lambda: [{**say("Hm"), "prompt_tokens": 180}, say("Hm")], True, id="it sees the tool"),
        pytest.param(lambda: [say("What tool?"), say("What")], False, id="its template drops tools"),
        pytest.param(lambda: [web.json_response({"error": "no parser"}, status=400)], False, id="it refuses"),
        pytest.param(lambda: [web.json_response({"error": "no jinja"}, status=500)], False, id="it fails"),
    ],
)
async def test_auto_finds_the_dialect_that_works(rig, probe, native):
    await rig.run(*probe(), dialect="auto", budget={"model_calls": 1})

    assert ("tools" in rig.model.requests[-1]) is native
    assert ("response_format" in rig.model.requests[-1]) is not native


@pytest.mark.parametrize("dialect", [Native(), Constrained(8), ToolAce(), ToolLlama()])
@pytest.mark.parametrize(
    "turn",
    [
        Turn("call", calls=(Call("find", {"name": 'say "é"\n', "tags": [1, None]}),)),
        Turn("answer", text="It is 30."),
        Turn("question", text="Which one?"),
        Turn("give_up", text="No tool fits."),
    ],
)
def test_what_a_model_is_taught_to_write_parses_as_the_same_turn(dialect, turn):
    transcript = Transcript(
        (Message("user", "Go."),), (Tool(name="find", source="s", method="GET", path=""),)
    )
    message = dialect.write(turn, 0)
    read = dialect.parse(Completion(message.content, tool_calls=message.tool_calls), transcript)

    assert (read.kind, str(read), read.text) == (turn.kind, str(turn), turn.text)


def test_the_fixed_messages_are_the_same_for_every_task_and_hold_nothing_of_a_users():
    dialect = Constrained(parallel_calls=1)
    one, other = (dialect.next_turn(Transcript((Message("user", task),), (TOOL,)), ()) for task in "§¶")

    assert one.messages[: one.fixed_messages] == other.messages[:-1] == one.messages[:-1]
    assert dialect.next_turn(TRANSCRIPT, ()).fixed_messages == 0  # It has the client's system messages.
