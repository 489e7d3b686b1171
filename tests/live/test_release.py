"""A release's store on a real PostgreSQL, with its job queue. The tests are those of the SQLite store."""

import asyncio

import pytest

from tests.release.dumps import new_database
from tests.release.releases import RELEASES
from tests.release.test_stores import StorePromises
from tests.release.upgrade import upgrade
from tests.support import services

pytestmark = [pytest.mark.live, pytest.mark.xdist_group("release")]


@pytest.fixture(scope="module", params=RELEASES, ids=lambda folder: folder.name)
def upgraded(request, tmp_path_factory):
    with services.postgresql() as server:
        url = new_database(server, "release")
        return asyncio.run(upgrade(request.param, tmp_path_factory.mktemp("upgrade"), url))


class TestPostgresql(StorePromises):
    pass
