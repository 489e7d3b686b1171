"""A client's own tools, and the rest of OpenAI's chat options, through the official SDK and LangChain."""

import asyncio

import openai
import pytest
from langchain_openai import ChatOpenAI
from pydantic import BaseModel

from tests.support.rig import forever, until
from tests.support.scripted import call, calls, say

ASK = [{"role": "user", "content": "Do the task."}]
TEXT = {"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]}
NOTIFY = [{"type": "function", "function": {"name": "notify", "parameters": TEXT}}]
LONG = "This answer is long enough to be no preamble. " * 6


class Price(BaseModel):
    cents: int


def with_results(message, *results):
    replies = zip(message.tool_calls, results, strict=True)
    return [*ASK, message, *({"role": "tool", "tool_call_id": c.id, "content": text} for c, text in replies)]


async def test_the_same_run_goes_on_with_the_clients_results(rig):
    notices = calls(("notify", {"text": "a"}), ("notify", {"text": "b"}))
    rig.model.script += [call("create_order", item=3), notices, say("Done.")]
    async with (
        rig.service(writes="allow") as url,
        openai.AsyncOpenAI(base_url=f"{url}/v1", api_key="-") as sdk,
    ):
        first = await sdk.chat.completions.create(model="treecall", messages=ASK, tools=NOTIFY)
        messages = with_results(first.choices[0].message, "sent a", "sent b")
        second = await sdk.chat.completions.create(model="treecall", messages=messages, tools=NOTIFY)
        retried = await sdk.chat.completions.create(model="treecall", messages=messages, tools=NOTIFY)

    asked = [made.function.arguments for made in first.choices[0].message.tool_calls]
    assert (first.choices[0].finish_reason, asked) == ("tool_calls", ['{"text": "a"}', '{"text": "b"}'])
    assert second.choices[0].message.content == retried.choices[0].message.content == "Done."
    assert (first.usage.total_tokens, second.usage.total_tokens, len(rig.shop.writes)) == (220, 110, 1)
    assert "sent a\nsent b" in rig.model.prompt(2)


async def test_an_invalid_call_never_reaches_the_client(rig, sdk):
    rig.model.script += [call("notify"), call("notify", text="hi")]
    async with sdk.chat.completions.stream(model="treecall", messages=ASK, tools=NOTIFY) as stream:
        final = await stream.get_final_completion()

    [made] = final.choices[0].message.tool_calls
    assert (made.function.name, made.function.arguments) == ("notify", '{"text": "hi"}')


async def test_missing_or_changed_results_are_refused(rig, sdk):
    rig.model.script += [calls(("notify", {"text": "a"}), ("notify", {"text": "b"})), say("Done.")]
    first = await sdk.chat.completions.create(model="treecall", messages=ASK, tools=NOTIFY)
    messages = with_results(first.choices[0].message, "x", "y")

    with pytest.raises(openai.BadRequestError, match="one result for each"):
        await sdk.chat.completions.create(model="treecall", messages=messages[:-1])
    await sdk.chat.completions.create(model="treecall", messages=messages)
    with pytest.raises(openai.ConflictError):
        await sdk.chat.completions.create(model="treecall", messages=with_results(messages[1], "x", "z"))


async def test_another_models_tool_calls_are_history(rig, sdk):
    made = {"id": "abc", "type": "function", "function": {"name": "notify", "arguments": "{}"}}
    history = [
        {"role": "assistant", "tool_calls": [made]},
        {"role": "tool", "tool_call_id": "abc", "content": "ok"},
    ]
    await sdk.chat.completions.create(model="treecall", messages=[*ASK, *history])

    assert "Do the task.\n\nThe result of notify({}):\nok" in rig.model.prompt(0)


async def test_a_forced_call_offers_only_the_clients_tools(rig, sdk):
    rig.model.script += [call("notify", text="hi")]
    choice = {"type": "function", "function": {"name": "notify"}}
    await sdk.chat.completions.create(model="treecall", messages=ASK, tools=NOTIFY, tool_choice=choice)

    offered = [tool["function"]["name"] for tool in rig.model.requests[0]["tools"]]
    assert (rig.model.requests[0]["tool_choice"], "get_item" in offered) == ("required", False)


@pytest.mark.parametrize(
    "function",
    [{"name": "give_up"}, {"name": "a b"}, {"name": "f", "parameters": {"$ref": "file:///x.json"}}],
)
async def test_a_tool_that_cannot_be_used_is_a_400(sdk, function):
    with pytest.raises(openai.BadRequestError):
        await sdk.chat.completions.create(
            model="treecall", messages=ASK, tools=[{"type": "function", "function": function}]
        )


async def test_a_response_format_is_parsed_or_else_refused(rig, sdk):
    rig.model.script += [say("30 cents."), say('{"cents": 30}'), call("give_up", reason="No idea.")]
    found, lost = [
        (await sdk.chat.completions.parse(model="treecall", messages=ASK, response_format=Price))
        .choices[0]
        .message
        for _ in range(2)
    ]

    assert (found.parsed, lost.parsed, "No idea." in lost.refusal) == (Price(cents=30), None, True)


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    ("options", "finish"), [({"stop": ["e thr", "four"]}, "stop"), ({"max_completion_tokens": 3}, "length")]
)
async def test_the_answer_ends_where_the_client_wants(rig, sdk, stream, options, finish):
    rig.model.script.append(say(whole := "one little three four five six seven eight"))
    reply = await sdk.chat.completions.create(
        model="treecall/no-tools", messages=ASK, stream=stream, **options
    )
    choices = [chunk.choices[0] async for chunk in reply] if stream else reply.choices
    text = "".join((choice.delta if stream else choice.message).content or "" for choice in choices)

    assert (choices[-1].finish_reason, whole.startswith(text)) == (finish, True)
    assert text == "one littl" if finish == "stop" else 0 < len(text) < 20


@pytest.mark.parametrize(
    ("model", "answer"), [("treecall/no-tools", "Hello there."), ("treecall/react", LONG)]
)
async def test_the_answer_arrives_while_it_is_being_written(rig, sdk, model, answer):
    rig.model.script.append(say(answer))
    rig.model.may_finish.clear()
    text = ""
    async for chunk in await sdk.chat.completions.create(model=model, messages=ASK, stream=True):
        if text := text + (chunk.choices[0].delta.content or ""):
            rig.model.may_finish.set()

    assert text == answer.strip()


async def test_a_preamble_to_a_call_is_not_streamed_as_the_answer(rig, sdk):
    rig.model.script += [calls(("get_item", {"id": 3}), thought="Let me look."), say("30.")]
    stream = await sdk.chat.completions.create(model="treecall/react", messages=ASK, stream=True)

    assert "".join([chunk.choices[0].delta.content or "" async for chunk in stream]) == "30."


async def test_langchain(rig, sdk):
    def notify(text: str) -> str:
        """Tell the team."""
        return text

    chat = ChatOpenAI(model="treecall", base_url=str(sdk.base_url), api_key="-")
    rig.model.script += [call("notify", text="hi"), say("Told."), say('{"cents": 30}')]
    asked = await chat.bind_tools([notify]).ainvoke(ASK)
    result = {"role": "tool", "tool_call_id": asked.tool_calls[0]["id"], "content": "sent"}
    chunks = [chunk async for chunk in chat.bind_tools([notify]).astream([*ASK, asked, result])]

    assert (asked.tool_calls[0]["args"], "".join(chunk.text for chunk in chunks)) == ({"text": "hi"}, "Told.")
    assert await chat.with_structured_output(Price).ainvoke(ASK) == Price(cents=30)


async def test_a_clients_loop_may_be_longer_than_one_runs_budget(rig):
    rig.model.script += [call("create_order", item=3), *(call("notify", text=str(n)) for n in range(12))]
    rig.model.script.append(say("Done."))
    messages = [*ASK]
    async with (
        rig.service(writes="allow") as url,
        openai.AsyncOpenAI(base_url=f"{url}/v1", api_key="-") as sdk,
    ):
        while True:
            reply = await sdk.chat.completions.create(model="treecall", messages=messages, tools=NOTIFY)
            if not (message := reply.choices[0].message).tool_calls:
                break
            messages += with_results(message, "sent")[1:]

    assert (message.content, len(messages)) == ("Done.", 25)
    assert "not to be repeated:\n- create_order(item=3)" in rig.model.prompt(-1)


async def test_new_instructions_with_the_results_are_heeded(rig, sdk):
    rig.model.script += [call("notify", text="a"), say("Done.")]
    first = await sdk.chat.completions.create(model="treecall", messages=ASK, tools=NOTIFY)
    messages = [{"role": "system", "content": "Be curt."}, *with_results(first.choices[0].message, "sent")]
    for _ in range(2):
        await sdk.chat.completions.create(model="treecall", messages=messages, tools=NOTIFY)

    assert (len(rig.model.requests), "Be curt." in rig.model.prompt(1)) == (2, True)


async def test_a_cancelled_run_is_an_error_and_not_an_answer(rig, sdk):
    rig.model.script.append(forever)
    ask = {"model": "treecall", "messages": ASK, "extra_headers": {"Idempotency-Key": "k"}}
    leaving = asyncio.create_task(sdk.chat.completions.create(**ask))
    await until(lambda: rig.model.requests)
    leaving.cancel()

    with pytest.raises(openai.ConflictError, match="was cancelled"):
        await sdk.chat.completions.create(**ask)


async def test_allowed_tools_narrow_the_clients_own_and_none_offers_nothing(rig, sdk):
    tools = [*NOTIFY, {"type": "function", "function": {"name": "other"}}]
    allowed = {"type": "allowed_tools", "allowed_tools": {"mode": "auto", "tools": tools[1:]}}
    for choice in (allowed, "none"):
        await sdk.chat.completions.create(model="treecall", messages=ASK, tools=tools, tool_choice=choice)
    names = {tool["function"]["name"] for tool in rig.model.requests[0]["tools"]}
    assert names & {"notify", "other", "get_item"} == {"other", "get_item"}
    assert "tools" not in rig.model.requests[1]


async def test_a_run_that_takes_over_does_not_send_a_write_again(rig):
    order = call("create_order", item=3)
    rig.model.script += [order, call("notify", text="a"), order, say("Done.")]
    async with (
        rig.service(writes="allow") as url,
        openai.AsyncOpenAI(base_url=f"{url}/v1", api_key="-") as sdk,
    ):
        first = await sdk.chat.completions.create(model="treecall", messages=ASK, tools=NOTIFY)
        messages = [{"role": "system", "content": "Be curt."}, *with_results(first.choices[0].message, "ok")]
        second = await sdk.chat.completions.create(model="treecall", messages=messages, tools=NOTIFY)

    assert (second.treecall["status"], len(rig.shop.writes)) == ("waiting_approval", 1)
