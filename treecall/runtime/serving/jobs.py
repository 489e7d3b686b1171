"""Procrastinate hands out the background runs of replicas that share PostgreSQL.

A job is only a run's id. What to do next is in the run's log, which also fences off a former owner.
"""

import asyncio
import logging
from contextlib import suppress
from typing import cast

import procrastinate
import psycopg
import sqlalchemy as sa

from treecall.errors import Conflict, NotFound, StoreError
from treecall.runtime.log.database import connection_settings
from treecall.runtime.service import Runtime

logger = logging.getLogger(__name__)

_ADVANCE = "treecall.advance"
_RETRY_SECONDS = 1


class Jobs:
    def __init__(self, runtime: Runtime, url: str) -> None:
        self._runtime = runtime
        self._failover = runtime.config.store.failover_seconds
        self._settings = connection_settings(url)
        self._deferring = self._app()
        # It logs a traceback for each job that a shutdown hands back.
        logging.getLogger("procrastinate").setLevel(logging.CRITICAL)

    def enqueue(self, db: sa.Connection, run: str) -> None:
        connection = cast(psycopg.Connection, db.connection.driver_connection)
        try:
            self._deferring.configure_task(_ADVANCE, lock=run, connection=connection).defer(run=run)
        except procrastinate.exceptions.ConnectorException as error:
            raise StoreError("the store could not queue the run; check the database at store.url") from error

    async def work(self) -> None:
        """Works on jobs until it is cancelled.

        A worker stops when it loses the database, and the next takes its place. The runs of a worker that
        stops go on here, and their jobs find them again.
        """
        while True:
            try:
                async with self._app().open_async() as app, asyncio.TaskGroup() as group:
                    requeuing = group.create_task(self._requeue_stalled(app))
                    await app.run_worker_async(
                        concurrency=self._runtime.config.server.max_runs,
                        install_signal_handlers=False,
                        delete_jobs="always",
                        fetch_job_polling_interval=_RETRY_SECONDS,
                        update_heartbeat_interval=self._failover / 4,
                        stalled_worker_timeout=self._failover,
                        shutdown_graceful_timeout=_RETRY_SECONDS,
                    )
                    requeuing.cancel()
            except Exception as error:
                logger.warning("The job worker is starting again, after %s", type(error).__name__)
            await asyncio.sleep(_RETRY_SECONDS)

    def _app(self) -> procrastinate.App:
        connector = procrastinate.PsycopgConnector(kwargs=self._settings, min_size=1, max_size=4, timeout=5)
        app = procrastinate.App(connector=connector)
        app.task(name=_ADVANCE, retry=procrastinate.RetryStrategy(wait=_RETRY_SECONDS))(self._advance)
        return app

    async def _advance(self, run: str) -> None:
        """Resumes a job's run, and returns once that has ended or paused. Any error brings the job back."""
        runtime = self._runtime
        with suppress(NotFound):
            if not runtime.draining:
                await runtime.resume(run)
            if owned := runtime.owned.get(run):
                await asyncio.shield(owned.released)
            if (await runtime.get(run)).status == "running":
                raise Conflict("The run has not reached its end.")

    async def _requeue_stalled(self, app: procrastinate.App) -> None:
        jobs, task = app.job_manager, asyncio.current_task()
        # While the database is away, psycopg's pool can turn a cancellation into an error of its own.
        while task and not task.cancelling():
            with suppress(procrastinate.exceptions.ConnectorException):  # Another replica was quicker.
                for job in await jobs.get_stalled_jobs(seconds_since_heartbeat=self._failover):
                    await jobs.retry_job(job)
            await asyncio.sleep(self._failover / 4)
