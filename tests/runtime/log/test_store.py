import asyncio
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from treecall.errors import Conflict, NotFound, StoreError
from treecall.runtime.log.database import metadata, open_database
from treecall.runtime.log.events import Entry, RunFinished, ToolsOffered
from treecall.runtime.log.store import Store

FIRST = Entry(1, 1.0, 0.0, ToolsOffered(("a",)))
LAST = Entry(2, 2.0, 1.0, RunFinished("completed", "answered", "Yes.\x00\u2603"))


@pytest.fixture
async def store(tmp_path):
    store = await Store.open(tmp_path / "runs.sqlite")
    yield store
    await store.aclose()


async def test_a_log_comes_back_as_it_went_in(store):
    await store.append("a", [FIRST, LAST])

    assert await store.read("a") == [FIRST, LAST]
    assert await store.page(status="completed") == (["a"], 1)
    with pytest.raises(NotFound):
        await store.read("b")


async def test_a_second_writer_loses_without_harming_other_runs(store):
    await store.append("a", [FIRST])
    appends = [store.append("a", [LAST]), store.append("a", [LAST]), store.append("b", [FIRST])]
    won, lost, other = await asyncio.gather(*appends, return_exceptions=True)

    assert (won, type(lost), other) == (None, Conflict, None)
    assert await store.page() == (["b", "a"], 2)


def test_the_migrations_build_the_tables_that_the_code_uses(tmp_path):
    engine = open_database(tmp_path / "runs.sqlite")
    with engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []
    engine.dispose()


def test_a_store_from_a_newer_release_is_left_alone(tmp_path):
    path = tmp_path / "runs.sqlite"
    open_database(path).dispose()
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")

    with pytest.raises(StoreError, match="newer treecall"):
        open_database(path)


def test_a_file_that_is_no_database_is_named_and_kept(tmp_path):
    path = tmp_path / "runs.sqlite"
    path.write_text("precious notes " * 100)

    with pytest.raises(StoreError, match=r"runs\.sqlite: file is not a database"):
        open_database(path)
    assert path.read_text().startswith("precious")


async def test_a_store_of_the_first_format_opens_whole_and_its_paused_run_goes_on(rig):
    dump = Path(__file__).with_name("store-0001.sql").read_text().replace("SHOP_URL", rig.shop_url)
    (rig.folder / "data").mkdir()
    with closing(sqlite3.connect(rig.folder / "data/runs.sqlite")) as connection:
        connection.executescript(dump)
    async with rig.runtime() as runtime:
        (paused, good), _ = await runtime.page(status=None, rating=None, limit=10, offset=0)
        await runtime.decide(paused.id, paused.pending.id, approve=True)

        assert (good.answer, good.rating, (await runtime.wait(paused.id)).status) == (
            "30.",
            "good",
            "completed",
        )
    assert rig.shop.received == [("POST", "/orders", {"item": 4})]
