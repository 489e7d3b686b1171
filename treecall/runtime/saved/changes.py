"""Defines what a client asks for when it saves a task or changes one."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import Field, ModelWrapValidatorHandler, ValidationError, model_validator

from treecall.config import Section, explain
from treecall.errors import RequestError
from treecall.runtime.saved.definition import (
    MAX_ARGUMENTS,
    MAX_QUESTION,
    Arguments,
    GivenSchedule,
    Name,
    Steps,
)

_Short = Annotated[str, Field(max_length=100)]


class TaskChange(Section):
    """A change makes or edits a saved task. What it leaves out stays as it is."""

    name: Name | None = None
    run: str | None = Field(None, max_length=64, description="The id of a run whose steps it takes.")
    sql: str | None = Field(None, min_length=1, max_length=100_000, description="Or a statement.")
    steps: Steps | None = Field(None, description="Or statements and programs.")
    dates: dict[_Short, _Short] = Field(
        default_factory=dict, max_length=MAX_ARGUMENTS, description="What the run's dates stood for."
    )
    arguments: Arguments | None = Field(None, description="By name, a default or a relative date.")
    description: str | None = Field(None, max_length=2000)
    question: str | None = Field(None, max_length=MAX_QUESTION)
    match: bool | None = None
    shared_with: list[_Short] | None = Field(None, max_length=100, description="Names of keys, or `*`.")
    schedule: GivenSchedule | None = Field(None, description="Null takes it away.")

    @model_validator(mode="wrap")
    @classmethod
    def _keeps_a_null_schedule(cls, values: Any, validate: ModelWrapValidatorHandler[Self]) -> Self:
        change = validate(values)
        if isinstance(values, dict) and "schedule" in values:
            change.model_fields_set.add("schedule")
        return change

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if sum(one is not None for one in (self.run, self.sql, self.steps)) > 1:
            raise ValueError("give only one of `run`, `sql` and `steps`")
        return self


def as_change(values: Mapping[str, Any]) -> TaskChange:
    """Reads a client's values as a change. Raises `RequestError` if they are invalid."""
    try:
        return TaskChange.model_validate(dict(values))
    except ValidationError as error:
        raise RequestError(explain(error)) from None
