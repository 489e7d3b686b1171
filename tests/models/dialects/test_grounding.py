import json
from dataclasses import replace

import pytest

from treecall.models.dialects.dialect import Call, Step, Transcript, Turn
from treecall.models.dialects.json_turns import Constrained
from treecall.models.engines.engine import Completion, Message
from treecall.tools import Tool

TEXT, INTEGER, SWITCH = {"type": "string"}, {"type": "integer"}, {"type": "boolean"}
FIELDS = {
    "repo": TEXT,
    "state": {"type": "string", "enum": ["open", "closed"]},
    "authorName": TEXT,
    "per_page": INTEGER,
    "q": TEXT,
    "_token": TEXT | {"description": "Of the next page"},
}
DIALECT = Constrained(1, grounded_arguments=True)


def transcript(task, fields, required, *found, method="GET", **options):
    schema = {"type": "object", "properties": fields, "required": required}
    tool = Tool(name="act", source="s", method=method, path="", schema=schema)
    steps = tuple(Step(Turn("call", calls=(Call("find"),)), (text,)) for text in found)
    return Transcript((Message("user", task),), (tool,), steps, **options)


def allowed(*arguments, **options):
    """The schema of the tool's arguments in the grammar; None if it cannot be called."""
    turn = DIALECT.next_turn(transcript(*arguments, **options), ()).schema["anyOf"][0]["properties"]
    return turn["calls"]["items"]["anyOf"][0]["properties"]["arguments"] if "calls" in turn else None


@pytest.mark.parametrize(
    ("task", "required", "kept"),
    [
        ("List the bugs of treecall", ["repo"], ["repo", "q"]),
        (
            "List 3 closed bugs whose author is Ann",
            ["repo"],
            ["repo", "state", "authorName", "per_page", "q"],
        ),
        ("Which bugs has Ann authored, or opened?", ["repo"], ["repo", "state", "authorName", "q"]),
        ("List the bugs", [], ["repo", "state", "authorName", "per_page", "q"]),
        ("列出未解决的问题", ["repo"], ["repo", "state", "authorName", "per_page", "q"]),
    ],
)
def test_an_optional_argument_needs_a_cause(task, required, kept):
    assert list(allowed(task, FIELDS, required)["properties"]) == kept


def test_a_text_that_the_document_explains_is_always_there():
    fields = {"city": TEXT, "diet": TEXT | {"description": "Such as vegan"}}
    assert allowed("Gluten-free places in Oslo", fields, ["city"])["properties"] == fields


@pytest.mark.parametrize(
    ("task", "name", "found", "can_be_called"),
    [
        ("What is the monthly payment?", "amount", [], False),
        ("What is the monthly payment?", "amount", ['HTTP 404: {"code":4}'], False),
        ("What is the monthly payment?", "amount", ['{"loan":9000}'], True),
        ("What is the payment on 9000?", "amount", [], True),
        ("What is the price of a dozen?", "amount", [], True),
        ("What was the price last year?", "year", [], True),
        ("List the payments", "page_size", [], True),
        ("Add a lamp to my cart", "quantity", [], True),
        ("What is the weather in Paris?", "latitude", [], True),
        ("Was kosten zwanzig Stück?", "amount", [], True),
    ],
)
def test_a_required_number_has_to_come_from_somewhere(task, name, found, can_be_called):
    assert (allowed(task, {name: INTEGER}, [name], *found) is not None) is can_be_called


def test_with_no_tool_left_the_model_is_told_what_to_ask_for():
    prompt = DIALECT.next_turn(transcript("What is the payment?", {"amount": INTEGER}, ["amount"]), ())
    assert "act needs a value for amount: ask the user" in prompt.messages[-1].content


def test_a_call_that_is_demanded_can_always_be_made():
    assert allowed("What is the payment?", {"amount": INTEGER}, ["amount"], must_call=("act",))


@pytest.mark.parametrize(
    "task", ["Stay 9 days at the hotel 31", "Book hotel 31 days ahead", "A 9-day stay at the hotel 31"]
)
def test_a_number_that_counts_another_argument_is_no_id(task):
    fields = {"hotel_id": INTEGER, "days": INTEGER}
    assert allowed(task, fields, [*fields])["properties"]["hotel_id"]["enum"] == [31]


@pytest.mark.parametrize(("method", "required"), [("GET", ["case", "include_history"]), ("POST", ["case"])])
def test_a_read_has_to_set_the_switch_that_the_task_names(method, required):
    fields = {"case": TEXT, "include_history": SWITCH, "include_costs": SWITCH}
    assert (
        allowed("Get the case, including its history", fields, ["case"], method=method)["required"]
        == required
    )


@pytest.mark.parametrize(
    ("values", "method", "kept"),
    [
        (["Oslo", "pancakes"], "GET", ["first"]),
        (["Oslo", "pancakes"], "POST", ["first", "second"]),
        (["Oslo", 12], "GET", ["first", "second"]),
        (["waffles", "pancakes"], "GET", ["first", "second"]),
    ],
)
def test_a_read_that_comes_wholly_from_nowhere_is_dropped_beside_one_that_does_not(values, method, kept):
    schema = {"type": "object", "properties": {"what": {}}, "required": ["what"]}
    tools = tuple(
        Tool(name=name, source="s", method=method, path="", schema=schema) for name in ("first", "second")
    )
    calls = [
        {"name": tool.name, "arguments": {"what": value}} for tool, value in zip(tools, values, strict=True)
    ]
    known = Transcript((Message("user", "Which is the first to open in Oslo at 12?"),), tools)

    assert [
        call.name for call in DIALECT.parse(Completion(json.dumps({"calls": calls})), known).calls
    ] == kept


def parsed(task, arguments, *found, copies=1, **options):
    calls = [{"name": "act", "arguments": arguments}] * copies
    known = transcript(task, {"bird": TEXT}, ["bird"], *found, **options)
    return DIALECT.parse(Completion(json.dumps({"calls": calls})), known)


@pytest.mark.parametrize(("method", "kept"), [("GET", 1), ("POST", 2)])
def test_a_read_is_made_once_in_a_turn(method, kept):
    assert len(parsed("Where is the wren?", {"bird": "wren"}, copies=2, method=method).calls) == kept


def test_a_made_up_call_of_an_unrelated_tool_becomes_a_question():
    turn = parsed("Who won the cup?", {"bird": "wren"})

    assert (turn.kind, turn.calls) == ("question", ())
    assert "what should its bird be?" in turn.text


@pytest.mark.parametrize(
    ("task", "value", "found", "options"),
    [
        ("Where is the wren?", "wren", [], {}),
        ("Which is the smallest bird?", "wren", [], {}),
        ("Who lives in Peru?", "PE", [], {}),
        ("How is Apple doing?", "AAPL", [], {}),
        ("What is on tomorrow?", "2026-03-01", [], {}),
        ("Wo lebt der Zaunkönig?", "wren", [], {}),
        ("Who won the cup?", "wren", ["{}"], {}),
        ("Who won the cup?", "wren", [], {"must_call": ("act",)}),
    ],
)
def test_any_ground_for_a_call_lets_it_stand(task, value, found, options):
    assert parsed(task, {"bird": value}, *found, **options).kind == "call"


@pytest.mark.parametrize(
    ("said", "method", "found", "may_answer"),
    [
        (["What is the greatest common divisor of 8 and 12?"], "GET", [], False),
        (["What is the greatest common divisor of 8 and 12?"], "GET", ["4"], True),
        (["What is the greatest common divisor of 8 and 12?"], "POST", [], True),
        (["What is the greatest common divisor of 8 and 12?", "Say that again"], "GET", [], True),
        (["Translate 'greatest common divisor' into French"], "GET", [], True),
        (["Shorten this: the greatest common divisor is small."], "GET", [], True),
        (["Who was the greatest poet?"], "GET", [], True),
    ],
)
def test_what_a_read_is_for_cannot_be_answered_from_memory(said, method, found, may_answer):
    known = transcript("", {}, [], *found, method=method)
    tool = replace(known.tools[0], description="Get the greatest common divisor.")
    known = replace(known, conversation=tuple(Message("user", text) for text in said), tools=(tool,))
    endings = [key for turn in DIALECT.next_turn(known, ()).schema["anyOf"] for key in turn["required"]]

    assert endings == ["calls", *["answer"] * may_answer, "ask_user", "give_up"]
