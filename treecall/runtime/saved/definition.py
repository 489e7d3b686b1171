"""Defines what a saved task consists of, as clients send it and as its file has it."""

import math
from datetime import date
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from treecall.config import Section
from treecall.runtime.saved import cron
from treecall.runtime.saved.dates import day_of

MAX_STEPS = 50
MAX_ARGUMENTS = 100
MAX_PROGRAM = 20_000
MAX_QUESTION = 10_000
NAME = r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}"
ISO_DAY = "%Y-%m-%d"

_MAX_VALUE_CHARS = 10_000
_MAX_ITEMS = 1000


def check_value(value: Any) -> Any:
    """Raises `ValueError` for what cannot be an argument."""
    items = value if isinstance(value, list) else [value]
    if len(items) > _MAX_ITEMS:
        raise ValueError(f"a list can have {_MAX_ITEMS:,} items")
    for item in items:
        if not isinstance(item, str | int | float) or (isinstance(item, float) and not math.isfinite(item)):
            raise ValueError("give a text, a number, true, false, or a list of those")
        if len(text := str(item)) > _MAX_VALUE_CHARS or "\0" in text:
            raise ValueError(f"a text can have {_MAX_VALUE_CHARS:,} characters, and no NUL")
        if not text.isascii() and text.encode(errors="ignore").decode() != text:
            raise ValueError("give a text that is valid Unicode")
    return value


def _relative(text: str) -> str:
    day_of(text, date(2000, 1, 1))
    return text


def _zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError("write a time zone's name, such as Europe/Berlin or UTC") from None
    return name


Name = Annotated[str, Field(pattern=f"^{NAME}$")]
ArgumentName = Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]{0,63}$")]
Value = Annotated[Any, AfterValidator(check_value)]
Values = Annotated[dict[ArgumentName, Value], Field(max_length=MAX_ARGUMENTS)]
Relative = Annotated[str, Field(max_length=100), AfterValidator(_relative)]
Occasion = Literal["result", "failure", "approval"]


class Step(Section):
    sql: str | None = Field(None, min_length=1, max_length=100_000)
    program: str | None = Field(None, min_length=1, max_length=MAX_PROGRAM)

    @model_validator(mode="after")
    def _is_one_thing(self) -> Self:
        if (self.sql is None) == (self.program is None):
            raise ValueError("a step has either `sql` or `program`")
        return self

    @property
    def text(self) -> str:
        return self.sql or self.program or ""


class Argument(Section):
    """An argument with neither `default` nor `relative` has to be given at each run."""

    default: Value = None
    relative: Relative | None = Field(None, description="It is a date, by default this one.")
    format: str = Field(ISO_DAY, max_length=_MAX_VALUE_CHARS, description="How strftime writes that date.")
    as_number: bool = Field(False, description="The written date, such as a year, is a number.")

    @model_validator(mode="before")
    @classmethod
    def _from_default(cls, given: Any) -> Any:
        return given if isinstance(given, dict | Argument) else {"default": given}

    @model_validator(mode="after")
    def _has_one_default(self) -> Self:
        if self.relative and self.default is not None:
            raise ValueError("give either `default` or `relative`")
        if self.as_number and not date(2000, 1, 1).strftime(self.format).isdecimal():
            raise ValueError("`as_number` needs a `format` that gives only digits")
        return self

    def written(self, day: date) -> str | int:
        text = day.strftime(self.format)
        return int(text) if self.as_number else text


Arguments = Annotated[dict[ArgumentName, Argument], Field(max_length=MAX_ARGUMENTS)]
Steps = Annotated[tuple[Step, ...], Field(min_length=1, max_length=MAX_STEPS)]


class Definition(Section):
    """The definition is the part of a saved task that everyone who may run it can read."""

    description: str = Field("", max_length=2000)
    question: str = Field("", max_length=MAX_QUESTION, description="The task in words, if it had any.")
    match: bool = Field(False, description="A new task in the words of `question` is answered with it.")
    arguments: Arguments = Field(default_factory=dict)
    steps: Steps


class Schedule(Section):
    cron: Annotated[str, Field(max_length=200), AfterValidator(cron.check)]
    time_zone: Annotated[str, Field(max_length=64), AfterValidator(_zone)] | None = None
    arguments: Values = Field(default_factory=dict)
    approved_rows: int = Field(0, ge=0, le=20_000, description="So many writes of a tick need no person.")
    webhook: str | None = Field(None, max_length=64, description="The name of one in the config.")
    notify: tuple[Occasion, ...] = Field(("result", "failure", "approval"), max_length=3)
    paused: bool = False


def _from_cron(given: Any) -> Any:
    return {"cron": given} if isinstance(given, str) else given


GivenSchedule = Annotated[Schedule, BeforeValidator(_from_cron, json_schema_input_type=Schedule | str)]
