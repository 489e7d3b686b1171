"""Defines a saved task as the store keeps it, and says who may see it."""

import re
from dataclasses import dataclass
from typing import Any, Self

import sqlalchemy as sa
from pydantic import BaseModel, ConfigDict

from treecall.runtime.access import OPEN, Access
from treecall.runtime.log.database import runs
from treecall.runtime.saved.definition import NAME, Definition, Schedule
from treecall.runtime.saved.store_tables import saved_runs, saved_tasks

EVERYONE = "*"


@dataclass(frozen=True, slots=True)
class Requester:
    """A requester is somebody who saves, changes or runs a task."""

    access: Access = OPEN
    key: str | None = None
    """This is the name of their API key, or of the OIDC provider."""
    may_approve: bool = True
    is_local: bool = False
    """They have the config itself, as at the terminal, and so need no key."""


LOCAL = Requester(is_local=True)


@dataclass(frozen=True, slots=True)
class Needs:
    """Holds what a task's steps use."""

    tools: tuple[str, ...]
    """These are the operations that the task's programs call."""
    sources: tuple[str, ...]
    writes: bool
    is_impersonal: bool
    """The task's question means the same whoever asks it."""


class SavedTask(BaseModel):
    model_config = ConfigDict(frozen=True)

    id: str
    owner: str
    name: str
    version: int = 1
    definition: Definition
    needs: Needs
    notes: tuple[str, ...] = ()
    shared_with: tuple[str, ...] = ()
    schedule: Schedule | None = None
    stopped: str = ""
    """This says why the task's schedule has stopped."""
    approved_since: int = 1
    """The schedule's approval in advance covers the ticks of this version and of later ones."""
    author: Requester
    """The author is whoever last changed the task. Its schedule runs with their rights."""
    steps_key: str | None = None
    """This key last changed the task's steps or arguments."""
    created: float
    updated: float
    next_due: float | None = None

    @classmethod
    def of(cls, row: sa.Row[Any]) -> Self:
        return cls.model_validate_json(row.data).model_copy(update={"next_due": row.next_due})

    @property
    def author_name(self) -> str | None:
        return self.author.access.person or self.author.key

    @property
    def running_schedule(self) -> Schedule | None:
        """Gives its schedule, unless that is paused or has stopped."""
        if self.schedule is None or self.schedule.paused or self.stopped:
            return None
        return self.schedule

    def is_own(self, access: Access) -> bool:
        return self.owner in access.file_owners

    def is_visible(self, access: Access) -> bool:
        """Says whether a caller may see the task.

        Sharing shows it only to those who may use all its sources.
        """
        if self.is_own(access):
            return True
        is_named = EVERYONE in self.shared_with or (access.owner or "").partition("/")[0] in self.shared_with
        return is_named and all(map(access.reaches, self.needs.sources))


def visible(db: sa.Connection, access: Access, *conditions: sa.ColumnElement[bool]) -> list[SavedTask]:
    """Gives the tasks that a caller may see, by name, and their own before others of the same name."""
    is_own = saved_tasks.c.owner.in_(access.file_owners)
    query = sa.select(saved_tasks).where(is_own | saved_tasks.c.is_shared)
    tasks = (one for one in map(SavedTask.of, db.execute(query.where(*conditions))) if one.is_visible(access))
    return sorted(tasks, key=lambda one: (one.name, not one.is_own(access), one.created))


def named(db: sa.Connection, access: Access, name: str) -> list[SavedTask]:
    """Gives the tasks that a name or an id may mean. A caller's own task hides the shared ones."""
    if not re.fullmatch(NAME, name):
        return []
    found = visible(db, access, (saved_tasks.c.name == name.lower()) | (saved_tasks.c.id == name))
    return [one for one in found if one.is_own(access)] or found


def runs_of(db: sa.Connection, task: str, access: Access, limit: int) -> list[sa.Row[Any]]:
    """Gives the id, status and time of a caller's own runs of a task, the latest first."""
    query = (
        sa.select(runs.c.id, runs.c.status, runs.c.created)
        .join(saved_runs, saved_runs.c.run == runs.c.id)
        .where(saved_runs.c.task == task, saved_runs.c.caller.in_(access.file_owners))
    )
    return list(db.execute(query.order_by(runs.c.position.desc()).limit(limit)))


def note_run(db: sa.Connection, task: str, run: str, access: Access) -> None:
    """Notes that a run is one of a task's, unless it is known already or the task has been deleted."""
    is_new = ~sa.exists().where(saved_runs.c.run == run)
    row = sa.select(sa.literal(run), saved_tasks.c.id, sa.literal(access.file_owner))
    row = row.where(saved_tasks.c.id == task, is_new).with_for_update(read=True, key_share=True)
    db.execute(saved_runs.insert().from_select(["run", "task", "caller"], row))
