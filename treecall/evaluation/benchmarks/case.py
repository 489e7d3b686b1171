"""Defines what the cases of all benchmarks have in common."""

import time
from abc import abstractmethod
from typing import ClassVar

from pydantic import BaseModel, ConfigDict

from treecall.errors import InvalidCall
from treecall.evaluation.results import Result
from treecall.evaluation.variants import Variant
from treecall.models.dialects.dialect import Call, Transcript, Turn
from treecall.models.engines.engine import Completion, Prompt
from treecall.models.model import Model
from treecall.runtime.log.report import Usage
from treecall.runtime.service import Runtime
from treecall.tools import Tool
from treecall.tools.schema.arguments import checked


class Case(BaseModel):
    """A case brings its own tools and scoring. A stored result is reused until the case's fields change."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, arbitrary_types_allowed=True)

    benchmark: ClassVar[str]
    is_one_turn: ClassVar[bool] = True
    """A case of one turn involves no planner."""
    settings: ClassVar[tuple[str, ...]] = ()
    """These are the ways to put the case to the model, if there are several. Each makes a variant."""

    id: str

    @property
    @abstractmethod
    def tags(self) -> tuple[str, ...]: ...

    @property
    @abstractmethod
    def input(self) -> str:
        """Gives what the user asks for."""

    @property
    def inputs(self) -> list[str]:
        """Gives all of the user's messages, the later ones too."""
        return [self.input]

    async def prepare(self, runtime: Runtime) -> None:
        """Gets ready for the case. The cases get ready one after another, before any is attempted."""

    @abstractmethod
    async def attempt(self, variant: Variant, runtime: Runtime) -> Result:
        """Runs and scores the case.

        Raises `ModelError` or `Unscorable` if a score would say nothing about the variant.
        """

    async def complete(self, prompt: Prompt, variant: Variant, model: Model) -> tuple[Completion, Result]:
        """Gives the model's completion of a prompt, with a result that has only the cost."""
        started = time.monotonic()
        completion = await model.engine.complete(prompt)
        usage = Usage(
            model_calls=1,
            prompt_tokens=completion.tokens.prompt,
            cached_tokens=completion.tokens.cached,
            completion_tokens=completion.tokens.completion,
        )
        seconds = round(time.monotonic() - started, 3)
        return completion, Result(task=self.id, variant=variant.name, usage=usage, seconds=seconds)

    async def take_turn(self, transcript: Transcript, variant: Variant, model: Model) -> tuple[Turn, Result]:
        """Gives the model's next turn, with a result that lacks only the misses. No call is sent."""
        dialect = await model.start()
        completion, result = await self.complete(dialect.next_turn(transcript, ()), variant, model)
        turn, tools = dialect.parse(completion, transcript), {tool.name: tool for tool in transcript.tools}
        known = [call for call in turn.calls if call.name in tools]
        return turn, result.model_copy(
            update={
                "status": turn.kind,
                "answer": turn.text,
                "steps": tuple(map(str, turn.calls)),
                "invented_tools": len(turn.calls) - len(known),
                "invalid_arguments": sum(not _valid(call, tools[call.name]) for call in known),
            }
        )


def _valid(call: Call, tool: Tool) -> bool:
    try:
        checked(tool, call.arguments)
    except InvalidCall:
        return False
    return not call.problem
