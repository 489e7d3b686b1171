"""Real servers, each started at most once a session. See tests/support/services.py."""

import asyncio
from dataclasses import replace
from pathlib import Path

import pytest

from recipe.making import pack
from tests.support import services
from tests.support.tuning import experiment
from treecall.cli.learning import open_classroom
from treecall.config import parse_config
from treecall.learning.lessons.lesson import Lesson
from treecall.learning.lessons.rows import row_of, taught_in
from treecall.learning.lessons.teaching import as_row, course_for

LESSONS = {"Which time zone is the city of Kisumu in?": "SELECT timezone FROM cities WHERE name = 'Kisumu'"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A test's time includes starting its servers, and vLLM takes minutes on a busy CPU."""
    for item in items:
        if item.path.is_relative_to(Path(__file__).parent) and not item.get_closest_marker("timeout"):
            item.add_marker(pytest.mark.timeout(900))
        if "tuned" in item.fixturenames:  # On one worker, or each would train and start vLLM.
            item.add_marker(pytest.mark.xdist_group("vllm"))


@pytest.fixture(scope="session")
def tuned(tmp_path_factory):
    """The folder and the figures of a tiny tuning experiment."""
    folder = tmp_path_factory.mktemp("tuned")
    return folder, experiment(folder)


@pytest.fixture(scope="session")
def taught(tmp_path_factory, world):
    """A table adapter that has learned `LESSONS` by heart."""
    folder = tmp_path_factory.mktemp("taught")

    async def played():
        config = parse_config({"sources": [world.source], "data_dir": str(folder / "data")})
        async with open_classroom(config) as classroom:
            return [await classroom.play(Lesson(task=task, sql=sql)) for task, sql in LESSONS.items()]

    rows = [as_row(row_of(one, question)) for one in asyncio.run(played()) for question in taught_in(one)]
    course = course_for(services.MODEL, folder, ())
    course = replace(course, recipe=replace(course.recipe, epochs=15, learning_rate=1e-3, batch=1))
    pack(course.run(rows, [], None)[-1].adapter, folder / "packed")
    return folder / "packed"


@pytest.fixture(scope="session")
def vllm(tuned, taught):
    """For both dialects, and with both adapters, since it takes too long to start twice.

    Sampling with `chat_template_kwargs: {drop_tools: true}` makes it drop tools.
    """
    with services.vllm(*services.TOOL_FLAGS, adapter=tuned[0] / "model/sft", table_adapter=taught) as service:
        yield service


@pytest.fixture(scope="session")
def kinto():
    with services.kinto() as service:
        yield service


@pytest.fixture(scope="session")
def jupyter():
    with services.jupyter() as service:
        yield service


@pytest.fixture(scope="session")
def httpbin():
    with services.httpbin() as service:
        yield service


@pytest.fixture(scope="session")
def world():
    with services.world() as service:
        yield service
