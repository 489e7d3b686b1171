"""What the cases of all benchmarks have in common."""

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
    """It brings its own tools and its own scoring. A stored result is reused while its fields are alike."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, arbitrary_types_allowed=True)

    benchmark: ClassVar[str]
    is_one_turn: ClassVar[bool] = True
    """No planner takes part."""
    settings: ClassVar[tuple[str, ...]] = ()
    """The ways in which it is put to the model, if there are several. Each makes a variant."""

    id: str

    @property
    @abstractmethod
    def tags(self) -> tuple[str, ...]: ...

    @property
    @abstractmethod
    def input(self) -> str:
        """What the user asks for."""

    @property
    def inputs(self) -> list[str]:
        """With the user's later messages."""
        return [self.input]

    async def prepare(self, runtime: Runtime) -> None:
        """Called for one case after another, before any of them is attempted."""

    @abstractmethod
    async def attempt(self, variant: Variant, runtime: Runtime) -> Result:
        """Raises `ModelError` or `Unscorable` if the outcome would say nothing about the variant."""

    async def complete(self, prompt: Prompt, variant: Variant, model: Model) -> tuple[Completion, Result]:
        """With a result that has only the cost."""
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
        """With a result that lacks only the misses. No call is sent."""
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
