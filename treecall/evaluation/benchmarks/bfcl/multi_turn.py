"""Runs BFCL's multi-turn cases. Each turn of the user is a run, which follows up the one before."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from treecall.errors import ConfigError, RequestError
from treecall.evaluation.benchmarks.bfcl import simulation
from treecall.evaluation.benchmarks.bfcl.case_files import CaseMessage, answered_records, category
from treecall.evaluation.benchmarks.bfcl.simulation import LiteralCall, Scenario, Service
from treecall.evaluation.benchmarks.bfcl.source import CaseSession, ServiceFunction, Simulated, session
from treecall.evaluation.benchmarks.case import Case
from treecall.evaluation.benchmarks.records import records, validated
from treecall.evaluation.results import Result, Unscorable
from treecall.evaluation.trial import finished, result_of_runs
from treecall.evaluation.variants import Variant
from treecall.isolation import TooHeavy
from treecall.models.engines.engine import Message
from treecall.runtime.log.report import Run
from treecall.runtime.service import Runtime
from treecall.runtime.serving.reloading import load_tools
from treecall.runtime.tasks import Options

MAX_TURNS = 20
_SECONDS_TO_CHECK = 60


class _Record(BaseModel):
    question: list[list[CaseMessage]] = Field(min_length=1, max_length=MAX_TURNS)
    initial_config: dict[str, Any]
    involved_classes: list[Service] = Field(min_length=1)
    missed_function: dict[int, list[str]] = {}
    ground_truth: list[list[str]]


class CaseExchange(BaseModel):
    request: str
    tools: list[str]
    gold: list[LiteralCall]


class MultiTurn(Case):
    benchmark = "BFCL multi-turn"
    is_one_turn = False

    exchanges: list[CaseExchange]
    scenario: Scenario
    source: Simulated = Field(exclude=True)
    """All the cases that were read together share this source."""

    @property
    def tags(self) -> tuple[str, ...]:
        return (category(self.id),)

    @property
    def input(self) -> str:
        return self.exchanges[0].request

    @property
    def inputs(self) -> list[str]:
        return [one.request for one in self.exchanges]

    async def prepare(self, runtime: Runtime) -> None:
        if not runtime.catalog.tools:
            await runtime.use_tools(*await load_tools(runtime.config, functions=self.source))

    async def attempt(self, variant: Variant, runtime: Runtime) -> Result:
        own = CaseSession(self.scenario, self.exchanges[-1].tools, runtime.observer.workers)
        session.set(own)
        runs: list[Run] = []
        for number, exchange in enumerate(self.exchanges, 1):
            own.turns.append([])
            runs.append(await _run(exchange, runs, variant, runtime))
            gold = [one.gold for one in self.exchanges[:number]]
            try:
                miss = await own.workers.run(partial(self.scenario.miss, own.turns, gold), _SECONDS_TO_CHECK)
            except TooHeavy:
                raise Unscorable(f"BFCL's checker took over {_SECONDS_TO_CHECK} seconds") from None
            if miss:  # The checker stops at the first wrong turn, so no later one could change its verdict.
                return result_of_runs(self.id, variant.name, runs, [f"in turn {number}: {miss}"])
        return result_of_runs(self.id, variant.name, runs, [])


async def _run(exchange: CaseExchange, earlier: Sequence[Run], variant: Variant, runtime: Runtime) -> Run:
    options = Options(planner=variant.planner, tools=exchange.tools)
    try:
        if earlier:
            run = await runtime.follow_up(earlier[-1].id, exchange.request, **options)
        else:
            run = await runtime.start([Message("user", exchange.request)], **options)
    except RequestError as error:
        raise Unscorable(str(error)) from error
    return await finished(run, runtime)


def read_multi_turn(paths: Sequence[Path]) -> list[MultiTurn]:
    found = [
        (place, str(record["id"]), validated(_Record, place, record))
        for path in paths
        for place, record in answered_records(path)
    ]
    services = dict.fromkeys(service for _, _, record in found for service in record.involved_classes)
    functions = {service: _functions(service, paths[0]) for service in services}
    source = Simulated(function for listed in functions.values() for function in listed)
    cases = []
    for place, name, record in found:
        tools = [function.name for service in record.involved_classes for function in functions[service]]
        scenario = Scenario(record.involved_classes, record.initial_config, "long_context" in name)
        cases.append(
            MultiTurn(id=name, exchanges=_exchanges(place, record, tools), scenario=scenario, source=source)
        )
    return cases


def _functions(service: Service, beside: Path) -> list[ServiceFunction]:
    real, functions = simulation.functions_of(service), []
    for place, record in records(simulation.documents_of(service, beside), "the functions' descriptions"):
        functions.append(function := validated(ServiceFunction, place, record))
        if function.name not in real:
            raise ConfigError(
                f"{place}: the installed {service} has no `{function.name}`; use the files of that version"
            )
    return functions


def _exchanges(place: str, record: _Record, tools: Sequence[str]) -> list[CaseExchange]:
    if len(record.ground_truth) != len(record.question):
        raise ConfigError(f"{place}: its answer needs a list of calls for each of its turns")
    exchanges = []
    for at, (messages, written) in enumerate(zip(record.question, record.ground_truth, strict=True)):
        gold = [call for text in written if (call := simulation.literal_call(text, tools))]
        if len(gold) < len(written):
            raise ConfigError(
                f"{place}: the answer to turn {at + 1} may only call the case's functions, with literals"
            )
        held_back = {name for turn, names in record.missed_function.items() if turn > at for name in names}
        request = "\n\n".join(one.content for one in messages) or simulation.more_functions_message()
        exchanges.append(
            CaseExchange(request=request, tools=[t for t in tools if t not in held_back], gold=gold)
        )
    return exchanges
