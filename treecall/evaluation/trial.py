"""Takes one task through one variant: it sets up, runs, checks and cleans up."""

import difflib
import logging
from collections.abc import Iterable, Iterator, Sequence

from treecall.errors import ConfigError, InvalidCall
from treecall.evaluation import checks
from treecall.evaluation.changes import Comparison, compare
from treecall.evaluation.harness import Harness
from treecall.evaluation.results import Result, Unscorable
from treecall.evaluation.suite import DirectCall, SuiteTask
from treecall.evaluation.variants import Variant
from treecall.models.dialects.dialect import Call
from treecall.models.engines.engine import Message
from treecall.runtime.log.report import Run, Usage
from treecall.runtime.service import Runtime
from treecall.tools import Catalog, Reply, Tool

logger = logging.getLogger(__name__)

_MAX_OBSERVATION_CHARS = 1000


def check_tools(task: SuiteTask, catalog: Catalog) -> None:
    """Checks a task's tools before anything runs, so a slip costs no time and leaves nothing half set up."""
    for problem in _problems(task, catalog):
        raise ConfigError(f"task `{task.id}`: {problem}")


def needs_the_apis_alone(task: SuiteTask, catalog: Catalog) -> bool:
    writes = any(catalog.tools[call.tool].is_write for call in task.expect.calls)
    return writes or bool(task.setup or task.cleanup or task.expect.state)


async def attempt(
    task: SuiteTask, variant: Variant, runtime: Runtime, harness: Harness | None = None
) -> Result:
    catalog = runtime.catalog
    try:
        if harness:
            await harness.reset()
        for call in task.setup:
            if not checks.accepts(call, reply := await _send(call, catalog)):
                raise Unscorable(f"the set-up call {call.tool} failed: {reply.error or reply.status}")
        before = await harness.state() if harness else {}
        run = await _run(task, variant, runtime)
        changes = compare(task.expect.changes, before, await harness.state()) if harness else None
        misses = list(checks.run_misses(task.expect, run, catalog.tools))
        for state in task.expect.state:
            reply = await _send(state, catalog)
            # Only the API's own word on its state counts against a run.
            if reply.error or (not checks.accepts(state, reply) and _is_trouble(reply.status or 0)):
                raise Unscorable(f"{state.tool} could not read the state: {reply.error or reply.status}")
            misses += checks.state_misses(state, reply)
        return result_of(task, variant.name, run, misses, changes)
    except Unscorable as error:
        return Result(task=task.id, variant=variant.name, error=str(error))
    finally:
        for call in task.cleanup:
            if not checks.accepts(call, reply := await _send(call, catalog)) and reply.status != 404:
                problem = reply.error or reply.status
                logger.warning("task `%s`: the clean-up call %s failed: %s", task.id, call.tool, problem)


def _is_trouble(status: int) -> bool:
    return status in (401, 408, 429) or status >= 500


def _problems(task: SuiteTask, catalog: Catalog) -> Iterator[str]:
    direct = (*task.setup, *task.cleanup, *task.expect.state)
    for name in (*(task.tools or ()), *(call.tool for call in (*direct, *task.expect.calls))):
        if name not in catalog.tools:
            close = difflib.get_close_matches(name, catalog.tools, n=1)
            fix = f"did you mean `{close[0]}`?" if close else "`treecall tools list` names them"
            yield f"there is no tool `{name}`; {fix}"
    for expected in task.expect.calls:
        yield from _unknown_arguments(catalog.tools[expected.tool], expected.arguments)
    for state in task.expect.state:
        if catalog.tools[state.tool].is_write:
            yield f"`{state.tool}` is a write; check the state with a read"
    for call in direct:
        tool = catalog.tools[call.tool]
        if tool.is_write and catalog.policy(tool.name) != "allow":
            fix = f"set `writes: allow` on the source `{tool.source}`"
            yield f"`{tool.name}` is a write, and nobody is there to approve it; {fix}"
        try:
            catalog.prepare(tool, call.arguments)
        except InvalidCall as error:
            yield f"{call.tool}: {error}"


def _unknown_arguments(tool: Tool, names: Iterable[str]) -> Iterator[str]:
    """Reports each expected argument that no successful call could have, since every variant would miss."""
    known = tool.schema.get("properties", {})
    body = tool.endpoint.body
    if tool.schema.get("additionalProperties") is not False or (body and body.argument):
        return
    for name in names:
        if name not in known:
            yield f"`{tool.name}` has no argument `{name}`; it takes {', '.join(known) or 'none'}"


async def _send(call: DirectCall, catalog: Catalog) -> Reply:
    tool = catalog.tools[call.tool]
    return await catalog.send(catalog.prepare(tool, call.arguments), write=tool.is_write)


async def _run(task: SuiteTask, variant: Variant, runtime: Runtime) -> Run:
    run_id = await runtime.start([Message("user", task.input)], planner=variant.planner, tools=task.tools)
    return await finished(run_id, runtime)


async def finished(run_id: str, runtime: Runtime) -> Run:
    """Waits for a run to end, and raises `Unscorable` if it failed or the model never answered."""
    try:
        run = await runtime.wait(run_id)
    except BaseException:
        await runtime.cancel(run_id)  # Or it could write after the clean-up.
        raise
    if run.status in ("failed", "cancelled"):
        raise Unscorable(run.error or f"the run was {run.status}")
    if run.stop_reason == "budget" and not run.usage.model_calls:
        raise Unscorable("the model did not answer in time; check it, or raise budget.seconds")
    return run


def result_of(
    task: SuiteTask, variant: str, run: Run, misses: list[str], changes: Comparison | None
) -> Result:
    result = result_of_runs(task.id, variant, [run], [*misses, *(changes.misses() if changes else ())])
    return result.model_copy(update={"stray_writes": len(changes.stray) if changes else None})


def result_of_runs(task: str, variant: str, runs: Sequence[Run], misses: Sequence[str]) -> Result:
    """Makes one result of several runs, with the calls and the cost of all, and the last one's ending."""
    calls = [call for run in runs for call in checks.calls_of(run)]
    return Result(
        task=task,
        variant=variant,
        misses=tuple(misses),
        status=checks.ending(runs[-1]),
        answer=runs[-1].answer or "",
        steps=tuple(
            f"{Call(call.name, call.arguments)} -> {(call.observation or '')[:_MAX_OBSERVATION_CHARS]}"
            for call in calls
        ),
        usage=Usage(**{key: sum(getattr(run.usage, key) for run in runs) for key in Usage.model_fields}),
        seconds=sum(run.seconds for run in runs),
        invented_tools=sum(call.fault == "tool" for call in calls),
        invalid_arguments=sum(call.fault == "arguments" for call in calls),
        duplicated_writes=sum(map(checks.duplicated_writes, runs)),
        run=runs[-1].id,
    )
