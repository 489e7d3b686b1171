"""Reads and writes training data, as JSON Lines in TRL's conversational formats."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, Self, TextIO

from pydantic import BaseModel, Field, ValidationError, field_validator, model_validator

from treecall.config import explain
from treecall.errors import ConfigError, SourceError
from treecall.learning.data.row_formats import steps_of
from treecall.models.engines.engine import Message, Prompt, ToolCall
from treecall.parsing import parse_records, read_file

MAX_FILE_BYTES = 4 * 2**30


class _Function(BaseModel):
    name: str
    arguments: dict[str, Any] | str = {}


class _Call(BaseModel):
    id: str = ""
    function: _Function


class RowMessage(BaseModel):
    role: Literal["system", "user", "assistant", "tool"]
    content: str | None = None
    tool_calls: list[_Call] | None = None
    tool_call_id: str | None = None

    def read(self) -> Message:
        calls = (
            ToolCall(call.id, call.function.name, given if isinstance(given, str) else json.dumps(given))
            for call in self.tool_calls or ()
            for given in [call.function.arguments]
        )
        return Message(self.role, self.content or "", tuple(calls), self.tool_call_id)


class RowReply(RowMessage):
    role: Literal["assistant"]

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if self.content is None and not self.tool_calls:
            raise ValueError("a reply needs `content` or `tool_calls`")
        return self


class Row(BaseModel):
    """A row has a prompt and a `completion`, or else a `chosen` and a `rejected` reply."""

    prompt: list[RowMessage] = Field(min_length=1)
    completion: list[RowReply] | None = Field(None, min_length=1, max_length=1)
    chosen: list[RowReply] | None = Field(None, min_length=1, max_length=1)
    rejected: list[RowReply] | None = Field(None, min_length=1, max_length=1)
    tools: list[dict[str, Any]] | None = None
    task: str = ""
    earlier_tasks: list[str] | None = None
    record: Any = None
    """This is the row as it would be written to a file."""

    @field_validator("tools", mode="before")
    @classmethod
    def _from_text(cls, tools: Any) -> Any:
        return json.loads(tools) if isinstance(tools, str) else tools

    @property
    def asked(self) -> Prompt:
        return Prompt(tuple(message.read() for message in self.prompt), tuple(self.tools or ()))

    @property
    def taught(self) -> Message:
        return (self.completion or self.chosen or [])[0].read()

    @property
    def requests(self) -> list[str]:
        """Gives all that the user says in the row. In treecall's rows, a user message may be a result."""
        if self.task:
            return [*(self.earlier_tasks or ()), self.task]
        return [one.content or "" for one in self.prompt if one.role == "user"] or [""]


def read_rows(path: Path, kind: Literal["completion", "chosen"] | None = None) -> list[Row]:
    rows = []
    try:
        for place, record in parse_records(
            read_file(path, MAX_FILE_BYTES, "the data"), f"{path}", lines=True
        ):
            for row in _rows_of(record, place):
                kinds = {"completion": row.completion, "chosen": row.chosen and row.rejected}
                if not (kinds[kind] if kind else any(kinds.values())):
                    wanted = "`chosen` and `rejected`" if kind == "chosen" else "a `completion`"
                    raise ConfigError(f"{place} needs {wanted}; `treecall data` makes such files")
                rows.append(row)
    except SourceError as error:
        raise ConfigError(str(error)) from error
    if not rows:
        raise ConfigError(f"{path} is empty; `treecall data` makes training data")
    return rows


def _rows_of(record: Any, place: str) -> list[Row]:
    try:
        return [Row.model_validate(step).model_copy(update={"record": step}) for step in steps_of(record)]
    except ValidationError as error:
        raise ConfigError(f"{place}: {explain(error)}") from None
    except ValueError as error:
        raise ConfigError(f"{place}: {error}") from None


def write_rows(path: Path, records: Iterable[object]) -> None:
    with writing(path) as file:
        file.writelines(map(line, records))


def line(record: object) -> str:
    return json.dumps(record) + "\n"


@contextmanager
def writing(path: Path) -> Iterator[TextIO]:
    """Opens a file for writing. One that is already there stays as it is until the new one is whole."""
    if path.exists() and not path.is_file():
        raise ConfigError(f"{path} is a folder or a device; name a file")
    path = path.resolve()
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("w", encoding="utf-8") as file:
                yield file
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise ConfigError(f"cannot write {path}: {error.strerror}") from error
