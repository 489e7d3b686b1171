"""One task in openai-agents, with its defaults. It has its own environment, and `peer.py` makes its calls.

Each side writes lines of JSON. The first that comes in has the task, and the last that goes out the outcome.
"""

import asyncio
import json

from agents import (
    Agent,
    AgentsException,
    FunctionTool,
    ModelSettings,
    OpenAIChatCompletionsModel,
    RunHooks,
    Runner,
    function_tool,
    set_tracing_disabled,
)
from openai import APIError, AsyncOpenAI

INSTRUCTIONS = "Do the user's task with the tools, and then answer briefly."


def say(**fields):
    print(json.dumps(fields), flush=True)


def heard():
    """It blocks, so that each reply goes to the call that asked for it."""
    return json.loads(input())


class Meter(RunHooks):
    async def on_llm_end(self, context, agent, response):
        usage = response.usage
        say(tokens=[usage.input_tokens, usage.input_tokens_details.cached_tokens, usage.output_tokens])


def relayed(name, description, parameters):
    async def invoke(_, arguments):
        say(call=name, arguments=arguments)
        return heard()

    return FunctionTool(name, description, parameters, invoke, strict_json_schema=False)


@function_tool
def give_up(reason: str) -> str:
    """Say that the task cannot be done."""
    say(gave_up=reason)
    return reason


async def main():
    order = heard()
    set_tracing_disabled(True)  # Or it sends traces to OpenAI.
    client = AsyncOpenAI(base_url=order["url"], api_key=order["key"], timeout=None, max_retries=0)
    agent = Agent(
        name="assistant",
        instructions=INSTRUCTIONS,
        model=OpenAIChatCompletionsModel("embedded", client),
        tools=[*(relayed(*tool) for tool in order["tools"]), give_up],
        # As treecall asks this model: greedily, without thinking, and with the same room to write.
        model_settings=ModelSettings(
            temperature=0,
            max_tokens=order["max_tokens"],
            extra_body={"chat_template_kwargs": {"enable_thinking": False}},
        ),
    )
    try:
        say(answer=(await Runner.run(agent, order["task"], hooks=Meter())).final_output)
    except (AgentsException, APIError) as error:
        say(error=f"{type(error).__name__}: {error}")


if __name__ == "__main__":
    asyncio.run(main())
