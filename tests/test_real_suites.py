"""The suites of benchmarks/real cannot be passed by an answer that says nothing. No task is named here."""

import pytest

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

    assert (len(tasks), passed) == (40, 0)
