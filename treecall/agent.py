"""Runs the runtime inside a Python program, with no server."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import AsyncExitStack
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, Self, TypeVar

from pydantic import BaseModel, ValidationError

from treecall.api.decisions import Decision
from treecall.config import Budget, PlannerConfig, explain, load_config, parse_config
from treecall.errors import ConfigError, RequestError
from treecall.models.engines.engine import Message
from treecall.opening import open_runtime
from treecall.runtime.access import OPEN, Access
from treecall.runtime.attachments import contents_of, from_disk
from treecall.runtime.log.report import Run
from treecall.runtime.log.waiting import Pending
from treecall.runtime.saved.changes import as_change
from treecall.runtime.saved.library import Library
from treecall.runtime.saved.records import LOCAL
from treecall.runtime.saved.repairs import Repair, propose_repair
from treecall.runtime.saved.views import Saved
from treecall.runtime.service import Runtime
from treecall.runtime.tasks import Options
from treecall.tools.sources.functions import Function, Functions

__all__ = ["Agent", "Pending", "Run"]

Settings = TypeVar("Settings", bound=BaseModel)
Approver = Callable[[Pending], bool | Awaitable[bool]]


class Agent:
    """Use it as `async with Agent(...) as agent`.

    `config` is a config file, or the same keys as a mapping. Functions in `reads` may be called freely, and
    again. Those in `writes` change something, and wait for approval like any other write: `approve` is asked,
    or else `run` returns with the write `pending`.
    """

    def __init__(
        self,
        config: str | PathLike[str] | Mapping[str, Any] | None = None,
        *,
        reads: Sequence[Function] = (),
        writes: Sequence[Function] = (),
        approve: Approver | None = None,
    ) -> None:
        self._config = (
            load_config(Path(config)) if isinstance(config, str | PathLike) else parse_config(config or {})
        )
        self._functions = Functions(reads, writes) if reads or writes else None
        if self._functions and any(
            source.name == self._functions.config.name for source in self._config.sources
        ):
            raise ConfigError("the source name `python` is taken by the functions; give that source another")
        self._approve = approve
        self._stack = AsyncExitStack()
        self._open: Runtime | None = None

    async def __aenter__(self) -> Self:
        self._open = await self._stack.enter_async_context(
            open_runtime(self._config, functions=self._functions)
        )
        return self

    async def __aexit__(self, *_: object) -> None:
        self._open = None
        await self._stack.aclose()

    async def run(
        self,
        task: str,
        *,
        planner: str | Mapping[str, Any] | None = None,
        budget: Mapping[str, float] | None = None,
        tools: Sequence[str] | None = None,
        answer_schema: Mapping[str, Any] | None = None,
        continues: Run | str | None = None,
        headers: Mapping[str, str] | None = None,
        files: Sequence[str | PathLike[str]] = (),
        charset: str = "",
    ) -> Run:
        """Starts a task, and returns the run once it has ended or is waiting for a person.

        Cancelling this cancels the run. `continues` is a run to follow up. `headers` has the credentials that
        sources take `from_header`. `files` are the paths of the files that go with the task, and `charset` is
        that of their text.
        """
        search, limits = _validated(PlannerConfig, planner), _validated(Budget, budget)
        runtime = self._runtime
        await runtime.retriever.build()
        access = self._access(headers)
        options = Options(
            planner=search, budget=limits, tools=tools, answer_schema=answer_schema, access=access
        )
        attached = await asyncio.to_thread(from_disk, files, charset)
        if continues is None:
            run = await runtime.start([Message("user", task)], files=attached, **options)
        else:
            run = await runtime.follow_up(
                continues if isinstance(continues, str) else continues.id, task, files=attached, **options
            )
        return await self._see_through(run)

    async def sql(
        self,
        statement: str,
        *,
        budget: Mapping[str, float] | None = None,
        headers: Mapping[str, str] | None = None,
        files: Sequence[str | PathLike[str]] = (),
        charset: str = "",
    ) -> Run:
        """Runs one statement with no model.

        The run's `result` has its table. Its writes wait for approval as those of any run do.
        """
        runtime = self._runtime
        access = self._access(headers)
        attached = await asyncio.to_thread(from_disk, files, charset)
        limits = _validated(Budget, budget)
        run = await runtime.start(
            [Message("user", statement)], sql=statement, files=attached, budget=limits, access=access
        )
        return await self._see_through(run)

    async def undo(
        self,
        run: Run | str,
        *,
        budget: Mapping[str, float] | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> Run:
        """Puts back what a run changed, in a new run with no model. Its writes always need approval."""
        undoing = await self._runtime.undo(
            run if isinstance(run, str) else run.id,
            budget=_validated(Budget, budget),
            access=self._access(headers),
        )
        return await self._see_through(undoing)

    async def save(self, name: str, run: Run | str | None = None, **fields: Any) -> Saved:
        """Saves a run, or a statement given as `sql`. The other keywords are those of `POST /v1/saved`."""
        return await self._library().save(as_change({"name": name, "run": _id_of(run), **fields}))

    async def run_saved(
        self,
        name: str,
        arguments: Mapping[str, Any] | None = None,
        *,
        budget: Mapping[str, float] | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> Run:
        """Runs a saved task with no model. Its writes wait for approval as those of any run do."""
        task, limits = await self._library().find(name), _validated(Budget, budget)
        return await self._see_through(
            await self._library(headers).start(task, arguments or {}, budget=limits)
        )

    async def list_saved(self) -> list[Saved]:
        return (await self._library().page())[0]

    async def get_saved(self, name: str) -> Saved:
        return await self._library().get(name)

    async def change_saved(self, name: str, /, run: Run | str | None = None, **fields: Any) -> Saved:
        """Changes a saved task.

        The keywords are those of `PATCH /v1/saved/{name}`, such as `schedule` and `shared_with`.
        """
        return await self._library().change(name, as_change({"run": _id_of(run), **fields}))

    async def delete_saved(self, name: str) -> None:
        await self._library().delete(name)

    async def export_saved(self, name: str) -> str:
        """Gives the text of the task's YAML file."""
        return await self._library().export(name)

    async def import_saved(self, text: str) -> Saved:
        return await self._library().load(text)

    async def repair_saved(self, name: str, arguments: Mapping[str, Any] | None = None) -> Repair:
        """Asks the model for new steps. To keep them, pass the fields of `proposal` to `change_saved`."""
        return await propose_repair(self._library(), name, arguments or {})

    async def decide(
        self,
        run: Run,
        *,
        approve: bool,
        reason: str = "",
        ids: Sequence[str] | None = None,
        refuse_rest: bool = False,
        by: str | None = None,
    ) -> Run:
        """Approves or refuses a run's pending write, or some of `pending.batch` by `ids`, and goes on.

        With `refuse_rest`, the other writes that wait are left out in the same decision. `by` names whoever
        has decided, for the audit log.
        """
        if ids is not None and (isinstance(ids, str) or not ids):
            raise RequestError("`ids` is a list with at least one id from `run.pending.batch`.")
        writes = ids or [run.pending.id if run.pending else ""]
        await Decision(writes, approve, refuse_rest).give(self._runtime, run.id, reason=reason, by=by)
        return await self._see_through(run.id)

    async def read_file(self, file: str) -> bytes:
        """Gives the contents of one of a run's `files`, by its id."""
        return (await contents_of(file, "", self._runtime.store)).data

    @property
    def _runtime(self) -> Runtime:
        if self._open is None:
            raise ConfigError("the agent is not open; use it inside `async with Agent(...) as agent`")
        return self._open

    def _access(self, headers: Mapping[str, str] | None) -> Access:
        return self._runtime.accounts.with_passed(OPEN, self._runtime.catalog, (headers or {}).items())

    def _library(self, headers: Mapping[str, str] | None = None) -> Library:
        return Library(self._runtime, replace(LOCAL, access=self._access(headers)))

    async def _see_through(self, run_id: str) -> Run:
        runtime = self._runtime
        try:
            while (run := await runtime.wait(run_id)).pending and self._approve:
                await (await _ask_about_each(run.pending, self._approve)).give(runtime, run_id)
        except BaseException:
            await runtime.cancel(run_id)
            raise
        return run


async def _ask_about_each(pending: Pending, approve: Approver) -> Decision:
    """Asks about every row before any is sent, so that the answers make one decision."""
    left_out = []
    for row, write in enumerate(pending.batch, 1):
        verdict = approve(pending.model_copy(update={**dict(write), "batch": pending.batch[row - 1 :]}))
        if inspect.isawaitable(verdict):
            verdict = await verdict
        if verdict is not True:
            left_out.append(row)
    return Decision.approving(pending.batch, left_out)


def _id_of(run: Run | str | None) -> str | None:
    return run.id if isinstance(run, Run) else run


def _validated(kind: type[Settings], given: object) -> Settings | None:
    try:
        return kind.model_validate(given) if given else None
    except ValidationError as error:
        raise RequestError(explain(error)) from None
