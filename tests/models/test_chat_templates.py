"""Real runs, through the chat templates of open models as TRL ships them."""

from itertools import pairwise

import pytest
from jinja2 import TemplateError

from tests.support.scripted import call, calls, say
from tests.support.templated import Templated, template
from treecall.cli.model_checkup import exchange
from treecall.config import ModelConfig
from treecall.models.engines.engine import Message
from treecall.models.model import Model

KEEP_REASONING = [
    *("deepseekv4_1_flash", "gemma4", "gemma4_v10", "glm4moe", "glm4_7", "glm5", "glm5_3", "inkling"),
    *("laguna", "mistral_large_4", "mistral_medium_3_5", "muse_glimmer", "nemotron_3_nano"),
    *("qwen3", "qwen3_5_think", "qwen3_6", "qwen3_8"),
]
NATIVE = [
    *KEEP_REASONING,
    "gptoss",
    "lfm2_2_5",
    "llama3_1",
    "llama3_2",
    "olmo3_instruct",
    "qwen2_5",
    "qwen3_coder",
]
# LFM2's shows tools and drops past calls, as SmolLM3's does, which TRL does not ship.
JSON = [
    "lfm2",
    "cohere2",
    "deepseekv3_v6",
    "gemma",
    "gemma3",
    "llama3",
    "mistral",
    "mistral_v3",
    "phi4",
    "smollm2",
]
THOUGHT = {"reasoning": "Both at once.", "reasoning_content": "Both at once."}
CHAT = [Message("assistant", "Welcome!"), Message("user", "I am Ada."), Message("user", "Order the cheaper.")]


def native_script():
    both = calls(("get_item", {"id": 7001}), ("get_item", {"id": 7002})) | THOUGHT
    return [both, call("get_item", id=3), call("create_order", item=4), say("Ordered."), say("Indeed.")]


def json_script():
    turns = (
        '{"calls": [{"name": "get_item", "arguments": {"id": 7001}}, '
        '{"name": "get_item", "arguments": {"id": 7002}}]}',
        '{"calls": [{"name": "get_item", "arguments": {"id": 3}}]}',
        '{"calls": [{"name": "create_order", "arguments": {"item": 4}}]}',
        '{"answer": "Ordered."}',
        '{"answer": "Indeed."}',
    )
    return map(say, turns)


async def converse(rig, server, dialect="auto"):
    """Two calls in one turn that both fail, a read, a write, and a follow-up."""
    rig.model.otherwise = server
    async with rig.runtime(dialect=dialect, writes="allow") as runtime:
        first = await runtime.wait(await runtime.start(CHAT))
        assert first.answer == "Ordered.", first.error
        second = await runtime.wait(await runtime.follow_up(first.id, "Really?"))
        assert (second.answer, len(rig.shop.writes)) == ("Indeed.", 1), second.error
        results = [made for node in first.nodes for made in node.calls]
        assert [made.ok for made in results] == [False, False, True, True]
        # Some templates quote a result as JSON.
        last = server.shown[3].replace("\\", "")
        assert all(made.observation.replace("\\", "").split("\n")[0] in last for made in results)
        assert all(words in last for words in ("I am Ada.", "Order the cheaper.", "7001", "7002"))
        assert all(words in server.shown[4] for words in ("Order the cheaper.", "Ordered.", "Really?"))
        return runtime.model.dialect_name


def no_user_after_tool(messages):
    """What Mistral's own tokenizer does in place of a template."""
    if any((one["role"], other["role"]) == ("tool", "user") for one, other in pairwise(messages)):
        raise TemplateError("Unexpected role 'user' after role 'tool'")


@pytest.mark.parametrize("name", NATIVE)
async def test_a_template_with_tool_calling_shows_the_whole_history(rig, name):
    server = Templated(template(name), *native_script())
    assert await converse(rig, server) == "native"
    assert server.refusals <= 2


@pytest.mark.parametrize("name", JSON)
async def test_any_other_template_gets_json_and_shows_it_whole(rig, name):
    assert await converse(rig, Templated(template(name), *json_script())) == "json"


@pytest.mark.parametrize("name", KEEP_REASONING)
async def test_reasoning_reaches_a_template_that_shows_it(rig, name):
    rig.model.otherwise = server = Templated(template(name), call("get_item", id=3) | THOUGHT)
    await rig.run()
    assert "Both at once." in server.shown[1]


@pytest.mark.parametrize("status", [400, 500])
@pytest.mark.parametrize(("name", "rule"), [("llama3_1", None), ("qwen3", no_user_after_tool)])
async def test_a_refused_history_is_reshaped_without_a_probe(rig, name, rule, status):
    server = Templated(template(name), *native_script(), rule=rule, status=status)
    await converse(rig, server, "native")
    assert server.probes == 0 < server.refusals <= 2


@pytest.mark.parametrize(
    ("name", "rule"), [*((name, None) for name in NATIVE), ("qwen3", no_user_after_tool)]
)
async def test_a_hint_after_a_result_is_shown(rig, name, rule):
    server = Templated(template(name), call("get_item", id=3), say(""), rule=rule)
    rig.model.otherwise = server
    run = await rig.run(budget={"depth": 2})
    hint = rig.model.requests[-1]["messages"][-1]

    assert (run.answer, hint["role"]) == ("Done.", "user")
    assert hint["content"].splitlines()[-1] in server.shown[-1]


async def test_a_server_that_wants_signed_calls_stays_native(rig):
    def signed(messages):
        if any("tool_calls" in one for one in messages):
            raise TemplateError("Function call is missing a thought_signature")

    rig.model.otherwise = Templated(template("qwen3"), rule=signed)
    await rig.run(dialect="auto")
    assert "tools" in rig.model.requests[-1]


async def test_the_doctor_finds_a_template_that_drops_calls(rig):
    rig.model.otherwise = Templated(template("lfm2"), call("get_weather", city="Oslo"), say("17."))
    model = Model(ModelConfig(url=rig.model_url, dialect="native"))
    [(level, _, text)] = [finding async for finding in exchange(model)]
    await model.aclose()

    assert level == "warn" and "not the calls that were made" in text and "model.dialect: json" in text
