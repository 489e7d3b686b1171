"""The tests of schedules once more, on a real PostgreSQL."""

import pytest

from tests.live.test_replicas import postgresql, shared  # noqa: F401
from tests.runtime.saved.test_schedules import *  # noqa: F403

pytestmark = pytest.mark.live


@pytest.fixture
def store(shared):  # noqa: F811
    return shared
