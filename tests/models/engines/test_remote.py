import asyncio
import json
import time
from contextlib import AsyncExitStack
from dataclasses import replace
from email.utils import formatdate
from types import SimpleNamespace

import pytest
from aiohttp import web
from tokenizers import Tokenizer, models, pre_tokenizers

from tests.support.servers import free_port, serving
from treecall.config import ModelConfig
from treecall.errors import ContextOverflow, ModelError
from treecall.models.engines.engine import Message, Prompt, Tokens, ToolCall
from treecall.models.engines.remote import connection
from treecall.models.engines.remote.engine import RemoteEngine, RequestRefused
from treecall.models.tokens import estimate_tokens

MESSAGES = (Message("user", "Hi"),)
HI = Prompt(MESSAGES)
SHAPED = Prompt(MESSAGES, schema={"type": "object"})
TOOL = {"type": "function", "function": {"name": "ping", "parameters": {"type": "object"}}}
NO_ROOM = {
    "message": "This model's maximum context length is 4096 tokens. However, you requested 2048 output "
    "tokens and your prompt contains at least 2049 input tokens, for a total of at least 4097 tokens.",
    "param": "input_tokens",
}


def says(content="Hello", *, finish="stop", usage=None, **message):
    choice = {"message": {"content": content, **message}, "finish_reason": finish}
    return web.json_response({"choices": [choice], "usage": usage})


def fails(status, error="no", **headers):
    return web.json_response({"error": error}, status=status, headers=headers)


async def hangs_up(request):
    request.transport.close()
    return web.Response()


@pytest.fixture(autouse=True)
def no_backoff(monkeypatch):
    monkeypatch.setattr(connection, "_backoff", lambda state: 0)


@pytest.fixture
async def connect():
    """An engine, and a server that gives these replies in turn and then says hello."""
    async with AsyncExitStack() as stack:

        async def connect(*replies, listed=({"id": "first"}, {"id": "second"}), api="/v1", path="", **config):
            server = SimpleNamespace(requests=[], headers=None, tokenize=None)
            script = iter(replies)

            async def handle(request):
                server.headers = request.headers
                if request.path == f"{api}/models" and listed:
                    return web.json_response({"data": listed})
                if request.path == "/tokenize" and server.tokenize:
                    return web.json_response({"tokens": server.tokenize((await request.json())["prompt"])})
                if request.path != f"{api}/chat/completions":
                    raise web.HTTPNotFound
                server.requests.append(await request.json())
                reply = next(script, says())
                return await reply(request) if callable(reply) else reply

            url = await stack.enter_async_context(serving(handle))
            engine = RemoteEngine(ModelConfig(url=url + path, **config))
            stack.push_async_callback(engine.aclose)
            return engine, server

        yield connect


@pytest.mark.parametrize(
    ("api", "path"),
    [("/v1", ""), ("/v1", "/v1/"), ("/v1", "/v1/chat/completions"), ("/llm", "/llm"), ("/llm/v1", "/llm")],
)
async def test_the_api_is_found_and_its_first_model_used(connect, api, path):
    engine, server = await connect(api=api, path=path)
    assert (await engine.complete(HI)).text == "Hello"
    assert server.requests[0]["model"] == engine.name == "first"


async def test_an_unlisted_name_is_told_the_listed_ones(connect):
    engine, _ = await connect(name="third")
    with pytest.raises(ModelError, match=r"no model `third`.*first, second$"):
        await engine.start()


async def test_a_server_without_a_list_needs_a_name(connect):
    named, _ = await connect(listed=None, name="mine")
    nameless, _ = await connect(listed=None)
    assert (await named.complete(HI)).text == "Hello"
    with pytest.raises(ModelError, match=r"set model\.name"):
        await nameless.start()


async def test_an_unreachable_server_is_one_line_and_tokens_are_estimated():
    engine = RemoteEngine(ModelConfig(url=f"http://127.0.0.1:{free_port()}"))
    with pytest.raises(ModelError, match=r"^cannot reach .*connection refused.*model\.url$"):
        await engine.start()
    assert await engine.token_counter() is estimate_tokens
    await engine.aclose()


async def test_the_prompts_sampling_goes_over_the_configured(connect):
    engine, server = await connect(sampling={"temperature": 1, "top_k": 5, "stream": True})
    await engine.complete(Prompt(MESSAGES, max_tokens=7, sampling={"temperature": 0}))
    expected = {"temperature": 0, "top_k": 5, "max_tokens": 7, "stream": False}
    assert server.requests[0].items() >= expected.items()


@pytest.mark.parametrize(
    ("tools", "may_call", "choice"), [((TOOL,), True, "required"), ((TOOL,), False, "none"), ((), True, None)]
)
async def test_tool_choice(connect, tools, may_call, choice):
    engine, server = await connect(sampling={"tool_choice": "required"})
    await engine.complete(Prompt(MESSAGES, tools=tools, may_call=may_call))
    assert server.requests[0].get("tool_choice") == choice


async def test_calls_and_results_are_sent_back(connect):
    engine, server = await connect()
    turn = Message("assistant", "", (ToolCall("a", "ping", "{}"),))
    await engine.complete(Prompt((turn, Message("tool", "pong \ud83d", tool_call_id="a"))))
    call, result = server.requests[0]["messages"]
    assert call["tool_calls"][0]["function"] == {"name": "ping", "arguments": "{}"}
    assert result == {"role": "tool", "content": "pong ?", "tool_call_id": "a"}


async def test_passing_failures_are_retried(connect):
    garbage = [web.Response(text="<html>"), web.json_response({"choices": []})]
    engine, _ = await connect(fails(408), fails(429), fails(503), hangs_up, *garbage, retries=6)
    assert (await engine.complete(HI)).text == "Hello"


async def test_retries_run_out(connect):
    engine, server = await connect(fails(500), fails(502, "bad\ngateway"), retries=1)
    with pytest.raises(ModelError, match="502: bad gateway") as caught:
        await engine.complete(HI)
    assert not isinstance(caught.value, RequestRefused)
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    "when", ["50", formatdate(time.time() + 86_400, usegmt=True)], ids=["seconds", "date"]
)
async def test_a_retry_after_beyond_the_timeout_is_not_waited_for(connect, when):
    engine, _ = await connect(fails(429, **{"Retry-After": when}), timeout=30)
    with pytest.raises(ModelError, match="429"):
        await engine.complete(HI)


@pytest.mark.parametrize("when", ["86400", "soon", "-1"])
async def test_retry_after_is_capped_and_may_be_nonsense(connect, monkeypatch, when):
    monkeypatch.setattr(connection, "MAX_RETRY_AFTER", 0.01)
    engine, _ = await connect(fails(429, **{"Retry-After": when}))
    assert (await engine.complete(HI)).text == "Hello"


async def test_a_timeout_hangs_up_on_the_server(connect):
    dropped = asyncio.Event()

    async def stalls(request):
        try:
            await web.StreamResponse().prepare(request)
            await asyncio.Future()
        finally:
            dropped.set()

    engine, _ = await connect(stalls, timeout=1)
    with pytest.raises(ModelError, match=r"raise model\.timeout"):
        await engine.complete(HI)
    await dropped.wait()


async def test_calls_do_not_queue_for_connections(connect):
    everyone = asyncio.Barrier(150)

    async def waits(request):
        await everyone.wait()
        return says()

    engine, _ = await connect(*[waits] * everyone.parties)
    await engine.start()
    replies = await asyncio.gather(*(engine.complete(HI) for _ in range(everyone.parties)))
    assert {reply.text for reply in replies} == {"Hello"}


async def test_the_key_is_sent_but_never_quoted(connect):
    engine, server = await connect(fails(401, "wrong key sk-secret"), api_key="sk-secret")
    with pytest.raises(RequestRefused, match=r"wrong key \*\*\*; check model\.api_key") as caught:
        await engine.complete(HI)
    assert (caught.value.status, server.headers["Authorization"]) == (401, "Bearer sk-secret")


async def test_a_server_that_refuses_schemas_is_not_asked_again(connect):
    engine, server = await connect(fails(400), says(), fails(400))
    await engine.complete(SHAPED)
    await engine.complete(SHAPED)
    assert ["response_format" in request for request in server.requests] == [True, False, True, False]


async def test_a_refused_first_schema_does_not_turn_schemas_off(connect):
    engine, server = await connect(fails(400))
    await engine.complete(SHAPED)
    await engine.complete(SHAPED)
    assert "response_format" in server.requests[-1]


async def test_one_refused_schema_does_not_turn_working_schemas_off(connect):
    engine, server = await connect(says(), fails(400))
    for _ in range(3):
        await engine.complete(SHAPED)
    assert ["response_format" in request for request in server.requests] == [True, True, False, True]


async def test_a_refusal_for_another_cause_does_not_turn_schemas_off(connect):
    engine, server = await connect(fails(400), fails(400))
    with pytest.raises(RequestRefused):
        await engine.complete(SHAPED)
    await engine.complete(SHAPED)
    assert server.requests[-1]["response_format"]["json_schema"]["schema"] == SHAPED.schema


async def test_the_newer_name_for_max_tokens_is_used_when_asked_for(connect):
    engine, server = await connect(fails(400, "Unsupported parameter. Use 'max_completion_tokens' instead."))
    await engine.complete(Prompt(MESSAGES, max_tokens=9))
    assert server.requests[-1]["max_completion_tokens"] == 9


@pytest.mark.parametrize(
    ("content", "text"),
    [(None, ""), ([{"type": "text", "text": "a"}, {"type": "image_url"}, {"text": "b"}], "ab")],
)
@pytest.mark.parametrize("key", ["reasoning", "reasoning_content"])
async def test_content_and_reasoning_in_their_forms(connect, content, text, key):
    engine, _ = await connect(says(content, **{key: "hm"}))
    completion = await engine.complete(HI)
    assert (completion.text, completion.reasoning) == (text, "hm")


async def test_calls_in_their_forms(connect):
    given = [{"arguments": {"a": 1}}, {"arguments": "{oops"}, {"arguments": None}, {"arguments": " "}, {}]
    engine, _ = await connect(says(None, tool_calls=[{"function": {"name": "ping", **g}} for g in given]))
    calls = (await engine.complete(HI)).tool_calls
    assert [call.arguments for call in calls] == ['{"a":1}', "{oops", "{}", "{}", "{}"]
    assert len({call.id for call in calls}) == len(given)


async def test_usage_is_read_or_else_estimated(connect):
    usage = {"prompt_tokens": 9, "completion_tokens": 2, "prompt_tokens_details": {"cached_tokens": 4}}
    engine, _ = await connect(says(usage=usage))
    assert (await engine.complete(HI)).tokens == Tokens(prompt=9, cached=4, completion=2)
    assert (await engine.complete(HI)).tokens.completion == estimate_tokens("Hello")


OVERFLOWS = {
    "vllm": (400, NO_ROOM),
    "vllm text": (400, {"message": "Your prompt contains 90000 characters", "param": "input_text"}),
    "openai": (400, {"message": "Please reduce the length.", "code": "context_length_exceeded"}),
    "llama.cpp": (500, {"message": "the request exceeds the available context size, try increasing it"}),
    "sglang": (400, "The input (9000 tokens) is longer than the model's context length (4096 tokens)."),
    "tgi": (422, "Input validation error: `inputs` tokens + `max_new_tokens` must be <= 4096."),
}


@pytest.mark.parametrize("server", OVERFLOWS)
async def test_an_overflow_is_recognised(connect, server):
    engine, _ = await connect(fails(*OVERFLOWS[server]), fails(*OVERFLOWS[server]))
    with pytest.raises(ContextOverflow):
        await engine.complete(SHAPED)


async def test_when_only_max_tokens_does_not_fit_the_rest_of_the_context_is_used(connect):
    engine, server = await connect(fails(400, NO_ROOM))
    assert (await engine.complete(HI)).text == "Hello"
    assert [request.get("max_tokens") for request in server.requests] == [2048, None]


async def test_too_little_room_for_a_reply_is_an_overflow(connect):
    engine, _ = await connect(fails(400, NO_ROOM), says("Hel", finish="length"))
    with pytest.raises(ContextOverflow):
        await engine.complete(HI)


@pytest.fixture
def word_tokenizer(tmp_path):
    tokenizer = Tokenizer(models.WordLevel({"?": 0}, unk_token="?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.enable_truncation(2)
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    return str(tmp_path)


async def test_tokens_are_counted_by_the_configured_or_the_served_tokenizer(connect, word_tokenizer):
    for options in ({"tokenizer": word_tokenizer}, {"listed": [{"id": "an alias", "root": word_tokenizer}]}):
        engine, server = await connect(**options)
        server.tokenize = list
        assert (await engine.token_counter())("three whole words") == 3


async def test_tokens_are_counted_by_the_server_while_it_can(connect):
    engine, server = await connect()
    server.tokenize = list
    count = await engine.token_counter()
    assert await asyncio.to_thread(count, "three whole words") == 17
    server.tokenize = None
    assert await asyncio.to_thread(count, "three whole words") == estimate_tokens("three whole words")


async def test_tokens_are_estimated_as_a_last_resort(connect):
    engine, _ = await connect()
    assert await engine.token_counter() is estimate_tokens


def streams(*chunks):
    text = "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks)
    return web.Response(text=f"{text}data: [DONE]\n\n", content_type="text/event-stream")


@pytest.mark.parametrize(
    "error",
    [{"message": "Only the default is supported.", "param": "temperature"}, "`temperature` is deprecated"],
)
async def test_a_refused_option_of_ours_is_done_without_from_then_on(connect, caplog, error):
    engine, server = await connect(fails(400, error))
    for _ in range(2):
        await engine.complete(Prompt(MESSAGES, sampling={"temperature": 0}, wants_odds=True))
    assert [("temperature" in one, "logprobs" in one) for one in server.requests] == [
        (True, True),
        (False, True),
        (False, True),
    ]
    assert "Doing without `temperature: 0`" in caplog.text


async def test_a_refusal_that_names_no_option_is_tried_without_ours(connect):
    engine, server = await connect(fails(400), fails(400))
    await engine.complete(Prompt(MESSAGES, sampling={"temperature": 0}, wants_odds=True))
    assert not server.requests[-1].keys() & {"temperature", "logprobs"}


async def test_a_refused_option_of_the_operators_is_an_error(connect):
    engine, _ = await connect(fails(400, "top_k is not supported"), sampling={"top_k": 5})
    with pytest.raises(RequestRefused, match="top_k is not supported"):
        await engine.complete(HI)


@pytest.mark.parametrize(
    "wrapped", [lambda error: {"error": error}, lambda error: error | {"object": "error"}]
)
async def test_a_refusal_inside_a_stream_is_a_refusal(connect, wrapped):
    error = {"message": "Unsupported JSON schema", "type": "BadRequestError", "param": None, "code": 400}
    engine, server = await connect(streams(wrapped(error)), retries=0)
    assert (await engine.complete(replace(SHAPED, on_text=lambda _: None))).text == "Hello"
    assert "response_format" not in server.requests[1]


async def test_an_output_that_was_stopped_for_repeating_itself_is_not_whole(connect):
    chunk = {"choices": [{"delta": {"content": "la la la"}, "finish_reason": "repetition"}]}
    engine, _ = await connect(says("la la la", finish="repetition"), streams(chunk))
    assert (await engine.complete(HI)).cut_off
    assert (await engine.complete(replace(HI, on_text=lambda _: None))).cut_off


GRAMMAR = 'root ::= "yes" | "no"'
BOUND = Prompt(MESSAGES, grammar=GRAMMAR, max_tokens=5)
NO_THINKING = {"chat_template_kwargs": {"enable_thinking": False, "thinking": False}}


def owned_by(owner):
    return [{"id": "first", "owned_by": owner}]


@pytest.mark.parametrize(
    ("owner", "options"),
    [
        ("vllm", {"structured_outputs": {"grammar": GRAMMAR}, **NO_THINKING}),
        ("llamacpp", {"grammar": GRAMMAR, **NO_THINKING}),
        ("sglang", {"ebnf": GRAMMAR, **NO_THINKING}),
        ("library", {}),
    ],
)
async def test_a_grammar_goes_only_to_a_server_that_takes_one(connect, owner, options):
    engine, server = await connect(listed=owned_by(owner))
    await engine.complete(replace(BOUND, grammar=""))
    await engine.complete(BOUND)
    assert server.requests[1] == server.requests[0] | options


@pytest.mark.parametrize(("owner", "is_bound"), [("vllm", True), ("sglang", True), ("llamacpp", False)])
async def test_a_model_that_is_to_think_has_room_for_it_before_a_grammar(connect, owner, is_bound):
    engine, server = await connect(listed=owned_by(owner), thinking=True, thinking_tokens=100)
    await engine.complete(BOUND)
    (request,) = server.requests
    assert (request["max_tokens"], request["chat_template_kwargs"]["enable_thinking"]) == (105, True)
    assert ("root ::=" in str(request)) == is_bound


@pytest.mark.parametrize("owner", ["vllm", "library"])
async def test_a_model_that_thinks_unasked_gets_room_before_a_grammar(connect, owner):
    thought = says("", finish="length", reasoning="Hm")
    engine, server = await connect(thought, listed=owned_by(owner), thinking_tokens=100)
    assert (await engine.complete(BOUND)).text == "Hello"
    assert [one["max_tokens"] for one in server.requests] == [5, 105]


async def test_a_refused_grammar_is_done_without_but_the_next_is_sent(connect, caplog):
    engine, server = await connect(fails(400, "Failed to parse grammar"), listed=owned_by("llamacpp"))
    for _ in range(2):
        await engine.complete(replace(BOUND, wants_odds=True))
    assert ["grammar" in one for one in server.requests] == [True, False, True]
    assert all(one["logprobs"] for one in server.requests) and "Failed to parse grammar" in caplog.text


@pytest.mark.parametrize("end", ["", "<|im_end|>"])
async def test_odds_come_whole_or_streamed_and_without_the_end_of_the_turn(connect, end):
    written = [{"token": token, "logprob": -0.5} for token in ("y", "es", end)]
    whole = {"choices": [{"message": {"content": "yes"}, "logprobs": {"content": written}}]}
    chunks = [
        {"choices": [{"delta": {"content": text}, "logprobs": {"content": [one]}}]}
        for text, one in zip(("y", "es", ""), written, strict=True)
    ]
    engine, _ = await connect(web.json_response(whole), streams(*chunks))
    prompt = Prompt(MESSAGES, wants_odds=True)
    replies = [await engine.complete(one) for one in (prompt, replace(prompt, on_text=len), prompt)]
    assert [one.odds for one in replies] == [(("y", -0.5), ("es", -0.5))] * 2 + [()]
