"""Real servers, each started at most once a session. See tests/support/services.py."""

from pathlib import Path

import pytest

from benchmarks.tuning import experiment
from tests.support import services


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
    return folder, experiment(folder, examples=4, searches=0, tasks=1, port=None)


@pytest.fixture(scope="session")
def vllm(tuned):
    """For both dialects, and with the adapter `sft`, since it takes too long to start twice.

    Sampling with `chat_template_kwargs: {drop_tools: true}` makes it drop tools.
    """
    with services.vllm(*services.TOOL_FLAGS, adapter=tuned[0] / "model/sft") as service:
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
