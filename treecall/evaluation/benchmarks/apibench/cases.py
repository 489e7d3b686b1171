"""Reads and scores APIBench's questions. The model reads one API's document, and writes a call."""

import asyncio
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from pydantic import BaseModel, Field

from treecall.errors import ConfigError
from treecall.evaluation.benchmarks.apibench.matching import calls_in
from treecall.evaluation.benchmarks.case import Case
from treecall.evaluation.benchmarks.pool import Pool
from treecall.evaluation.benchmarks.records import records, validated
from treecall.evaluation.lines import digest
from treecall.evaluation.results import Result
from treecall.evaluation.variants import Variant
from treecall.models.dialects.call_markup import split_thinking
from treecall.models.engines.engine import Message, Prompt
from treecall.runtime.service import Runtime
from treecall.tools import Tool
from treecall.tools.sources.naming import name_for, uniquely_named

RETRIEVED, ORACLE = "retrieved", "oracle"

_INSTRUCTIONS = "Reply with one line of Python: the API call that suits the task. Write nothing else."
_DESCRIPTION_CHARS = 200
_QUESTION = re.compile(r"\s*(?:#+ *Instruction:?)?(.*?)(?:#+ *Output|<<<domain>>>|\Z)", re.DOTALL)


class ApiDocument(BaseModel):
    domain: str
    api_call: str
    api_name: str = ""
    functionality: str | list[str] = ""
    description: str = ""

    def tool(self, hub: str) -> Tool:
        does = self.functionality if isinstance(self.functionality, str) else ", ".join(self.functionality)
        return Tool(
            name=name_for(self.api_name, "GET", ""),
            source=hub,
            method="GET",
            path="",
            description=f"{does}\n{self.description}",
            tags=(self.domain,),
        )

    def __str__(self) -> str:
        return f"{self.api_call}\n{self.domain}. {self.description[:_DESCRIPTION_CHARS]}"


class _Record(BaseModel):
    code: str
    api_data: ApiDocument


class Hub:
    """A hub holds the known APIs, in the order of their file."""

    def __init__(self, name: str, documents: Sequence[ApiDocument]) -> None:
        self.name = name
        self.digest = digest([document.model_dump() for document in documents])
        self.pool = Pool(uniquely_named([document.tool(name) for document in documents]))
        self.documents = dict(zip(self.pool.tools, documents, strict=True))
        self._calls = [(call, one) for one in documents if (call := next(calls_in(one.api_call), None))]

    def called_by(self, reply: str) -> list[ApiDocument]:
        """Gives the APIs that match the reply's first call to a known one.

        Some calls are listed several times.
        """
        for call in calls_in(reply):
            if matches := [document for known, document in self._calls if call.is_call_to(known)]:
                return matches
        return []


class HubQuestion(Case):
    benchmark = "APIBench"
    settings = (RETRIEVED, ORACLE)

    text: str
    gold: ApiDocument
    hub_digest: str
    hub: Hub = Field(exclude=True)

    @property
    def tags(self) -> tuple[str, ...]:
        return (self.hub.name,)

    @property
    def input(self) -> str:
        return self.text

    async def prepare(self, runtime: Runtime) -> None:
        await self.hub.pool.index(runtime)

    async def attempt(self, variant: Variant, runtime: Runtime) -> Result:
        document: ApiDocument | None = self.gold
        if variant.setting == RETRIEVED:
            best = await self.hub.pool.best(self.text, runtime)
            document = self.hub.documents[best] if best else None
        task = f"{self.text}\n\nAn API that may suit it:\n{document}" if document else self.text
        prompt = Prompt((Message("system", _INSTRUCTIONS), Message("user", task)), fixed_messages=1)
        completion, result = await self.complete(prompt, variant, runtime.model)
        return await asyncio.to_thread(self.scored, split_thinking(completion.text)[1], result)

    def scored(self, reply: str, result: Result) -> Result:
        domains = [document.domain for document in self.hub.called_by(reply)]
        misses: tuple[str, ...] = ()
        if not domains:
            misses = ("the reply calls no known API",)
        elif self.gold.domain not in domains:
            misses = (f"the API is for {domains[0]}, not for {self.gold.domain}",)
        measures = {"right_by_first_match": domains[:1] == [self.gold.domain], "invented_api": not domains}
        return result.model_copy(
            update={"status": "answer", "answer": reply, "misses": misses, "measures": measures}
        )


def read_apibench(paths: Sequence[Path]) -> list[HubQuestion]:
    return [question for path in paths for question in _questions(path)]


def _questions(path: Path) -> Iterator[HubQuestion]:
    hub = _hub(path)
    for number, (place, record) in enumerate(records(path), 1):
        item = validated(_Record, place, record)
        found = _QUESTION.match(item.code)  # The rest of `code` is the answer.
        if not found or not (text := found[1].strip()):
            raise ConfigError(f"{place}: `code` has no question; start it with `###Instruction: ...`")
        yield HubQuestion(
            id=f"{path.stem}_{number}", text=text, gold=item.api_data, hub_digest=hub.digest, hub=hub
        )


def _hub(questions: Path) -> Hub:
    name, folder = questions.stem.partition("_")[0], questions.resolve().parent
    # The APIs of tensorflow_eval.json are in tensorflowhub_api.jsonl.
    files = (f"{name}_api.jsonl", f"{name}hub_api.jsonl")
    places = [place / file for place in (folder.parent / "api", folder) for file in files]
    if (path := next(filter(Path.is_file, places), None)) is None:
        raise ConfigError(f"{questions} needs the list of its APIs; put that at {places[0]}")
    return Hub(name, [validated(ApiDocument, *found) for found in records(path, "the list of APIs")])
