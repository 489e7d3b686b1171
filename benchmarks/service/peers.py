"""The overhead benchmark's task in another framework, with its defaults. It has its own environment.

For each line `RUNS` on standard input, it does that many at once and prints the CPU seconds that they took.
"""

import asyncio
import os
import sys
import time

import aiohttp
import uvloop


def openai_agents(url, get_item):
    from agents import Agent, OpenAIChatCompletionsModel, Runner, function_tool, set_tracing_disabled
    from openai import AsyncOpenAI

    set_tracing_disabled(True)  # Or it sends traces to OpenAI.
    model = OpenAIChatCompletionsModel("scripted", AsyncOpenAI(base_url=f"{url}/v1"))
    agent = Agent(name="shop", model=model, tools=[function_tool(get_item)])

    async def run(task):
        return (await Runner.run(agent, task)).final_output

    return run


def langchain(url, get_item):
    from langchain.agents import create_agent
    from langchain_openai import ChatOpenAI

    agent = create_agent(ChatOpenAI(model="scripted", base_url=f"{url}/v1"), [get_item])

    async def run(task):
        return (await agent.ainvoke({"messages": [("user", task)]}))["messages"][-1].content

    return run


def pydantic_ai(url, get_item):
    from pydantic_ai import Agent
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider

    agent = Agent(
        OpenAIChatModel("scripted", provider=OpenAIProvider(base_url=f"{url}/v1")), tools=[get_item]
    )

    async def run(task):
        return (await agent.run(task)).output

    return run


PEERS = {"openai-agents": openai_agents, "LangChain": langchain, "pydantic-ai": pydantic_ai}


async def main(peer, url, task, answer):
    os.environ["OPENAI_API_KEY"] = "unused"
    # The cheapest client that there is, so that the figure is the framework's.
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:

        async def get_item(id: int) -> str:
            """Get an item's price."""
            async with session.get(f"{url}/items/{id}") as reply:
                return await reply.text()

        run = PEERS[peer](url, get_item)
        while line := await asyncio.to_thread(sys.stdin.readline):
            started = time.process_time()
            answers = await asyncio.gather(*(run(task) for _ in range(int(line))))
            assert set(answers) == {answer}, answers
            print(time.process_time() - started, flush=True)


if __name__ == "__main__":
    uvloop.run(main(*sys.argv[1:]))
