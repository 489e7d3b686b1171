"""/v1/responses, through the official SDK."""

import openai
import pytest
from langchain_openai import ChatOpenAI
from openai.types.responses import Response
from pydantic import BaseModel

from tests.support.rig import forever, until
from tests.support.scripted import call, say

NOTIFY = [{"type": "function", "name": "notify", "parameters": {"type": "object"}, "strict": False}]


async def test_a_response_is_a_whole_run_and_can_be_fetched_and_deleted(rig, sdk):
    rig.model.script += [call("get_item", id=3), say("30.")]
    raw = await sdk.responses.with_raw_response.create(model="treecall", input="Price?", metadata={"a": "b"})
    response = Response.model_validate_json(raw.text)

    assert (response.output_text, response.status, response.usage.total_tokens) == ("30.", "completed", 220)
    assert (await sdk.responses.retrieve(response.id)).metadata == {"a": "b"}
    await sdk.responses.delete(response.id)
    with pytest.raises(openai.NotFoundError):
        await sdk.responses.create(model="treecall", input="And?", previous_response_id=response.id)


async def test_a_previous_response_brings_its_conversation_but_not_its_instructions(rig, sdk):
    rig.model.script += [say("One."), say("Two."), say("Three.")]
    previous = openai.omit
    for text in ("First?", "Second?", "Third?"):
        options = {"instructions": f"Mind {text}", "previous_response_id": previous}
        previous = (await sdk.responses.create(model="treecall/no-tools", input=text, **options)).id

    assert rig.model.prompt(2) == "Mind Third?\nFirst?\nOne.\nSecond?\nTwo.\nThird?"


async def test_the_stream_helper_gets_progress_and_then_the_answer(rig, sdk):
    rig.model.script += [call("get_item", id=3), say("It is 30.")]
    async with sdk.responses.stream(model="treecall", input="Price?") as stream:
        events = [event async for event in stream]
        final = await stream.get_final_response()

    assert [event.sequence_number for event in events] == list(range(len(events)))
    assert "".join(e.delta for e in events if e.type == "response.output_text.delta") == "It is 30."
    assert (final.output[0].summary[0].text, final.output_text) == ("get_item(id=3)\n", "It is 30.")


async def test_a_function_call_and_its_output(rig, sdk):
    rig.model.script += [call("notify", text="hi"), say("Told.")]
    async with sdk.responses.stream(model="treecall", input="Tell them.", tools=NOTIFY) as stream:
        first = await stream.get_final_response()
    made = first.output[-1]
    output = {"type": "function_call_output", "call_id": made.call_id, "output": "sent"}
    second = await sdk.responses.create(model="treecall", input=[output], previous_response_id=first.id)

    assert (made.name, made.arguments, second.output_text) == ("notify", '{"text": "hi"}', "Told.")
    assert second.treecall["run_id"] == first.treecall["run_id"]
    assert (await sdk.responses.retrieve(first.id)).output[0].call_id == made.call_id
    await sdk.responses.create(model="treecall", input="And?", previous_response_id=second.id)
    assert rig.model.prompt(2).endswith('notify({"text": "hi"}):\nsent\nTold.\nAnd?')


async def test_a_text_format(rig, sdk):
    class Price(BaseModel):
        cents: int

    rig.model.script.append(say('{"cents": 30}'))
    response = await sdk.responses.parse(model="treecall", input="Price?", text_format=Price)

    assert response.output_parsed == Price(cents=30)


async def test_a_background_response_can_be_cancelled(rig, sdk):
    rig.model.script.append(forever)
    response = await sdk.responses.create(model="treecall", input="Wait.", background=True)
    await until(lambda: rig.model.requests)

    assert (response.status, (await sdk.responses.cancel(response.id)).status) == ("in_progress", "cancelled")


async def test_a_built_in_tool_of_openais_is_a_400(sdk):
    with pytest.raises(openai.BadRequestError, match="tools"):
        await sdk.responses.create(model="treecall", input="Hi", tools=[{"type": "web_search"}])


async def test_langchain(rig, sdk):
    rig.model.script += [call("get_item", id=3), say("It is 30.")]
    chat = ChatOpenAI(model="treecall", base_url=str(sdk.base_url), api_key="-", use_responses_api=True)

    assert "".join([chunk.text async for chunk in chat.astream("Price?")]) == "It is 30."
