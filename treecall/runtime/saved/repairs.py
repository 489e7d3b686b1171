"""Has the model do a broken task's job anew, and proposes the steps that it took. Nothing is changed."""

import difflib
from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, Field

from treecall.errors import RequestError
from treecall.models.engines.engine import Message
from treecall.runtime.log.report import Run
from treecall.runtime.saved import views
from treecall.runtime.saved.changes import TaskChange
from treecall.runtime.saved.definition import Argument, Definition, Step
from treecall.runtime.saved.library import Library


class ProposedSteps(BaseModel):
    steps: tuple[Step, ...]
    arguments: dict[str, Argument]

    def as_change(self) -> TaskChange:
        return TaskChange(steps=self.steps, arguments=self.arguments)


class Repair(BaseModel):
    run: Run = Field(description="The model's run, whose answer shows what the new steps give.")
    proposal: ProposedSteps | None = Field(None, description="To accept it, send it with PATCH.")
    diff: str = ""
    problem: str | None = Field(None, description="Why there is no proposal.")


async def propose_repair(library: Library, name: str, arguments: Mapping[str, Any]) -> Repair:
    """Has the model do a task's job anew, and proposes its steps.

    A write of the model's is only planned, and its run is then cancelled.
    """
    # The SQL parser is slow to import.
    from treecall.runtime.saved import binding
    from treecall.runtime.saved.inspection import Inspector
    from treecall.runtime.saved.recording import recorded

    runtime, access = library.runtime, library.access
    task = await library.own(name)
    old = task.definition
    values, asked = binding.values_for(old, arguments, library.today()), old.question
    if arguments or not asked:
        steps = (text for call in binding.calls_for(old, values) for text in call.arguments.values())
        asked = "\n\n".join(["The API has changed, and this no longer works. Do the same job now.", *steps])
    run_id = await runtime.start([Message("user", asked)], access=access, repairs=task.name)
    try:
        run = await runtime.wait(run_id, access)
    finally:
        await runtime.cancel(run_id)
    known = {name: (value, old.arguments[name]) for name, value in values.items()}
    try:
        inspector = Inspector(runtime.catalog, access)
        new = (await recorded(run, runtime.store, inspector, {}, known, old.question)).definition
    except RequestError as error:
        return Repair(run=await runtime.get(run_id, access), problem=run.error or str(error))
    before, after = (_lines(one) for one in (old, new))
    return Repair(
        run=await runtime.get(run_id, access),
        proposal=ProposedSteps(steps=new.steps, arguments=new.arguments),
        diff="\n".join(difflib.unified_diff(before, after, "saved", "proposed", lineterm="")),
    )


def _lines(definition: Definition) -> list[str]:
    values = definition.model_dump(mode="json", exclude_defaults=True, include={"steps", "arguments"})
    return views.as_yaml(values).splitlines()
