"""Reads a suite: ours, or a published benchmark's file or folder."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from treecall.config import explain
from treecall.errors import ConfigError
from treecall.evaluation.benchmarks.case import Case
from treecall.evaluation.benchmarks.recognising import cases_in_file, cases_in_folder
from treecall.evaluation.benchmarks.records import MAX_SUITE_BYTES
from treecall.evaluation.benchmarks.toolbench import Query, Record
from treecall.evaluation.suite import Suite, SuiteTask
from treecall.parsing import decoded, parse, read_file


def load_suite(path: Path) -> Sequence[SuiteTask | Case]:
    found = cases_in_folder(path) if path.is_dir() else _in_file(path)
    if not found:
        raise ConfigError(f"{path} has no tasks; add one under `tasks`")
    return list({task.id: task for task in found}.values())


def _in_file(path: Path) -> Sequence[SuiteTask | Case]:
    data = read_file(path, MAX_SUITE_BYTES, "the suite", ConfigError)
    if (cases := cases_in_file(path, decoded(data))) is not None:
        return cases
    if _are_queries(values := parse(data, str(path), strict=True)):
        return list(_queries(path, values))
    try:
        return Suite.model_validate(values or {"tasks": []}).tasks
    except ValidationError as error:
        listed = "put the list of tasks under the key `tasks`"
        raise ConfigError(f"{path}: {listed if isinstance(values, list) else explain(error)}") from None


def _are_queries(values: Any) -> bool:
    return isinstance(values, list) and any(isinstance(one, dict) and "query_id" in one for one in values)


def _queries(path: Path, records: list[Any]) -> Iterator[Query]:
    for number, record in enumerate(records, 1):
        try:
            yield Record.model_validate(record).query_task()
        except ValidationError as error:
            raise ConfigError(f"{path}, item {number}: {explain(error)}") from None


def requests_in(path: Path) -> list[str]:
    """Lists all that the users of a suite say, in any turn."""
    said = (task.inputs if isinstance(task, Case) else [task.input] for task in load_suite(path))
    return list(dict.fromkeys(text for texts in said for text in texts))
