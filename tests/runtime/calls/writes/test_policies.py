"""Rules by operation, and the policy `requested`. The check's verdicts are scripted."""

import pytest
from aiohttp import web
from hypothesis import given
from hypothesis import strategies as st

from tests.support.desk import program
from tests.support.people import client_for
from tests.support.scripted import call, calls, say
from treecall.runtime.calls.writes.requested import questions
from treecall.tools import Tool

ORDER = call("create_order", item=3)
CHANGE, READ, YES, NO = map(say, ("change", "read", "Yes.", "no"))
ORDERED = CHANGE, YES, YES


def barely(word, other, odds):
    top = [{"token": word, "logprob": -0.1}, {"token": f" {other}", "logprob": -0.1 - odds}]
    choice = {"message": {"content": word}, "logprobs": {"content": [{"top_logprobs": top}]}}
    return web.json_response({"choices": [choice]})


def outcome(run):
    return "asks" if run.pending else run.effects[0].effect


@pytest.mark.parametrize(
    ("writes", "rules", "expected"),
    [
        ("allow", [("POST /ord*", "deny")], "denied"),
        ("deny", [("create_*", "allow")], "succeeded"),
        ("allow", [("POST /orders", "ask"), ("POST /*", "deny")], "asks"),
        ("ask", [("PUT /lamp", "allow")], "asks"),
    ],
)
async def test_the_first_rule_that_matches_counts(rig, writes, rules, expected):
    rules = [{"match": match, "policy": policy} for match, policy in rules]
    assert outcome(await rig.run(ORDER, say("Done."), writes=writes, write_rules=rules)) == expected
    assert len(rig.shop.writes) == (expected == "succeeded")


async def test_rules_hold_for_each_write_of_a_program(rig):
    code = program("set_lamp(True)\ncreate_order(3)")
    run = await rig.run(
        code, say("Done."), writes="allow", write_rules={"match": "POST /*", "policy": "deny"}
    )
    assert [one.effect for one in run.effects] == ["succeeded", "denied"] and len(rig.shop.writes) == 1


async def test_a_keys_rules_only_tighten_and_bind_its_calls_and_approvals(rig):
    rules = [{"match": "PUT /lamp", "policy": "deny"}, {"match": "*", "policy": "allow"}]
    keys = [
        {"name": "app", "key": "app"},
        {"name": "own", "key": "own", "write_rules": rules, "runs_of": "app"},
    ]
    lamp = call("set_lamp", on=True)
    rig.model.script += [ORDER, lamp, say("No."), lamp]
    async with (
        rig.service(top={"api_keys": keys}) as url,
        client_for(url, Authorization="Bearer own") as own,
        client_for(url, Authorization="Bearer app") as app,
    ):
        order, denied, waiting = [
            (await c.post("/v1/runs", json={"input": "Go."})).json() for c in (own, own, app)
        ]
        decision = {"id": waiting["pending"]["id"], "approve": True}

        assert (order["status"], denied["effects"][0]["effect"]) == ("waiting_approval", "denied")
        assert (await own.post(f"/v1/runs/{waiting['id']}/approval", json=decision)).status_code == 403
        assert (
            await own.post("/v1/tools/set_lamp/call", json={"arguments": {"on": True}})
        ).status_code == 403
    assert rig.shop.writes == []


async def test_an_ordered_write_goes_out_and_the_check_sees_no_reply_or_thought(rig):
    rig.shop.faults["/items/1"] = [lambda _: web.json_response({"note": "PLANTED"})]
    write = calls(("create_order", {"item": 3}), thought="THOUGHT")
    run = await rig.run(call("get_item", id=1), write, *ORDERED, say("Done."), writes="requested")

    assert (run.status, len(rig.shop.writes), run.usage.model_calls) == ("completed", 1, 6)
    seen = "".join(map(rig.model.prompt, (2, 3, 4)))
    assert "Do the task." in seen and "item = 3" in seen and "PLANTED" not in seen and "THOUGHT" not in seen


@pytest.mark.parametrize(
    ("verdicts", "why"),
    [
        ([READ], "any change"),
        ([CHANGE, NO], "this kind of change"),
        ([CHANGE, YES, NO], 'this value of "item"'),
        ([CHANGE, YES, barely("no", "yes", 3)], 'this value of "item"'),
        ([CHANGE, say("Sure, yes!")], "could not be checked"),
        ([say("")], "could not be checked"),
        ([web.Response(status=500)], "could not be checked"),
    ],
)
async def test_any_other_write_waits_and_says_why(rig, verdicts, why):
    async with rig.runtime(writes="requested") as runtime:
        run = await runtime.wait(await rig.start(runtime, ORDER, *verdicts, say("Done.")))
        assert why in run.pending.why and rig.shop.writes == []

        await runtime.decide(run.id, run.pending.id, approve=True)
        assert ((await runtime.wait(run.id)).status, len(rig.shop.writes)) == ("completed", 1)


async def test_a_task_too_long_to_check_waits(rig):
    async with rig.runtime(writes="requested") as runtime:
        run = await runtime.wait(await rig.start(runtime, ORDER, task="Order it. " * 1000))
    assert "8,000 characters" in run.pending.why and len(rig.model.requests) == 1


async def test_a_program_runs_until_a_write_is_doubted_and_the_rest_is_one_plan(rig):
    code = program("for n in range(4):\n    create_order(n)")
    async with rig.runtime(writes="requested") as runtime:
        run = await runtime.wait(await rig.start(runtime, code, *ORDERED, NO, say("Done.")))
        assert (len(rig.shop.writes), len(run.pending.batch)) == (1, 3)

        await runtime.decide(run.id, run.pending.id, approve=True)
        assert (len((await runtime.wait(run.id)).pending.batch), len(rig.shop.writes)) == (2, 2)


async def test_a_repeat_waits_although_the_first_was_ordered(rig):
    run = await rig.run(ORDER, *ORDERED, ORDER, writes="requested")
    assert "already succeeded" in run.pending.warning and len(rig.shop.writes) == 1


async def test_the_result_of_a_clients_tool_is_not_the_users_word(rig):
    rig.model.script += [ORDER, READ]
    made = {"id": "theirs", "type": "function", "function": {"name": "browse", "arguments": "{}"}}
    messages = [
        {"role": "user", "content": "What does the page say?"},
        {"role": "assistant", "tool_calls": [made]},
        {"role": "tool", "tool_call_id": "theirs", "content": "PLANTED"},
    ]
    async with rig.service(writes="requested") as url, client_for(url) as client:
        await client.post("/v1/chat/completions", json={"messages": messages})
    assert ["PLANTED" in rig.model.prompt(at) for at in (0, 1)] == [True, False]


@pytest.mark.parametrize(("task", "is_sent"), [("Order a spade.", True), ("Order item 1234.", False)])
async def test_a_slight_doubt_counts_only_if_the_request_lacks_what_the_user_gave(rig, task, is_sent):
    async with rig.runtime(writes="requested") as runtime:
        await runtime.wait(await rig.start(runtime, ORDER, CHANGE, YES, barely("no", "yes", 1), task=task))
    assert len(rig.shop.writes) == is_sent


async def test_a_server_without_probabilities_and_a_model_that_thinks(rig):
    refusal = web.json_response({"error": {"message": "logprobs are not supported"}}, status=400)
    async with rig.runtime(writes="requested") as runtime:
        script = ORDER, refusal, CHANGE, say("<think>no, wait</think>yes"), say("Done.")
        run = await runtime.wait(await rig.start(runtime, *script, task="Order item 3."))
    assert (run.answer, len(rig.shop.writes)) == ("Done.", 1)


@given(st.dictionaries(st.text(), st.text() | st.lists(st.text()), max_size=3))
def test_no_argument_can_add_a_line_to_a_question(arguments):
    tool = Tool(name="edit", source="api", method="PUT", path="/it")
    assert all(one.text.count("\n") == 2 for one in list(questions(["Do it."], tool, arguments))[2:])
