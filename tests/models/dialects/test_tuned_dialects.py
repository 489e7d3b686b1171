"""The dialects of the fine-tuned models, against their published formats. No weights are involved."""

import json
from dataclasses import replace
from importlib.resources import files

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jinja2.sandbox import ImmutableSandboxedEnvironment

from tests.support.rig import calls_of
from tests.support.scripted import say
from treecall.models.dialects.dialect import Call, Demonstration, Example, Transcript, TranscriptStep, Turn
from treecall.models.dialects.toolace import MAX_CHARACTERS, ToolAce
from treecall.models.dialects.toolllama import ToolLlama
from treecall.models.engines.engine import Completion, Message
from treecall.runtime.log.events import EVENT, NodeAdded
from treecall.tools import Tool

SCHEMA = {"type": "object", "properties": {"id": {"type": "integer"}, "type": {"type": "number"}}}
TOOL = Tool(name="get_item", source="shop", method="GET", path="/items", description="Get it", schema=SCHEMA)
TRANSCRIPT = Transcript((Message("user", "Price?"), Message("system", "Use euros.")), (TOOL,))
GET = Turn("call", "Look it up.", (Call("get_item", {"id": 3}),))
LLAMA, ACE = ToolLlama(), ToolAce()
both = pytest.mark.parametrize("dialect", [LLAMA, ACE], ids=["toolllama", "toolace"])


def parse(dialect, text, **options):
    return dialect.parse(Completion(text, **options), TRANSCRIPT)


def action(name, arguments, thought="Hm."):
    return f"Thought: {thought}\nAction: {name}\nAction Input: {arguments}"


def finish(answer):
    return action("Finish", json.dumps({"return_type": "give_answer", "final_answer": answer}))


def served(dialect, *steps, hints=(), reply=True):
    """The text that a server makes of a prompt, with the chat template that we ship."""
    source = files("treecall.models").joinpath(f"{type(dialect).__name__.lower()}_chat.jinja").read_text()
    messages = dialect.next_turn(replace(TRANSCRIPT, steps=steps), hints).messages
    template = ImmutableSandboxedEnvironment(trim_blocks=True, lstrip_blocks=True).from_string(source)
    plain = [{"role": message.role, "content": message.content} for message in messages]
    return template.render(messages=plain, bos_token="<s>", add_generation_prompt=reply)


def test_toolllama_is_served_the_layout_that_it_was_tuned_on():
    text = served(LLAMA, TranscriptStep(GET, ('{"price":30}',)))

    assert text.startswith("<s>System: ")
    assert "[{'name': 'get_item', 'description': 'Get it', 'parameters': {'type': 'object'" in text
    assert "'required': [], 'optional': ['id', 'type']}}, {'name': " in text
    assert text.endswith(
        "\nUser: \nPrice?\nBegin!\n\n"
        'Assistant: \nThought: Look it up.\nAction: get_item\nAction Input: {\n  "id": 3\n}\n'
        'Function: {"error": "", "response": "{\\"price\\":30}"}\nAssistant: \n'
    )


def test_toolace_is_served_the_layout_that_it_was_tuned_on():
    turn = Turn("call", calls=(*GET.calls, Call("get_item")))
    text = served(ACE, TranscriptStep(turn, ('{"price":1.10}', "Error: no id")))

    assert '{"type": "dict", "properties": {"id": {"type": "integer"}, "type": {"type": "float"}}' in text
    assert text.endswith(
        "\n\n[get_item(id=3), get_item()]<|eot_id|><|start_header_id|>tool<|end_header_id|>\n\n"
        '[{"name": "get_item", "results": {"price":1.10}}, {"name": "get_item", "results": "Error: no id"}]'
        "<|eot_id|><|start_header_id|>assistant<|end_header_id|>\n\n"
    )


@both
def test_a_childs_prompt_extends_its_parents_and_hints_stay_in_the_tail(dialect):
    steps = [
        TranscriptStep(GET, ("30",)),
        TranscriptStep(Turn("malformed", text="Again."), ()),
        TranscriptStep(GET, ("31",), (replace(TOOL, name="late_tool"),)),
        TranscriptStep(GET, ("32",)),
    ]
    for depth in range(len(steps)):
        parent = served(dialect, *steps[:depth])
        assert served(dialect, *steps[: depth + 1]).startswith(parent)
        history = served(dialect, *steps[:depth], reply=False).removesuffix("<|eot_id|>")
        hinted = served(dialect, *steps[:depth], hints=["A hint."])
        assert hinted.startswith(history)
        assert "A hint." in hinted[len(history) :]
    assert "late_tool" in served(dialect, *steps)


@both
def test_one_leading_system_message_holds_the_demonstrations(dialect):
    shown = Demonstration("An old task", (Example(Call("get_item", {"id": 77}), "770"),), "It was 770.")
    first, *rest = dialect.next_turn(replace(TRANSCRIPT, demonstrations=(shown,)), []).messages

    assert [first.role, *(message.role for message in rest)] == ["system", "user"]
    assert all(part in first.content for part in ("An old task", "77", "It was 770.", "Use euros."))


@pytest.mark.parametrize(
    ("dialect", "reply", "text"),
    [(LLAMA, '{"return_type": "give_answer", "final_answer": "no"}', "no"), (ACE, '"no"', '"no"')],
)
def test_a_question_is_held_to_its_choices_and_parses_as_an_answer(dialect, reply, text):
    prompt = dialect.question(TRANSCRIPT, "Done?", ["yes", "no"])

    assert "Done?" in prompt.messages[-1].content
    assert '"enum": ["yes", "no"]' in json.dumps(prompt.schema)
    assert parse(dialect, reply) == Turn("answer", text=text)


@pytest.mark.parametrize(
    ("text", "turn"),
    [
        ("\n" + action("get_item", '{\n  "id": 3\n}\nFunction: {"made": "up"}', "Look it up."), GET),
        (action("get_item", "", ""), Turn("call", calls=(Call("get_item"),))),
        (finish("30.\nAction: x"), Turn("answer", "Hm.", text="30.\nAction: x")),
        (finish({"price": 30}), Turn("answer", "Hm.", text='{"price": 30}')),
        (action("Finish", '{"return_type": "give_up_and_restart"}'), Turn("give_up", "Hm.")),
    ],
)
def test_toolllama_turns(text, turn):
    assert parse(LLAMA, text) == turn


@pytest.mark.parametrize(
    "text",
    [
        "",
        "It costs 30.",
        "Thought: Hm.\nAction: get_item",
        finish("30")[:-2],
        finish(""),
        action("Finish", {}),
    ],
)
def test_toolllama_answers_only_with_a_whole_finish(text):
    assert parse(LLAMA, text).kind == "malformed"


@pytest.mark.parametrize(
    "arguments", ['{"id": ', "[1]", '{"id": NaN}', pytest.param("[" * 99_999, id="deep")]
)
def test_toolllamas_unreadable_input_is_a_problem_for_the_model(arguments):
    assert parse(LLAMA, action("get_item", arguments)).calls[0].problem


@pytest.mark.parametrize(
    ("text", "calls"),
    [
        (
            '[Stock Prices API(kind="a, b)"), math.gcd()]',
            {"Stock Prices API": {"kind": "a, b)"}, "math.gcd": {}},
        ),
        ("[Feed (Video) V2(from='x', page size=-2)]", {"Feed (Video) V2": {"from": "x", "page size": -2}}),
        ("[a-b($top=1e3, f[x]=-.5, X-Id=None,)]", {"a-b": {"$top": 1000.0, "f[x]": -0.5, "X-Id": None}}),
        (
            "[f(a=[true, False, (1, 2)], b={'k': {1: null}})]",
            {"f": {"a": [True, False, [1, 2]], "b": {"k": {"1": None}}}},
        ),
        (r"[f(a='it\'s \d\n\ud83d\ude00\xe9')]", {"f": {"a": "it's \\d\n😀é"}}),
        ("Let me look.\n```python\n[\n  get_item(id = 3)\n]\n```", {"get_item": {"id": 3}}),
    ],
)
def test_toolace_calls(text, calls):
    assert parse(ACE, text).calls == tuple(Call(*call) for call in calls.items())


@pytest.mark.parametrize(
    "text",
    [
        *("", "[]", "[get_item", "[get_item(id=3)", "[get_item(3)]", '[other(a="x', "get_item(id=3)"),
        *("[get_item(id=1+2)]", "[get_item(id=len('a'))]", "[get_item(id=007)]", "[get_item(id=1, id=2)]"),
        *(
            "[get_item(id=3)] [get_item(id=4)]",
            "Now: [get_item(id=3",
            '{"name": "get_item", "parameters": {}}',
        ),
        pytest.param("[f(a=" + "[" * 99_999, id="deep"),
        pytest.param("[f(a=" + "9" * 99_999 + ")]", id="long number"),
        pytest.param("[" + "f()," * 65 + "]", id="many calls"),
        pytest.param("[f(a=[" + "1," * 10_001 + "])]", id="many values"),
        pytest.param("<function=a>" * 16_000, id="open tags"),
        pytest.param("a" * (MAX_CHARACTERS + 1), id="huge"),
    ],
)
def test_a_broken_toolace_call_is_never_the_answer(text):
    assert parse(ACE, text).kind == "malformed"


@pytest.mark.parametrize(
    "text",
    ["It costs 30.", "[The lamp](/a?b=1) is 30", "[Note (old)] 30", "[1, 2]", "I ran [get_item(id=3)]: 30."],
)
def test_toolace_prose_is_an_answer(text):
    assert parse(ACE, text) == Turn("answer", text=text)


@pytest.mark.parametrize(
    ("dialect", "text"),
    [(LLAMA, action("ask_user", '{"question": "Which?"}', "")), (ACE, '[ask_user(question="Which?")]')],
)
def test_the_model_can_ask_the_user(dialect, text):
    assert "ask_user" in served(dialect)
    assert parse(dialect, text) == Turn("question", text="Which?")


def test_toolace_can_give_up():
    assert parse(ACE, '[give_up(reason="No way.")]') == Turn("give_up", text="No way.")


@pytest.mark.parametrize(
    ("dialect", "text"), [(LLAMA, finish("30")), (ACE, "It costs"), (ACE, "[get_item()]")]
)
def test_a_reply_that_was_cut_off_is_malformed(dialect, text):
    assert parse(dialect, text, cut_off=True).kind == "malformed"


SCALARS = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False)
TEXTS = st.text(max_size=6) | st.sampled_from(["</think>", "\nAction: a\nAction Input: {}", "a=1)]", "```"])
VALUES = st.recursive(SCALARS | TEXTS, lambda v: st.lists(v) | st.dictionaries(TEXTS, v), max_leaves=5)
NAMES = st.sampled_from(["get_item", "a.b-c", "Stock Prices API", "2fa"])


@both
@given(st.builds(Call, NAMES, st.dictionaries(TEXTS, VALUES, max_size=3)))
def test_a_call_in_the_history_parses_back(dialect, call):
    step = TranscriptStep(Turn("call", calls=(call,)), ("",))
    transcript = Transcript(TRANSCRIPT.conversation, (replace(TOOL, name=call.name),), (step,))
    written = dialect.next_turn(transcript, []).messages[-2].content

    assert dialect.parse(Completion(written), transcript) == step.turn


FRAGMENTS = [*"{}[]():,=\"'1-\\\n", "[get_item(", "id=", ")]", '"\\ud800"', "1e999", "True", '"return_type"']
FRAGMENTS += ["\nAction: Finish\nAction Input: ", "\nAction: a\nAction Input: ", '"give_answer"', "</think>"]


@both
@given(st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=3), max_size=20).map("".join))
def test_any_text_parses_to_a_turn_that_can_be_stored(dialect, text):
    event = NodeAdded(1, 0, parse(dialect, text))
    assert EVENT.validate_json(EVENT.dump_json(event)) == event


@pytest.mark.parametrize(
    ("dialect", "script"),
    [
        ("toolllama", ["Action: get_item", action("get_item", '{"id": 3}'), finish("It costs 30.")]),
        ("toolace", ["[get_item(id=", "[get_item(id=3)]", "It costs 30."]),
    ],
)
async def test_a_run_recovers_calls_and_answers(rig, dialect, script):
    run = await rig.run(*map(say, script), dialect=dialect, tools=["get_item"])

    assert (run.status, run.answer, calls_of(run)[0].ok) == ("completed", "It costs 30.", True)
    last = rig.model.requests[-1]
    assert not {"tools", "response_format"} & last.keys()
    assert "tool" in [message["role"] for message in last["messages"]]
    assert last.get("stop") == (["</s>", "\nFunction:"] if dialect == "toolllama" else None)


async def test_toolllama_finds_a_failure_in_the_error_field(rig):
    await rig.run(say(action("get_item", "{}")), say(finish("No.")), dialect="toolllama", tools=["get_item"])

    (result,) = (json.loads(m["content"]) for m in rig.model.requests[-1]["messages"] if m["role"] == "tool")
    assert (bool(result["error"]), result["response"]) == (True, "")


def recorded_turns(node, thought=""):
    for child in node["children"]:
        if node["node_type"] == "Action":
            yield thought, node["description"], child["description"]
        kept = {"Thought": child["description"], "Action": thought}.get(child["node_type"], "")
        yield from recorded_turns(child, kept)


def test_every_recorded_turn_parses_back(data_dir):
    trees = [json.loads(path.read_bytes()) for path in (data_dir / "toolbench/trees").rglob("*.json")]
    turns = [turn for tree in trees for turn in recorded_turns(tree["tree"]["tree"])]
    assert len(turns) > 300

    for thought, name, text in turns:
        turn, arguments = parse(LLAMA, "\n" + action(name, text, thought)), json.loads(text, strict=False)
        if name != "Finish":
            assert turn == Turn("call", thought.strip(), (Call(name, arguments),))
        else:
            kind = "answer" if arguments["return_type"] == "give_answer" else "give_up"
            assert turn == Turn(kind, thought.strip(), text=arguments.get("final_answer", ""))
