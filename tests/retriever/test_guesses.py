import pytest
from aiohttp import web
from hypothesis import given
from hypothesis import strategies as st

from tests.support.scripted import say
from treecall.config import parse_config
from treecall.retriever.guesses import Guess, resource_map
from treecall.runtime.access import Access
from treecall.tools import Tool

ASKING = {"retrieval": {"k": 1, "ask_model": True}}
TASK = "For the record, it rained."


@pytest.mark.parametrize(
    ("reply", "guess"),
    [
        ("GET /a/{id}: Get an a", Guess("GET", "Get an a")),
        (
            "<think>POST /b: no</think>\nHere it is:\n**DELETE /a/7**: Drop it\nMore.",
            Guess("DELETE", "Drop it"),
        ),
        ("`PUT /pools`", Guess("PUT", "/pools")),
        ("I cannot tell.", None),
        ("", None),
    ],
)
def test_a_guess_is_read_from_a_reply(reply, guess):
    assert Guess.read(reply) == guess


@given(st.text())
def test_any_reply_gives_a_short_guess_or_none(reply):
    guess = Guess.read(f"GET {reply}")
    assert guess is None or 0 < len(guess.title) <= 200


def test_the_map_keeps_the_largest_resources():
    paths = ["/v1/repos/{id}/issues/{n}/labels", "/v1/repos/{id}/issues", *(f"/rare{n}" for n in range(999))]
    text = resource_map(Tool(name="t", source="s", method="GET", path=path) for path in paths)
    assert text.startswith("/repos: issues") and len(text) < 2500


async def test_the_guess_decides_what_is_offered_and_is_paid_for(desk):
    async with desk.runtime(top=ASKING) as runtime:
        # The last reply is to the question on a run that made no call.
        script = say("POST /tickets/{id}/notes: Add a note"), say("Done."), say("no")
        run = await runtime.wait(await desk.start(runtime, *script, task="Jot that down on 7."))
        [hit] = await runtime.retriever.search(TASK, 1, guess=Guess("POST", "Add a note"))
    assert run.tools[0] == "add_note" and run.answer == "Done."
    assert "/tickets: notes" in desk.model.prompt(0)
    assert (run.usage.model_calls, run.usage.prompt_tokens) == (3, 300)
    assert hit.reason == 'matches the model\'s guess, "Add a note"'


async def test_a_run_goes_on_without_a_guess(desk):
    refusals = [web.Response(status=400) for _ in range(2)]  # A refused request is tried once more.
    run = await desk.run(*refusals, say("Done."), top=ASKING)
    assert (run.status, run.answer, run.usage.model_calls) == ("completed", "Done.", 1)


async def test_the_map_and_the_offer_keep_to_what_the_caller_may_use(desk):
    async with desk.runtime(top=ASKING) as runtime:
        script = say("POST /tickets/{id}/notes: Add a note"), say("Done.")
        run = await runtime.wait(await desk.start(runtime, *script, access=Access(write=False)))
    assert "notes" not in desk.model.prompt(0) and "add_note" not in run.tools


async def test_named_tools_need_no_guess(desk):
    assert (await desk.run(say("Done."), tools=["get_ticket"], top=ASKING)).answer == "Done."


def test_only_the_default_model_is_asked_unless_the_config_says_so():
    assert parse_config({}).retrieval.ask_model
    assert not parse_config({"model": {"url": "http://127.0.0.1:1/v1"}}).retrieval.ask_model
    assert not parse_config({"retrieval": {"ask_model": False}}).retrieval.ask_model
