"""Thinking models, and replies that are not whole, from the wire through the log and back."""

import json

import openai
import pytest
from aiohttp import web

from tests.support.scripted import call, say

SIGNED = {"reasoning_details": [{"type": "reasoning.encrypted", "data": "abc"}]}
CUT_THOUGHT = {"content": None, "reasoning": "Let me see", "finish_reason": "length"}
HI = [{"role": "user", "content": "Hi"}]


def streamed(*deltas, ends=True):
    chunks = [{"choices": [{"delta": delta}]} for delta in deltas]
    text = "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks) + "data: [DONE]\n\n" * ends
    return web.Response(text=text, content_type="text/event-stream")


async def run_with(rig, *script, **model):
    async with rig.runtime(top={"model": rig.settings()["model"] | model}) as runtime:
        return await runtime.wait(await rig.start(runtime, *script, streams=True))


@pytest.mark.parametrize("fields", [{"reasoning": "I order."}, {"reasoning_content": "I order."}, SIGNED])
async def test_reasoning_goes_back_as_it_came_even_after_a_restart(rig, fields):
    turn = call("create_order", item=1) | fields
    turn["tool_calls"][0]["extra_content"] = {"google": {"thought_signature": "xyz"}}
    run = await rig.run(turn, say("Done."))
    async with rig.runtime() as runtime:
        await runtime.decide(run.id, run.pending.id, approve=True)
        await runtime.wait(run.id)

    sent = rig.model.requests[1]["messages"][2]
    assert sent == {"role": "assistant", "content": "", "tool_calls": sent["tool_calls"], **fields}
    assert sent["tool_calls"][0]["extra_content"] == turn["tool_calls"][0]["extra_content"]


async def test_a_thought_that_is_cut_off_gets_room_once_and_then_fails_with_advice(rig):
    run = await rig.run(CUT_THOUGHT, call("get_item", id=1), CUT_THOUGHT)
    assert [request["max_tokens"] for request in rig.model.requests] == [2048, 18_432, 18_432]
    assert "thinking_tokens" in run.error


async def test_thinking_can_be_switched_off(rig):
    await run_with(rig, say("Hi."), thinking=False)
    assert rig.model.requests[0]["chat_template_kwargs"] == {"enable_thinking": False, "thinking": False}


async def test_a_server_that_refuses_a_short_probe(rig):
    def unless_short(body):
        refusal = {"error": {"message": "Could not finish the message because max_tokens was reached."}}
        return web.json_response(refusal, status=400) if "max_tokens" in body else call("report_probe_status")

    run = await rig.run(unless_short, unless_short, say("Hi."), dialect="auto")
    assert run.answer == "Hi." and "tools" in rig.model.requests[-1]


async def test_streams_as_servers_send_them(rig):
    def piece(name, arguments, **fields):
        return {"tool_calls": [{**fields, "function": {"name": name, "arguments": arguments}}]}

    calls = streamed(
        {"reasoning_content": "Both "},
        {"reasoning_content": "items.", "content": None},
        piece("get_item", '{"id"', id="a", index=0),
        piece("get_item", ": 1}", id="a", index=0),
        piece("get_item", {"id": 2}, id="b", index=0),
        piece("get_item", '{"id"', id="c"),
        piece(None, ": 3}"),
    )
    thought = {"type": "thinking", "thinking": [{"type": "text", "text": "So."}]}
    answer = streamed(
        {"content": [thought]}, {"content": [{"type": "text", "text": "Ten"}]}, {"content": "."}
    )
    run = await run_with(rig, calls, answer)

    assert [one.arguments for one in run.nodes[0].calls] == [{"id": 1}, {"id": 2}, {"id": 3}]
    assert rig.model.requests[1]["messages"][2]["reasoning_content"] == "Both items."
    assert (run.answer, run.nodes[1].thought) == ("Ten.", "So.")


@pytest.mark.parametrize("ending", ["abort", "error", "content_filter"])
async def test_a_reply_that_was_stopped_is_no_answer(rig, ending):
    run = await rig.run(say("It costs") | {"finish_reason": ending})
    assert (run.status, run.answer) == ("failed", None) and ending.replace("_", " ") in run.error


async def test_a_chat_answer_that_ran_out_of_tokens_says_so_and_options_are_passed_on(rig):
    rig.model.script += [say("It costs") | {"finish_reason": "length"}]
    async with rig.service() as url, openai.AsyncOpenAI(base_url=f"{url}/v1", api_key="-") as sdk:
        reply = await sdk.chat.completions.create(
            model="treecall/no-tools", messages=HI, reasoning_effort="low", top_p=0
        )
    assert (reply.choices[0].finish_reason, reply.treecall["status"]) == ("length", "incomplete")
    assert (rig.model.requests[0]["reasoning_effort"], rig.model.requests[0]["temperature"]) == ("low", 0)


@pytest.mark.parametrize(("again", "status"), [("It costs ten.", "completed"), ("Twenty.", "failed")])
async def test_a_retry_in_mid_stream_counts_only_if_it_says_the_same(rig, again, status):
    rig.model.script += [streamed({"content": "It costs"}, ends=False), say(again)]
    async with rig.runtime(top={"model": rig.settings()["model"] | {"retries": 1}}) as runtime:
        assert (await runtime.wait(await rig.start(runtime, tools=(), streams=True))).status == status
