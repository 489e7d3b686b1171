"""The tests of the audit log and of usage once more, on a real PostgreSQL."""

import pytest

from tests.api.routes.test_audit import *  # noqa: F403
from tests.api.routes.test_usage import *  # noqa: F403
from tests.live.test_replicas import postgresql, shared  # noqa: F401

pytestmark = pytest.mark.live


@pytest.fixture
def store(shared):  # noqa: F811
    return shared
