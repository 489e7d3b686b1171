import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support.board import Board
from tests.support.depot import Depot
from tests.support.desk import Desk
from tests.support.forge import Forge, serving_app
from tests.support.office import Office
from tests.support.rig import Rig
from tests.support.scripted import ScriptedModel
from tests.support.servers import serving
from tests.support.shop import Shop

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data_dir():
    """The public data sets that docs/benchmarks.md lists. They are not part of the repository."""
    folder = Path(os.environ.get("TREECALL_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("needs the public data sets: set TREECALL_DATA to their folder (docs/benchmarks.md)")
    return folder


@pytest.fixture
async def rig(tmp_path):
    model, shop = ScriptedModel(), Shop()
    async with serving(model.__call__) as model_url, serving(shop.__call__) as shop_url:
        yield Rig(model, shop, model_url, shop_url, tmp_path)


@pytest.fixture
async def desk(tmp_path):
    """Like `rig`, with the help desk in place of the shop."""
    model, api = ScriptedModel(), Desk()
    async with serving(model.__call__) as model_url, serving(api.__call__) as api_url:
        yield Rig(model, api, model_url, api_url, tmp_path)


@pytest.fixture
async def board(tmp_path):
    model, api = ScriptedModel(), Board()
    async with serving(model.__call__) as model_url, serving(api.__call__) as api_url:
        yield Rig(model, api, model_url, api_url, tmp_path)


@pytest.fixture
async def office(tmp_path):
    model, api = ScriptedModel(), Office()
    async with serving(model.__call__) as model_url, serving(api.__call__) as api_url:
        yield Rig(model, api, model_url, api_url, tmp_path)


@pytest.fixture
async def depot(tmp_path):
    model, api = ScriptedModel(), Depot()
    async with serving(model.__call__) as model_url, serving_app(api.app) as api_url:
        yield Rig(model, api, model_url, api_url, tmp_path)


@pytest.fixture
async def forge(tmp_path):
    model, api = ScriptedModel(), Forge()
    async with serving(model.__call__) as model_url, serving_app(api.app) as api_url:
        yield Rig(model, api, model_url, api_url, tmp_path)
