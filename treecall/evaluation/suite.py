"""Defines the format of a suite: its tasks, and what each has to achieve."""

from typing import Annotated, Literal, Self

from pydantic import Field, StrictBool, StringConstraints, model_validator

from treecall.config import Section
from treecall.config.section import Several
from treecall.tools.schema.written_values import WrittenValue

Ending = Literal["completed", "incomplete", "gave_up", "needs_input", "waiting_approval"]
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Spellings = Annotated[Several[Text | StrictBool], Field(min_length=1)]
"""This is one value, or several ways to write it, of which any counts."""


class Values(Section):
    holds: Several[Spellings] = ()
    lacks: Several[Spellings] = ()


class ExpectedCall(Section):
    tool: Text
    arguments: dict[str, WrittenValue] = Field(default_factory=dict)


class DirectCall(ExpectedCall):
    """The suite makes a direct call itself, without the model."""

    status: Several[Annotated[int, Field(ge=100, le=599)]] = ()
    """These HTTP statuses are right. By default, any 2xx is."""


class State(DirectCall, Values):
    """A check of the state is a read, with what its whole reply has to hold and to lack."""


class ExpectedChange(Section):
    """Describes a difference in the harness's state. One of the first three keys names its collection."""

    create: Text | None = None
    update: Text | None = None
    delete: Text | None = None
    id: Several[Text] = ()
    fields: dict[str, WrittenValue] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _is_one_change(self) -> Self:
        if sum(map(bool, (self.create, self.update, self.delete))) != 1:
            raise ValueError("name the collection under exactly one of `create`, `update` and `delete`")
        if bool(self.id) == bool(self.create):
            raise ValueError("`update` and `delete` need an `id`, and `create` takes none")
        if not self.create and bool(self.fields) == bool(self.delete):
            raise ValueError("`update` needs `fields`, and `delete` takes none")
        return self


class Expectations(Section):
    status: Annotated[Several[Ending], Field(min_length=1)] = ("completed",)
    answer: Values = Values()
    calls: Several[ExpectedCall] = ()
    state: Several[State] = ()
    changes: Several[ExpectedChange] = ()


class SuiteTask(Section):
    id: Annotated[Text, Field(max_length=200)]
    input: Text
    tags: Several[Text] = ()
    tools: Several[Text] | None = None
    setup: Several[DirectCall] = ()
    cleanup: Several[DirectCall] = ()
    expect: Expectations = Expectations()


class Suite(Section):
    tasks: tuple[SuiteTask, ...]

    @model_validator(mode="after")
    def _distinct_ids(self) -> Self:
        seen: set[str] = set()
        for index, task in enumerate(self.tasks):
            if task.id in seen:
                raise ValueError(f"tasks[{index}]: two tasks have the id `{task.id}`; give each its own")
            seen.add(task.id)
        return self
