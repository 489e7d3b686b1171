"""/v1/responses, through the official SDK."""

import asyncio

import openai
import pytest
from langchain_openai import ChatOpenAI
from openai.types.responses import Response, ResponseItemList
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
    response = await sdk.responses.parse(model="treecall", input="Do the task.", text_format=Price)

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


def reference(item):
    return {"type": "item_reference", "id": item.id}


def user(text):
    return {"role": "user", "content": text}


async def test_references_stand_for_the_items_of_an_earlier_response(rig, sdk):
    rig.model.script += [call("get_item", id=3), say("It is 30."), say("Yes.")]
    async with sdk.responses.stream(model="treecall", input="Price?") as stream:
        first = await stream.get_final_response()
    [question] = (await sdk.responses.input_items.list(first.id)).data
    items = [{"id": question.id}, *map(reference, first.output), user("Sure?")]
    second = await sdk.responses.create(model="treecall", input=items)

    assert [item.type for item in first.output] == ["reasoning", "message"]
    assert second.treecall["continues"] == first.treecall["run_id"]
    assert [m["role"] for m in rig.model.requests[-1]["messages"]] == ["system", "user", "assistant", "user"]
    assert "It is 30." in rig.model.prompt(-1)


async def test_a_reference_to_a_function_call_goes_on_with_its_run(rig, sdk):
    rig.model.script += [call("notify", text="hi"), say("Told.")]
    first = await sdk.responses.create(model="treecall", input="Tell them.", tools=NOTIFY)
    made = first.output[0]
    output = {"type": "function_call_output", "call_id": made.call_id, "output": "sent"}
    second = await sdk.responses.create(model="treecall", input=[user("Tell them."), reference(made), output])
    given = (await sdk.responses.input_items.list(second.id, order="asc")).data

    assert (second.output_text, second.treecall["run_id"]) == ("Told.", first.treecall["run_id"])
    assert (given[0].content[0].text, given[1].id, given[2].output) == ("Tell them.", made.id, "sent")
    assert len((await sdk.responses.input_items.list(first.id)).data) == 1


async def test_a_reference_to_nothing_is_refused(sdk):
    run = (await sdk.responses.create(model="treecall", input="Hi")).treecall["run_id"].removeprefix("run_")
    for name in ("msg_1", f"msg_{'0' * 24}_1_0", f"msg_{run}_0_0", f"msg_{run}_1_in7", f"fc_{run}_1_0"):
        with pytest.raises(openai.NotFoundError, match="Send the item itself"):
            await sdk.responses.create(model="treecall", input=[{"id": name}, user("And?")])
    for items in ([{"type": "item_reference"}], [{"id": f"msg_{run}_1_0"}] * 1001):
        with pytest.raises(openai.BadRequestError, match="reference"):
            await sdk.responses.create(model="treecall", input=items)


async def test_input_items_come_in_pages_and_without_the_instructions(sdk):
    turns = [
        {"role": role, "content": str(at)} for at, role in enumerate(["user", "assistant"] * 2 + ["user"])
    ]
    response = await sdk.responses.create(model="treecall", input=turns, instructions="Be brief.")
    raw = await sdk.responses.input_items.with_raw_response.list(response.id)

    assert len(ResponseItemList.model_validate_json(raw.text).data) == 5
    assert [i.content[0].text async for i in sdk.responses.input_items.list(response.id, limit=2)] == [
        *"43210"
    ]
    with pytest.raises(openai.BadRequestError, match="after"):
        await sdk.responses.input_items.list(response.id, after="msg_1")


async def test_a_background_stream_is_taken_up_where_it_was_left(rig, sdk):
    going = asyncio.Event()

    async def later(_):
        await going.wait()
        return say("It is 30.")

    rig.model.script += [call("get_item", id=3), later]
    events = []
    async with await sdk.responses.create(
        model="treecall", input="?", background=True, stream=True
    ) as stream:
        async for event in stream:
            events.append(event)
            if event.type.endswith(".delta"):
                break
    name = events[0].response.id
    rest = await sdk.responses.retrieve(name, stream=True, starting_after=events[-1].sequence_number)
    going.set()
    events += [event async for event in rest]

    assert [event.sequence_number for event in events] == list(range(len(events)))
    assert "".join(e.delta for e in events if e.type == "response.output_text.delta") == "It is 30."
    async with sdk.responses.stream(response_id=name) as whole:
        assert (await whole.get_final_response()).output_text == "It is 30."


async def test_a_replay_numbers_its_events_as_the_live_stream_did(rig, sdk):
    rig.model.script.append(say(text := f"One two  {'東' * 40}\n\nthree four."))
    live = [e async for e in await sdk.responses.create(model="treecall/no-tools", input="Hi", stream=True)]
    replay = [
        e async for e in await sdk.responses.retrieve(live[0].response.id, stream=True, starting_after=5)
    ]

    assert replay == live[6:] and replay[-1].response.output_text == text
