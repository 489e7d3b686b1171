"""Loads the verified tasks that `treecall learn` has kept, which a guided run shows as examples."""

import hashlib
import logging
from pathlib import Path

from pydantic import BaseModel, TypeAdapter, ValidationError

from treecall.runtime.log.events import Task
from treecall.tools import Catalog
from treecall.tools.resources.resource import Resource

logger = logging.getLogger(__name__)

FOLDER = "lessons"
"""This folder is under `data_dir`, and only its owner may open it."""
_ENDING = ".examples.json"


class Solved(BaseModel):
    task: str
    sql: str
    choice: str
    """This is the statement's table and verb, as a model chooses them."""
    table: str
    """This is the table's identity, so that another server under the source's name gets no examples."""
    tools: list[str]
    """The statement's values may have come from the replies of these operations."""


SOLVED = TypeAdapter(list[Solved])


def file_for(source: str, data_dir: Path) -> Path:
    return data_dir / FOLDER / (hashlib.sha256(ascii(source).encode()).hexdigest()[:16] + _ENDING)


class Lessons:
    def __init__(self, data_dir: Path) -> None:
        self.solved: list[Solved] = []
        self._folder = data_dir / FOLDER
        self._stamps: dict[Path, int] = {}

    def catch_up(self) -> None:
        """Reads the files if they have changed. It blocks."""
        try:
            stamps = {file: file.stat().st_mtime_ns for file in sorted(self._folder.glob(f"*{_ENDING}"))}
            if stamps != self._stamps:
                self._stamps, self.solved = stamps, []
                self.solved = [one for file in stamps for one in SOLVED.validate_json(file.read_bytes())]
        except (OSError, ValidationError) as error:
            cause = error.strerror if isinstance(error, OSError) else "a file is damaged"
            logger.warning(
                "The examples in %s are not used (%s); run `treecall learn` again", self._folder, cause
            )

    def on(self, resource: Resource, choice: str, task: Task, catalog: Catalog) -> list[Solved]:
        """Gives the solved tasks for a choice, but only those whose every value the caller could read."""
        if resource.source in catalog.personal:
            return []
        own = (one for one in self.solved if (one.table, one.choice) == (resource.identity, choice))
        tools = catalog.tools
        return [one for one in own if all(name in tools and task.may_use(tools[name]) for name in one.tools)]
