"""The tests of the lists of conversations and approvals once more, on a real PostgreSQL."""

import pytest

from tests.api.routes.test_conversation_lists import *  # noqa: F403
from tests.live.test_replicas import postgresql, shared  # noqa: F401

pytestmark = pytest.mark.live


@pytest.fixture
def store(shared):  # noqa: F811
    return shared
