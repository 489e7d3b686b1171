"""The public sets: each a catalog, and queries with the tools that they need."""

import hashlib
import json
import re
from dataclasses import dataclass

from benchmarks.retrieval.crowd import SOURCE, crowd
from benchmarks.retrieval.files import imported, lines
from treecall.tools import Tool
from treecall.tools.sources.toolbench import toolbench_name

SEED = 0
SAMPLE = 300
"""Queries taken from each of the two large sets."""


@dataclass(frozen=True)
class Query:
    text: str
    needs: frozenset[str]
    is_english = True

    @property
    def part(self):
        return "dev" if digest(self.text)[0] % 2 else "held-out"


def digest(text):
    return hashlib.sha256(f"{SEED} {text}".encode()).digest()


def sample(queries, size=SAMPLE):
    return sorted(queries, key=lambda query: digest(query.text)[1:])[:size]


def toolbench(data):
    folder = data / "toolbench/queries"
    tools = imported(name=SOURCE, toolbench=str(folder))
    queries = [
        Query(row["query"], frozenset(toolbench_name(*api, among=tools) for api in row["relevant APIs"]))
        for file in sorted(folder.glob("*.json"))
        for row in json.loads(file.read_text())
    ]
    return list(tools.values()), queries


def toolbench_in_a_crowd(data):
    tools, queries = toolbench(data)
    return tools + crowd(data), queries


def restbench(data, name):
    """Leaves out the task that names an operation which the document lacks."""
    tools = imported(name=name, openapi=str(data / f"restbench/specs/{name}_oas.json"))
    names = {f"{tool.method} {tool.path}": tool.name for tool in tools.values()}
    queries = [
        Query(row["query"], frozenset(names[call.strip()] for call in row["solution"]))
        for row in json.loads((data / f"restbench/datasets/{name}.json").read_text())
        if all(call.strip() in names for call in row["solution"])
    ]
    return list(tools.values()), queries


def seal_tools(data):
    tools = [
        Tool(
            name=row["api_name"],
            source="seal",
            method="POST",
            path="",
            description=row["api_description"],
            tags=tuple(row["field"].split("/")),
            outputs=tuple(row["responses"]),
            schema={"type": "object", "properties": row["parameters"], "required": row["required"]},
        )
        for row in lines(data / "seal_tools/tool.jsonl")
    ]
    queries = [
        Query(row["query"], frozenset(call["api"] for call in row["calling"]))
        for file in ("dev", "test_in_domain")
        for row in lines(data / f"seal_tools/{file}.jsonl")
    ]
    return tools, sample(queries)


def apibench(data):
    """A query's answer is the API with the same call, so APIs that share a call are one tool."""
    tools = {}
    for file in sorted((data / "apibench/api").glob("*.jsonl")):
        for row in lines(file):
            tool = Tool(
                name=f"{row['api_name']}_{len(tools)}",
                source=file.stem.removesuffix("_api"),
                method="POST",
                path="",
                description=f"{row['functionality']}\n{row['description']}",
                tags=(row["domain"],),
            )
            tools.setdefault(str(row["api_call"]), tool)
    queries = [
        Query(asked[1].strip(), frozenset([tools[call].name]))
        for file in sorted((data / "apibench/apibench").glob("*.json"))
        for row in lines(file)
        if (asked := re.search(r"Instruction:(.+?)###", row["code"], re.DOTALL))
        and (call := str(row["api_data"]["api_call"])) in tools
    ]
    return list(tools.values()), sample(queries)


SETS = {
    "ToolBench": toolbench,
    "TMDB": lambda data: restbench(data, "tmdb"),
    "Spotify": lambda data: restbench(data, "spotify"),
    "Seal-Tools": seal_tools,
    "APIBench": apibench,
}
WITH_CROWD = SETS | {"Crowd": toolbench_in_a_crowd}
"""The crowd is made of the other sets, so it is left out wherever they are added up."""


def published(data):
    """The published OpenAPI documents, which come with no queries."""
    return list(imported(name="openapi", openapi=str(data / "openapi")).values())
