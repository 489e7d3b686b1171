"""Reads ToolBench's query files as tasks, and writes runs as ToolBench's answer trees."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict

from treecall.evaluation.suite import SuiteTask
from treecall.runtime.log.report import CallReport, NodeReport, Run
from treecall.tools import Tool, slim_schema
from treecall.tools.sources.toolbench import toolbench_name

_ANSWERED, _GAVE_UP = 3, 4
_FAULT_CODES = {"tool": 1, "arguments": 2}
_OTHER_ERROR = 11


class Query(SuiteTask):
    apis: tuple[tuple[str, str], ...] = ()
    """Each pair is a service and one of its APIs. The names of their tools depend on the catalog."""

    def among(self, tools: Mapping[str, Tool]) -> "Query":
        names = tuple(toolbench_name(service, api, tools) for service, api in self.apis)
        return self.model_copy(update={"tools": names or None})


class _Api(BaseModel):
    tool_name: str
    api_name: str


class Record(BaseModel):
    """A record is one item of a query file."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    query_id: str
    query: str
    api_list: list[_Api] = []

    def query_task(self) -> Query:
        apis = tuple((api.tool_name, api.api_name) for api in self.api_list)
        return Query(id=self.query_id, input=self.query, apis=apis)


def write_tree(folder: Path, variant: str, query: Query, run: Run, tools: Mapping[str, Tool]) -> None:
    method, name = (re.sub(r"[^\w-]+", "_", text)[:100] for text in (variant, query.id))
    # ToolEval reads a file as a tree only if the method's name says DFS.
    path = folder / method / f"{name}_DFS.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(answer_tree(run, tools), indent=2))


def answer_tree(run: Run, tools: Mapping[str, Tool]) -> dict[str, Any]:
    """Writes a run as an answer tree, where a turn is a chain: thought, each call's name, its arguments."""
    nodes = [_node("Action Input", "", 0)]
    ends: dict[int | None, dict[str, Any]] = {None: nodes[0]}
    answered = run.status == "completed"
    finish = _finish(run.answer or "" if answered else None)

    def add(parent: dict[str, Any], kind: str, description: str) -> dict[str, Any]:
        nodes.append(node := _node(kind, description, parent["depth"] + 1))
        parent["children"].append(node)
        parent["child_count"] += 1
        return node

    for step in run.nodes:
        end = ends[step.parent]
        if step.thought:
            end = add(end, "Thought", step.thought)
        for name, arguments, observation, code in _actions(step, run):
            end = add(add(end, "Action", name), "Action Input", json.dumps(arguments))
            end |= {"observation": observation, "observation_code": code}
            end |= {"is_terminal": code == _ANSWERED, "pruned": code == _GAVE_UP}
        ends[step.id] = end
    offered = (tools[name] for name in run.tools if name in tools)
    return {
        "win": answered,
        "tree": {"size": len(nodes), "max_length": max(one["depth"] for one in nodes) + 1, "tree": nodes[0]},
        "forward_args": {"planner": run.planner},
        "compare_candidates": [],
        "answer_generation": {
            "valid_data": answered,
            "query_count": run.usage.model_calls,
            "total_tokens": run.usage.prompt_tokens + run.usage.completion_tokens,
            "final_answer": json.dumps(finish),
            "finish_type": "give_answer" if answered else "give_up",
            "function": [
                {"name": tool.name, "description": tool.description, "parameters": slim_schema(tool)}
                for tool in offered
            ],
            "chain": [],
            "train_messages": [_messages(run)] if answered else [],
            "query": run.input,
        },
    }


def _messages(run: Run) -> list[dict[str, Any]]:
    """Gives the messages on the way to the answer, which is what ToolEval reads of a solved task."""
    path, at = [], run.answer_node
    while at is not None:
        path.append(step := run.nodes[at - 1])
        at = step.parent
    messages: list[dict[str, Any]] = [{"role": "user", "content": run.input}]
    for step in reversed(path):
        for name, arguments, observation, code in _actions(step, run):
            call = {"name": name, "arguments": json.dumps(arguments)}
            messages.append({"role": "assistant", "content": step.thought, "function_call": call})
            if code != _ANSWERED:
                messages.append({"role": "function", "name": name, "content": observation})
    return messages


def _node(kind: str, description: str, depth: int) -> dict[str, Any]:
    flags = {"is_terminal": False, "pruned": False, "finished": False}
    place = {"depth": depth, "node_type": kind, "description": description}
    return {**flags, **place, "Elo": 1000.0, "child_count": 0, "expand_num": 0, "children": []}


def _finish(answer: str | None) -> dict[str, str]:
    if answer is None:
        return {"return_type": "give_up_and_restart"}
    return {"return_type": "give_answer", "final_answer": answer}


def _actions(step: NodeReport, run: Run) -> list[tuple[str, Any, str, int]]:
    if step.id == run.answer_node and run.status == "completed":
        return [("Finish", _finish(run.answer or ""), "", _ANSWERED)]
    if step.kind in ("answer", "question", "give_up"):  # A dropped answer ended its branch too.
        return [("Finish", _finish(None), "", _GAVE_UP)]
    return [(call.name, call.arguments, call.observation or "", _code(call)) for call in step.calls]


def _code(call: CallReport) -> int:
    return 0 if call.ok else _FAULT_CODES.get(call.fault or "", _OTHER_ERROR)
