"""The official client, treecall, real vLLM and a real API, with nothing scripted."""

import httpx
import openai
import pytest

from tests.support.rig import service
from treecall.config import ModelConfig, parse_config
from treecall.models.dialects.json_turns import Constrained
from treecall.models.dialects.native import Native
from treecall.models.model import Model

pytestmark = pytest.mark.live

# Left to itself, the 135M model chats and calls nothing.
MUST_CALL = {"tool_choice": "required", "parallel_tool_calls": False}


@pytest.mark.parametrize("dialect", ["json", "native"])
async def test_a_completion_whose_run_made_a_real_call(vllm, world, tmp_path, dialect):
    sampling = {"temperature": 0} | (MUST_CALL if dialect == "native" else {})
    model = {"url": vllm.url, "dialect": dialect, "sampling": sampling, "max_tokens": 64, "parallel_calls": 1}
    model["grounded_arguments"] = False  # Told what Kenya's record is, a model has no need to call.
    settings = {"model": model, "sources": [world.source | {"writes": "deny"}], "data_dir": tmp_path}
    async with (
        service(parse_config(settings | {"budget": {"depth": 2}})) as url,
        openai.AsyncOpenAI(base_url=f"{url}/v1", api_key="unused") as sdk,
        httpx.AsyncClient() as client,
    ):
        question = {"role": "user", "content": "Search countries for the name Kenya."}
        completion = await sdk.chat.completions.create(model="treecall", messages=[question])
        run = (await client.get(f"{url}/v1/runs/{completion.treecall['run_id']}")).json()

    calls = [call for node in run["nodes"] for call in node["calls"]]
    assert any(call["origin"] == "api" and call["request"]["url"].startswith(world.url) for call in calls), (
        run
    )
    assert completion.choices[0].message.content
    assert completion.usage.prompt_tokens_details.cached_tokens > 0


@pytest.mark.parametrize(("drops_tools", "dialect"), [(False, Native), (True, Constrained)])
async def test_auto_notices_a_template_that_drops_tools(vllm, drops_tools, dialect):
    sampling = {"temperature": 0, "chat_template_kwargs": {"drop_tools": drops_tools}}
    model = Model(ModelConfig(url=vllm.url, sampling=sampling))
    try:
        assert isinstance(await model.start(), dialect)
    finally:
        await model.aclose()
