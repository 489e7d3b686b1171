"""The `code` dialect, from a model's text to a run."""

import pytest

from tests.support.desk import TOOLS
from tests.support.rig import calls_of
from tests.support.scripted import say
from treecall.config import ModelConfig
from treecall.models.dialects.code_turns import Code
from treecall.models.dialects.dialect import Call, Transcript, Turn
from treecall.models.dialects.json_turns import Constrained
from treecall.models.dialects.programs import RUN_PROGRAM, as_call
from treecall.models.engines.engine import Completion, Message
from treecall.models.model import Model
from treecall.planners import planner_names
from treecall.runtime.log.events import ClientTool
from treecall.tools import Tool

DIALECT = Code(Constrained(1), None, worked_example=True)
TRANSCRIPT = Transcript((Message("user", "Count."),), (RUN_PROGRAM,))
PRINT = Turn("call", calls=(as_call("print(1)"),))


@pytest.mark.parametrize(
    ("text", "turn"),
    [
        ("<code>\nprint(1)\n", PRINT),
        ("<code>print(1)</code>\nOutput: 2", PRINT),
        ("```python\nprint(1)\n```", PRINT),
        ("<code>\n```python\nprint(1)\n```\n</code>", PRINT),
        ("Let me see.\n<code>\n  print(1)", Turn("call", "Let me see.", PRINT.calls)),
        ("Set <code>x</code> to 1.", Turn("answer", text="Set <code>x</code> to 1.")),
        ("It is:\n```python\nprint(1)\n```", Turn("answer", text="It is:\n```python\nprint(1)\n```")),
        ('give_up("No way.")', Turn("give_up", text="No way.")),
        ('<code>ask_user(question="Which?")', Turn("question", text="Which?")),
    ],
)
def test_a_reply_is_a_program_or_the_answer(text, turn):
    assert DIALECT.parse(Completion(text), TRANSCRIPT) == turn
    again = DIALECT.parse(Completion(DIALECT.write(turn, 0).content), TRANSCRIPT)
    assert (again.kind, again.calls, again.text) == (turn.kind, turn.calls, turn.text)


def test_a_program_that_was_cut_off_is_not_run():
    assert DIALECT.parse(Completion("<code>delete_all()", cut_off=True), TRANSCRIPT).kind == "malformed"


def test_a_quoted_program_is_neither_run_nor_taken_for_the_answer():
    transcript = Transcript(
        TRANSCRIPT.conversation, (RUN_PROGRAM, Tool(name="wipe", source="s", method="POST", path="/"))
    )

    assert DIALECT.parse(Completion("You could do:\n```python\nwipe()\n```"), transcript).kind == "malformed"


def test_an_ordinary_call_is_written_as_a_program():
    turn = Turn("call", calls=(Call("get-it", {"from": True}),))

    assert "print(get_it(from_=True))" in DIALECT.write(turn, 0).content


@pytest.mark.parametrize("planner", planner_names())
async def test_a_run_in_it_extends_its_prompt(desk, planner):
    script = say('<code>\nprint(len(list_tickets()["tickets"]))'), say("There are 12.")
    run = await desk.run(*script, dialect="code", planner=planner, tools=TOOLS)

    first, second = (request["messages"] for request in desk.model.requests)
    assert (run.status, run.answer, calls_of(run)[0].observation) == ("completed", "There are 12.", "12")
    assert second[: len(first)] == first
    assert "list_tickets(state?" in first[-1]["content"] and "hours: int" in first[-1]["content"]


async def test_with_a_clients_tools_it_gives_way_to_json(desk):
    own = [ClientTool("beep", "Beep.", {"type": "object"})]
    async with desk.runtime(dialect="code") as runtime:
        script = say('{"calls": [{"name": "beep", "arguments": {}}]}')
        run = await runtime.wait(await desk.start(runtime, script, client_tools=own, tools=TOOLS))

    assert run.status == "waiting_client"


async def test_a_faulty_program_gives_way_to_its_error_unless_it_comes_again(desk):
    faulty = 'for row in list_tickets(): print(row["id"])'
    script = *[say(f"<code>{faulty}")] * 2, say("<code>print(7)"), say("Seven.")
    await desk.run(*script, tools=TOOLS, dialect="code")
    _, second, third, last = (
        "".join(one["content"] for one in body["messages"]) for body in desk.model.requests
    )

    assert faulty not in second and 'list_tickets(...)["tickets"]' in second
    assert faulty in third and 'list_tickets(...)["tickets"]' in third
    assert (last.count(f"<code>\n{faulty}"), last.count('list_tickets(...)["tickets"]')) == (1, 1)


@pytest.mark.parametrize(
    ("changes", "name"),
    [
        ({}, "code"),
        ({"name": "a/b"}, "json"),
        ({"worked_example": False}, "json"),
        ({"dialect": "json"}, "json"),
    ],
)
async def test_it_is_the_dialect_of_the_embedded_model_as_that_ships(changes, name):
    model = Model(ModelConfig(**changes))
    await model.dialect()

    assert model.dialect_name == name
