"""Shows a saved task to a caller, and writes and reads it as a file that can live in git."""

from datetime import datetime
from typing import Any, Self
from zoneinfo import ZoneInfo

import sqlalchemy as sa
import yaml
from pydantic import BaseModel, Field, ValidationError

from treecall.config import explain
from treecall.errors import RequestError, TreecallError
from treecall.models.dialects.call_markup import json_problem
from treecall.parsing import parse, with_decimals
from treecall.runtime.access import Access
from treecall.runtime.log.events import Status
from treecall.runtime.saved import records
from treecall.runtime.saved.definition import Argument, Definition, GivenSchedule, Name, Schedule, Step
from treecall.runtime.saved.records import SavedTask

MAX_FILE_CHARS = 1_000_000


class LastRun(BaseModel):
    id: str
    status: Status
    created: float


class Saved(BaseModel):
    id: str
    name: str
    version: int
    description: str
    question: str
    match: bool = Field(description="A new task in the words of `question` is answered with it.")
    arguments: dict[str, Argument]
    steps: tuple[Step, ...]
    writes: bool = Field(description="It may change something.")
    notes: tuple[str, ...] = Field(description="What to know of how it was made from its run.")
    author: str | None
    is_own: bool
    updated: float
    last_run: LastRun | None = Field(description="The latest of the caller's own runs of it.")
    shared_with: tuple[str, ...] | None = Field(None, description="Only its owner gets this and the rest.")
    schedule: Schedule | None = None
    next_run: datetime | None = None
    stopped: str | None = Field(None, description="Why its schedule has stopped.")

    @classmethod
    def of(cls, db: sa.Connection, task: SavedTask, access: Access) -> Self:
        last = records.runs_of(db, task.id, access, 1)
        shown = cls(
            **dict(task.definition),
            **task.model_dump(include={"id", "name", "version", "notes", "updated"}),
            writes=task.needs.writes,
            author=task.author_name,
            is_own=task.is_own(access),
            last_run=LastRun(**last[0]._asdict()) if last else None,
        )
        if shown.is_own:
            shown.shared_with, shown.schedule = task.shared_with, task.schedule
            shown.next_run, shown.stopped = local_time(task, task.next_due), task.stopped or None
        return shown


class TickReport(BaseModel):
    due: datetime
    until: datetime | None = Field(description="Every tick from `due` to just before this was missed.")
    outcome: str = Field(description="Its run's status, or due, skipped, missed, stopped or deleted.")
    note: str
    run: str | None
    delivery: str = Field(description="How the message to the webhook has fared.")

    @classmethod
    def of(cls, tick: sa.Row[Any], task: SavedTask) -> Self:
        times = {"due": local_time(task, tick.due), "until": local_time(task, tick.until)}
        return cls.model_validate(tick._asdict() | times)


def local_time(task: SavedTask, moment: float | None) -> datetime | None:
    zone = ZoneInfo((task.schedule and task.schedule.time_zone) or "UTC")
    return None if moment is None else datetime.fromtimestamp(moment, zone)


class SavedFile(Definition):
    name: Name | None = None
    schedule: GivenSchedule | None = None


class _Dumper(yaml.SafeDumper):
    def represent_text(self, text: str) -> yaml.ScalarNode:
        """Quotes whatever any version of YAML could read as a number."""
        style = "|" if "\n" in text else None if text[:1].isalpha() else "'"
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _Dumper.represent_text)


def as_yaml(values: dict[str, Any]) -> str:
    return yaml.dump(values, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=10_000)


def exported(task: SavedTask, access: Access) -> str:
    """Gives a task as YAML. Sharing and approvals are left out, since a file must not grant them."""
    values = {"name": task.name} | task.definition.model_dump(mode="json", exclude_defaults=True)
    if task.schedule and task.is_own(access):
        values["schedule"] = task.schedule.model_dump(
            mode="json", exclude_defaults=True, exclude={"approved_rows"}
        )
    return as_yaml(values)


def read_file(text: str) -> SavedFile:
    """Reads a saved task's file, in YAML or JSON. Raises `RequestError` if it is invalid."""
    if len(text) > MAX_FILE_CHARS:
        raise RequestError(f"A saved task's file can have {MAX_FILE_CHARS:,} characters.")
    try:
        values = with_decimals(parse(text.encode(errors="replace"), "the file", strict=True))
        if problem := json_problem(values):
            raise ValueError(f"it {problem}")
        file = SavedFile.model_validate(values)
    except (ValueError, TreecallError) as error:
        cause = explain(error) if isinstance(error, ValidationError) else error
        raise RequestError(f"This is no saved task's file: {cause}") from None
    if file.schedule and file.schedule.approved_rows:
        message = "A file cannot approve writes. Leave `approved_rows` out, and set it on the schedule."
        raise RequestError(message, param="schedule.approved_rows")
    return file
