"""Reads a suite: ours, a ToolBench query file, or BFCL cases."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from treecall.config import explain
from treecall.errors import ConfigError
from treecall.evaluation.bfcl import Case, needs_answer
from treecall.evaluation.suite import Suite, Task
from treecall.evaluation.toolbench import Query, Record
from treecall.parsing import decoded, parse, read_file

MAX_SUITE_BYTES = 256 * 2**20

_BFCL = re.compile(r'\s*\{(?=[^\n]*"question"\s*:)(?=[^\n]*"function"\s*:)(?![^\n]*"tasks"\s*:\s*\[)')


def load_suite(path: Path) -> Sequence[Task | Case]:
    data = _read(path)
    tasks: Sequence[Task | Case]
    if _BFCL.match(decoded(data)):
        tasks = list({case.id: case for case in _cases(path, data)}.values())
    elif _are_queries(values := parse(data, str(path), strict=True)):
        tasks = list({query.id: query for query in _queries(path, values)}.values())
    else:
        try:
            tasks = Suite.model_validate(values or {"tasks": []}).tasks
        except ValidationError as error:
            listed = "put the list of tasks under the key `tasks`"
            raise ConfigError(f"{path}: {listed if isinstance(values, list) else explain(error)}") from None
    if not tasks:
        raise ConfigError(f"{path} has no tasks; add one under `tasks`")
    return tasks


def _read(path: Path) -> bytes:
    return read_file(path, MAX_SUITE_BYTES, "the suite", ConfigError)


def _are_queries(values: Any) -> bool:
    return isinstance(values, list) and any(isinstance(one, dict) and "query_id" in one for one in values)


def _queries(path: Path, records: list[Any]) -> Iterator[Query]:
    for number, record in enumerate(records, 1):
        try:
            yield Record.model_validate(record).query_task()
        except ValidationError as error:
            raise ConfigError(f"{path}, item {number}: {explain(error)}") from None


def _cases(path: Path, data: bytes) -> Iterator[Case]:
    records = list(_lines(path, data))
    answers_path = path.parent / "possible_answer" / path.name
    answers = {}
    if any(needs_answer(str(record["id"])) for _, record in records):
        answers = {str(one["id"]): one for _, one in _lines(answers_path, _read(answers_path))}
    for place, record in records:
        if needs_answer(name := str(record["id"])) and name not in answers:
            raise ConfigError(f"{place}: `{name}` has no answer; add it to {answers_path}")
        try:
            yield Case.model_validate(record | answers.get(name, {}))
        except ValidationError as error:
            raise ConfigError(f"{place}: {explain(error)}") from None


def _lines(path: Path, data: bytes) -> Iterator[tuple[str, dict[str, Any]]]:
    """BFCL's files are JSON Lines, though named *.json."""
    for number, line in enumerate(re.split(r"\r\n?|\n", decoded(data)), 1):
        if line.strip():
            record = parse(line.encode(), place := f"{path}, line {number}")
            if not isinstance(record, dict) or "id" not in record:
                raise ConfigError(f"{place}: write each case as one JSON object with an `id`")
            yield place, record
