"""Each call in an API-Bank dialogue is a case: the model reads what came before it, and has to make it."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field

from treecall.errors import ConfigError
from treecall.evaluation.benchmarks.api_bank.descriptions import (
    Api,
    ApiParameter,
    as_value,
    drafted_apis,
    implemented_apis,
)
from treecall.evaluation.benchmarks.case import Case
from treecall.evaluation.benchmarks.pool import Pool
from treecall.evaluation.benchmarks.records import records, validated
from treecall.evaluation.results import Result
from treecall.evaluation.variants import Variant
from treecall.models.dialects.dialect import Call, Transcript
from treecall.models.engines.engine import Message
from treecall.runtime.service import Runtime
from treecall.tools import Tool

LEVELS = ("level-1-given-desc", "level-2-toolsearcher")
MAX_LINES = 200

_SEARCH = Api(
    name="ToolSearcher",
    description="Find the tool for a task.",
    input_parameters={"keywords": ApiParameter(type="str", description="What the tool has to do.")},
)
# API-Bank's own prompt gives the year too.
_REQUEST = "Make the AI's next API call. The year is 2023, unless the dialogue says otherwise."


class _Said(BaseModel):
    role: Literal["User", "AI"]
    text: str

    def __str__(self) -> str:
        return f"{self.role}: {self.text}"


class _Outcome(BaseModel):
    output: Any = None


class Called(BaseModel):
    api_name: str
    param_dict: dict[str, Any]
    result: _Outcome

    @property
    def found(self) -> list[Api]:
        """Gives the APIs that a search found. The best match is last, after the API that gives its token."""
        listed = self.result.output if isinstance(self.result.output, list) else [self.result.output]
        with suppress(ValueError):
            return list(map(Api.model_validate, listed)) if self.api_name == _SEARCH.name else []
        return []

    def __str__(self) -> str:
        # What a search found is among the tools, and need not be read twice.
        output = [api.name for api in self.found] or self.result.output
        return f"API: {Call(self.api_name, self.param_dict)} -> {json.dumps(output, ensure_ascii=False)}"


class NextCall(Case):
    benchmark = "API-Bank"

    ability: Literal["call", "retrieve-and-call"]
    history: str
    requests: list[str] = Field(exclude=True)
    gold: Called
    schemas: dict[str, Any]
    """These are the descriptions and schemas of the tools on offer, by name."""
    pool: Pool = Field(exclude=True)
    tools: tuple[Any, ...] = Field(exclude=True)

    @property
    def tags(self) -> tuple[str, ...]:
        return (self.ability,)

    @property
    def input(self) -> str:
        return next(iter(self.requests), "")

    @property
    def inputs(self) -> list[str]:
        return self.requests

    async def prepare(self, runtime: Runtime) -> None:
        if self.gold.found:
            await self.pool.index(runtime)

    async def attempt(self, variant: Variant, runtime: Runtime) -> Result:
        conversation = (Message("user", f"{self.history}\n\n{_REQUEST}"),)
        transcript = Transcript(conversation, self.tools, must_call=tuple(self.schemas))
        turn, result = await self.take_turn(transcript, variant, runtime.model)
        call = turn.calls[0] if turn.calls else None
        misses = list(self.misses(call))
        is_named = call is not None and call.name == self.gold.api_name
        if call and is_named and misses and self.gold.found:
            best = await self.pool.best(str(call.arguments.get("keywords", "")), runtime)
            wanted = self.gold.found[-1].name
            misses = [] if best and best.name == wanted else [f"the search does not find {wanted}"]
        return result.model_copy(update={"misses": tuple(misses), "measures": {"right_api": is_named}})

    def misses(self, call: Call | None) -> Iterator[str]:
        """Says how a call differs from the recorded one."""
        if call is None or call.name != self.gold.api_name:
            yield f"the call should be to {self.gold.api_name}"
        elif call.problem:
            yield call.problem
        else:
            for name in self.gold.param_dict | call.arguments:
                if _plain(call.arguments.get(name)) != _plain(wanted := self.gold.param_dict.get(name)):
                    yield f"`{name}` should be {'left out' if wanted is None else repr(wanted)}"


def read_api_bank(paths: Sequence[Path]) -> list[NextCall]:
    """Reads the cases.

    Tools come from both levels' dialogues, so a case is the same however few are asked for.
    """
    above = paths[0].resolve().parent.parent
    beside = (path for level in LEVELS for path in (above / level).glob("*.jsonl"))
    dialogues = {path: _dialogue(path) for path in sorted({*map(Path.resolve, (*paths, *beside))})}
    calls = [line for lines in dialogues.values() for line in lines if isinstance(line, Called)]
    tools = _tools(calls, paths[0].resolve().parents[:3])
    pool = Pool([tool for name, tool in tools.items() if name != _SEARCH.name])
    return [case for path in paths for case in _cases(path, dialogues[path.resolve()], tools, pool)]


def _dialogue(path: Path) -> list[_Said | Called]:
    lines: list[_Said | Called] = [
        validated(Called, place, record) if record.get("role") == "API" else validated(_Said, place, record)
        for place, record in records(path)
    ]
    if len(lines) > MAX_LINES:
        raise ConfigError(f"{path} is over the limit of {MAX_LINES} lines for a dialogue; split it")
    return lines


def _tools(calls: Sequence[Called], folders: Sequence[Path]) -> dict[str, Tool]:
    drafted, implemented = list(drafted_apis(folders)), list(implemented_apis(folders))
    if not drafted and not implemented:
        raise ConfigError(
            f"API-Bank's dialogues need its `apis` or all_apis.csv; put either in or above {folders[0]}"
        )
    quoted = [api for call in calls for api in call.found]
    named = [Api(name=call.api_name) for call in calls]
    # The later, the more trustworthy. The draft also has many APIs that the benchmark never searches among.
    drafted = [api for api in drafted if any(api.name == one.name for one in named)]
    apis = {api.name: api for api in (*named, _SEARCH, *drafted, *quoted, *implemented)}
    return {
        name: api.tool([call.param_dict for call in calls if call.api_name == name])
        for name, api in apis.items()
    }


def _cases(
    path: Path, lines: Sequence[_Said | Called], tools: Mapping[str, Tool], pool: Pool
) -> Iterator[NextCall]:
    level = path.resolve().parent.name
    names = sorted({line.api_name for line in lines if isinstance(line, Called)})
    searches = level == LEVELS[1] or (level != LEVELS[0] and _SEARCH.name in names)
    ability: Literal["call", "retrieve-and-call"] = "retrieve-and-call" if searches else "call"
    offered = {name: tools[name] for name in ([_SEARCH.name] if searches else names)}
    for at, line in enumerate(lines):
        if isinstance(line, Called):
            said = [one.text for one in lines[:at] if isinstance(one, _Said) and one.role == "User"]
            yield NextCall(
                id=f"{ability}/{path.stem}:{at + 1}",
                ability=ability,
                history="\n".join(map(str, lines[:at])),
                requests=said,
                gold=line,
                schemas={name: (tool.description, tool.schema) for name, tool in offered.items()},
                pool=pool,
                tools=tuple(offered.values()),
            )
            offered |= {api.name: tools[api.name] for api in line.found if searches}


def _plain(value: object) -> object:
    """Normalises a value for comparing. The dialogues write each value as text, empty if it is left out."""
    value = as_value(value)
    if isinstance(value, list):
        return [_plain(item) for item in value] or ""
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else " ".join(str(value).casefold().split())
