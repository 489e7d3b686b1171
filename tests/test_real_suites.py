"""These tests cover the suites of benchmarks/real and what its services share. No task is named here."""

import sqlite3
from contextlib import closing, nullcontext

import pytest

from benchmarks.real.service import sqlite_service
from benchmarks.real.stage import SERVICES
from treecall.evaluation.checks import run_misses
from treecall.evaluation.loading import load_suite
from treecall.runtime.log.report import Run


@pytest.mark.parametrize("service", SERVICES)
@pytest.mark.parametrize("answer", ["", "No.", "It is not blue.", "Done.", "I could not finish this task."])
@pytest.mark.parametrize("ending", [("completed", "answered"), ("incomplete", "gave_up")])
def test_an_empty_answer_solves_nothing(service, answer, ending):
    run = Run(id="", answer=answer, status=ending[0], stop_reason=ending[1])
    tasks = load_suite(SERVICES[service] / "tasks.yaml")
    passed = sum(not task.expect.changes and not list(run_misses(task.expect, run)) for task in tasks)

    assert (len(tasks), passed) == (40 if SERVICES[service].parent.name == "development" else 30, 0)


def test_a_sqlite_service_is_seeded_once_and_reset_to_its_seed(tmp_path):
    database, seedings = tmp_path / "lamps.db", []

    def execute(statement):
        with closing(sqlite3.connect(database)) as db, db:
            db.execute(statement)

    def serve():
        return sqlite_service(
            tmp_path,
            database=database,
            source={},
            prepare=lambda: execute("CREATE TABLE lamps (room)"),
            start=nullcontext,
            seed=lambda: seedings.append(execute("INSERT INTO lamps VALUES ('hall')")),
            state=lambda db: {"lamps": {room: {} for (room,) in db.execute("SELECT room FROM lamps")}},
        )

    for _ in range(2):
        with serve() as service:
            assert service.state() == {"lamps": {"hall": {}}}
            execute("DELETE FROM lamps")
            assert service.state() == {"lamps": {}}
            service.reset()
            assert service.state() == {"lamps": {"hall": {}}}
            execute("DELETE FROM lamps")
    assert len(seedings) == 1
