import json
import os
import pickle
from hashlib import sha256

import pytest
from aiohttp import web

from tests.support.servers import serving
from treecall.config import SourceConfig
from treecall.errors import SourceError
from treecall.tools import Tool
from treecall.tools.sources.loading import cache, importing
from treecall.tools.sources.loading.importing import imported


@pytest.fixture
def run(tmp_path):
    """Import with an importer that makes a tool of each file's text, and counts its runs."""

    def importer(source, reader):
        run.count += 1
        names = [reader.read(location) for location in reader.locations(source.openapi)]
        return [Tool(name=name, source=source.name, method="GET", path="/") for name in names]

    async def run(location="apis", **settings):
        source = SourceConfig(
            name="api", openapi=location if "://" in location else str(tmp_path / location), **settings
        )
        return [tool.name for tool in await imported(source, importer, tmp_path / "cache")]

    run.count = 0
    for file in ("b.yaml", "a.json", "sub/c.YML", "LICENSE", ".git/d.json", "[v1]/e.json"):
        (tmp_path / "apis" / file).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "apis" / file).write_text(json.dumps((tmp_path / file).stem))
    return run


@pytest.mark.parametrize(
    ("location", "names"),
    [
        ("apis", "eabc"),
        ("apis/*", "eabc"),
        ("apis/*.yaml", "b"),
        ("apis/**/*.json", "ea"),
        ("apis/[v1]/*.json", "e"),
        ("apis/[v1]/e.json", "e"),
    ],
)
async def test_folders_and_globs_give_their_documents_in_order(run, location, names):
    assert await run(location) == list(names)


async def test_a_glob_that_matches_nothing_is_an_error(run):
    with pytest.raises(SourceError, match="no JSON or YAML file"):
        await run("apis/*.yml")


async def test_only_a_setting_that_an_import_can_depend_on_repeats_it(run):
    assert await run(auth={"bearer": "one"}) == await run(auth={"bearer": "two"}, timeout=5)
    assert run.count == 1
    await run(auth={"bearer": "two"}, base_url="http://127.0.0.1:1")
    assert run.count == 2


async def test_a_changed_or_added_file_replaces_the_entry(run, tmp_path):
    await run()
    (tmp_path / "apis/b.yaml").write_text('"x"')
    assert await run() == list("eaxc")
    (tmp_path / "apis/z.yaml").write_text("z")
    assert await run() == list("eaxcz")
    assert len(list(tmp_path.glob("cache/tools/*"))) == 1


async def test_a_damaged_entry_is_rebuilt(run, tmp_path):
    names = await run()
    (entry,) = tmp_path.glob("cache/tools/*")
    entry.write_bytes(entry.read_bytes()[:-9])
    assert await run() == await run() == names
    assert run.count == 2


async def test_an_entry_long_unused_is_removed(run, tmp_path):
    await run()
    (entry,) = tmp_path.glob("cache/tools/*")
    os.utime(entry, (0, 0))
    await run("apis/b.yaml")
    assert not entry.exists()


def test_an_entry_can_hold_only_tools(tmp_path):
    payload = pickle.dumps(print)
    (tmp_path / "entry").write_bytes(sha256(payload).digest() + payload)
    assert cache.load(tmp_path / "entry", b"", importing._is_value_type) is None


async def test_a_url_is_fetched_once_a_load_and_its_key_is_not_stored(run, tmp_path):
    replies = iter(["one", "one", "two"])

    async def handler(request):
        return web.json_response(next(replies))

    async with serving(handler) as url:
        names = [await run(f"{url}/api?key=hush-hush") for _ in range(3)]
    assert (names, run.count) == ([["one"], ["one"], ["two"]], 2)
    assert b"hush" not in next(tmp_path.glob("cache/tools/*")).read_bytes()
