"""A teacher model writes tasks for related tools and solves them by search, as in ToolLLM and ToolACE."""

import random
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel

from treecall.config import PlannerConfig
from treecall.errors import ConfigError, ModelError
from treecall.evaluation.lines import Lines, digest
from treecall.learning.data.rule_verification import leaves
from treecall.learning.data.trees import Tree, tree_of_runs
from treecall.models.dialects.call_markup import json_problem, json_values, split_thinking
from treecall.models.engines.engine import Message, Prompt
from treecall.retriever.text import summary
from treecall.runtime.access import Access
from treecall.runtime.log.report import Run
from treecall.runtime.service import Idempotency, Runtime
from treecall.tools import Tool, signature
from treecall.tools.resources.words import words

_RELATED = 4
_FAILURES_IN_A_ROW = 5
_MAX_TASK_CHARS = 2000
_OUTPUTS_SHOWN = 12
_BRIEF = (
    "Write one request that a real user might send to an assistant that has the tools below. {kind} Use "
    'everyday words and concrete values, and name no tool. Reply in JSON: {{"task": "..."}}'
)
KINDS = {
    "single": "One call to the first tool has to be enough, and the request holds every value that it needs.",
    "parallel": "It has to need two or three calls that do not depend on each other, and hold their values.",
    "dependent": "It has to need one call, and then another that takes a value from the first one's result.",
    "missing a value": "It is meant for the first tool, but lacks a required value that no tool can find.",
    "no fitting tool": "It is on a nearby subject and needs live data, yet no tool here can do it.",
}
_RIGHT_ENDING = {"missing a value": "question", "no fitting tool": "give_up"}
_SCHEMA = {
    "type": "object",
    "properties": {"task": {"type": "string"}},
    "required": ["task"],
    "additionalProperties": False,
}


class _Written(BaseModel):
    key: str
    task: str


class TaskAuthor:
    """Has a model write and solve tasks. Both are kept under `data_dir`, so the work can be resumed."""

    def __init__(self, runtime: Runtime, planner: PlannerConfig, seed: int, *, writes: bool) -> None:
        self._runtime = runtime
        self._planner = planner
        self._seed = seed
        self._failures = 0
        self._access = Access(write=writes)
        self._tools = [tool for tool in runtime.catalog.tools.values() if self._may_use(tool)]
        if not self._tools:
            raise ConfigError("the catalog has only writes; pass --allow-writes, and set `writes: allow`")
        self._with_required = [tool for tool in self._tools if tool.schema.get("required")]
        self._lines = Lines(Path(runtime.config.data_dir) / "tasks.jsonl", _Written)
        self._written = {one.key: one.task for one in self._lines.found}

    async def lesson(self, number: int) -> Tree | str:
        """Writes and solves one task, and gives its tree or the reason why there is none."""
        kind, draw = list(KINDS)[number % len(KINDS)], random.Random(f"{self._seed} {number}")
        usable = self._with_required if kind == "missing a value" else self._tools
        if not usable:
            return "no tool has a required value to leave out"
        tools = await self._related(draw.choice(usable))
        task = await self._task(kind, tools, draw.randrange(2**31))
        if not task:
            return "the teacher wrote no task"
        draw.shuffle(tools)  # Or the student would learn that the first is right.
        names = [tool.name for tool in tools]
        once = Idempotency(
            digest(self._runtime.model.name, self._planner.model_dump(), task, sorted(names)), ""
        )
        started = await self._runtime.start(
            [Message("user", task)],
            once=once,
            planner=self._planner,
            tools=names,
            access=self._access,
            background=True,
        )
        run = await self._runtime.wait(started)
        self._failures = self._failures + 1 if run.status == "failed" else 0
        if run.status == "failed":
            if not any(call.effect for node in run.nodes for call in node.calls):
                await self._runtime.delete(run.id)  # So that it is tried again next time.
            if self._failures >= _FAILURES_IN_A_ROW:
                raise ModelError(f"{run.error}; the same command goes on from here")
            return f"the run failed: {run.error}"
        if not _is_as_meant(run, kind):
            return f"a task of the kind `{kind}` did not end as one"
        return tree_of_runs([(run, True)], self._runtime.catalog)

    def _may_use(self, tool: Tool) -> bool:
        allowed = self._runtime.catalog.policy(tool.name) == "allow"
        return not tool.is_write or (self._access.write and allowed)

    async def _related(self, first: Tool) -> list[Tool]:
        hits = await self._runtime.retriever.search(f"{first.name} {summary(first)}", 4 * _RELATED)
        return list(dict.fromkeys([first, *(hit.tool for hit in hits if self._may_use(hit.tool))]))[:_RELATED]

    async def _task(self, kind: str, tools: Sequence[Tool], seed: int) -> str:
        brief = "\n".join([_BRIEF.format(kind=KINDS[kind]), "", *map(_line, tools)])
        if (key := digest(self._runtime.model.name, brief, seed)) not in self._written:
            prompt = Prompt(
                (Message("user", brief),), schema=_SCHEMA, sampling={"temperature": 1, "seed": seed}
            )
            completion = await self._runtime.model.engine.complete(prompt)
            reply = next(json_values(split_thinking(completion.text)[1]), None)
            task = reply.get("task") if isinstance(reply, dict) and not json_problem(reply) else None
            self._written[key] = (
                task.strip() if isinstance(task, str) and len(task) <= _MAX_TASK_CHARS else ""
            )
            await self._lines.add(_Written(key=key, task=self._written[key]))
        return self._written[key]


def _line(tool: Tool) -> str:
    """Writes a tool's line with what it returns, which decides what it can be asked and what can follow."""
    outputs = ", ".join(tool.outputs[:_OUTPUTS_SHOWN])
    return f"{signature(tool)} (returns {outputs})" if outputs else signature(tool)


def _is_as_meant(run: Run, kind: str) -> bool:
    if ending := _RIGHT_ENDING.get(kind):
        return [node.kind for node in run.nodes] == [ending]
    calls = run.useful_calls() if run.status == "completed" else []
    if kind == "single":
        return bool(calls)
    return len(calls) > 1 and _has_a_dependent_call(run) == (kind == "dependent")


def _has_a_dependent_call(run: Run) -> bool:
    """Says whether some call has a value that is in an earlier result, and not in the task."""
    asked, found = set(words(run.input)), set[str]()
    for call in run.useful_calls():
        for value in leaves(call.arguments):
            if (own := set(words(str(value)))) <= found and not own <= asked:
                return True
        found.update(words(call.observation or ""))
    return False
