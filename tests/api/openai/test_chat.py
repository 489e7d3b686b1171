"""Through the official SDK."""

import openai
import pytest
from aiohttp import web

from tests.support.scripted import call, say

ASK = [{"role": "user", "content": "What does item 3 cost?"}]
SCRIPT = [call("get_item", id=3), say("30.")]


async def test_the_models(sdk):
    ids = {model.id async for model in sdk.models.list()}

    assert ids >= {"treecall", "treecall/react", "treecall/dfsdt", "treecall/no-tools"}
    assert (await sdk.models.retrieve("treecall/react")).id == "treecall/react"
    with pytest.raises(openai.NotFoundError, match="treecall/react"):
        await sdk.chat.completions.create(model="gpt-4", messages=ASK)


async def test_a_completion_is_a_whole_run(rig, sdk):
    rig.model.script += SCRIPT
    completion = await sdk.chat.completions.create(model="treecall/dfsdt", messages=ASK, temperature=0.5)

    [choice] = completion.choices
    assert (choice.message.content, choice.message.tool_calls, choice.finish_reason) == ("30.", None, "stop")
    assert (completion.usage.total_tokens, completion.usage.prompt_tokens_details.cached_tokens) == (220, 80)
    assert [request["temperature"] for request in rig.model.requests] == [0.5, 0.5]


async def test_the_stream_helper_gets_progress_and_then_the_answer(rig, sdk):
    rig.model.script += SCRIPT
    options = {"include_usage": True}
    async with sdk.chat.completions.stream(model="treecall", messages=ASK, stream_options=options) as stream:
        chunks = [event.chunk async for event in stream if event.type == "chunk"]
        final = await stream.get_final_completion()

    choices = [choice for chunk in chunks for choice in chunk.choices]
    assert choices[0].delta.role == "assistant"
    assert choices[1].delta.reasoning == "get_item(id=3)\n"
    assert [choice.finish_reason for choice in choices] == [None, None, None, "stop"]
    assert not any(choice.delta.tool_calls for choice in choices)
    assert (final.choices[0].message.content, final.usage.total_tokens) == ("30.", 220)


async def test_the_tool_free_model_gets_the_conversation_alone(rig, sdk):
    rig.model.script.append(say("A title"))
    messages = [
        {"role": "developer", "content": "Be brief."},
        {"role": "user", "content": [{"type": "text", "text": "Name this chat."}]},
    ]
    completion = await sdk.chat.completions.create(model="treecall/no-tools", messages=messages)

    assert completion.choices[0].message.content == "A title"
    assert "tools" not in rig.model.requests[0]
    assert rig.model.prompt(0) == "Be brief.\nName this chat."


async def test_a_pending_write_is_described_with_how_to_approve_it(rig, sdk):
    rig.model.script.append(call("create_order", item=3))
    completion = await sdk.chat.completions.create(model="treecall", messages=ASK)

    text = completion.choices[0].message.content
    assert f"POST {rig.shop_url}/orders" in text
    assert completion.treecall["pending"]["id"] in text
    assert f"/v1/runs/{completion.treecall['run_id']}/approval" in text


@pytest.mark.parametrize("stream", [False, True])
async def test_a_failed_run_is_an_error_that_the_sdk_does_not_retry(rig, sdk, stream):
    rig.model.otherwise = lambda _: web.json_response({"error": {"message": "out of memory"}}, status=500)
    with pytest.raises(openai.APIError, match="out of memory"):
        [_ async for _ in await sdk.chat.completions.create(model="treecall", messages=ASK, stream=stream)]

    assert len(rig.model.requests) == 1


@pytest.mark.parametrize("stream", [False, True])
async def test_a_write_that_was_not_made_is_stated_beside_the_models_words(rig, sdk, stream):
    rig.model.script += [call("create_order"), say("It is ordered.")]
    reply = await sdk.chat.completions.create(model="treecall", messages=ASK, stream=stream)
    parts = [chunk.choices[0].delta async for chunk in reply] if stream else [reply.choices[0].message]
    text = "".join(part.content or "" for part in parts)

    assert text.startswith("It is ordered.\n\n")
    assert text.endswith("create_order: failed")
