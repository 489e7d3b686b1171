"""This script does one task in openai-agents, with its defaults. `peer.py` starts it and makes its calls."""

import asyncio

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

from benchmarks.real.peer_link import DECODING, GIVE_UP, call, client_settings, say, say_failure, take_order

INSTRUCTIONS = "Do the user's task with the tools, and then answer briefly."


class Meter(RunHooks):
    async def on_llm_end(self, context, agent, response):
        usage = response.usage
        say(tokens=[usage.input_tokens, usage.input_tokens_details.cached_tokens, usage.output_tokens])


def relayed(name, description, parameters):
    async def invoke(_, arguments):
        _, text = call(name, arguments)
        return text

    return FunctionTool(name, description, parameters, invoke, strict_json_schema=False)


@function_tool(description_override=GIVE_UP)
def give_up(reason: str) -> str:
    say(gave_up=reason)
    return reason


async def main():
    order = take_order()
    set_tracing_disabled(True)  # Or it sends traces to OpenAI.
    agent = Agent(
        name="assistant",
        instructions=INSTRUCTIONS,
        model=OpenAIChatCompletionsModel("embedded", AsyncOpenAI(**client_settings(order))),
        tools=[*(relayed(*tool) for tool in order["tools"]), give_up],
        model_settings=ModelSettings(max_tokens=order["max_tokens"], **DECODING),
    )
    try:
        say(answer=(await Runner.run(agent, order["task"], hooks=Meter())).final_output)
    except (AgentsException, APIError) as error:
        say_failure(error)


if __name__ == "__main__":
    asyncio.run(main())
