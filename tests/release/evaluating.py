"""`treecall eval` on a release's suite, as it was recorded."""

import asyncio
import errno
import json
import shutil
from contextlib import asynccontextmanager

from aiohttp import web

from tests.release.dumps import restore_sqlite
from tests.release.harness import Scripts, treecall
from tests.support.rig import Rig
from tests.support.scripted import GIVE_UP, ScriptedModel, call
from tests.support.shop import Shop

PORT = 18517
"""A result is kept only while the config's URLs stay the same, so resuming needs the recorder's port."""
URL = f"http://127.0.0.1:{PORT}"
PLANNERS = "--planner", "react", "--planner", "{name: dfsdt, width: 3}"


@asynccontextmanager
async def rig_at_the_recorded_url(folder):
    rig = Rig(ScriptedModel(), Shop(), URL, URL, folder)

    async def handle(request):
        return await (rig.model if request.path.startswith("/v1/") else rig.shop)(request)

    runner = web.ServerRunner(web.Server(handle, access_log=None), shutdown_timeout=0.1)
    await runner.setup()
    try:
        async with asyncio.timeout(60):  # Another run of these tests may have the port for a moment.
            while not await _listens(runner):  # noqa: ASYNC110
                await asyncio.sleep(0.2)
        yield rig
    finally:
        await runner.cleanup()


async def _listens(runner):
    try:
        await web.TCPSite(runner, "127.0.0.1", PORT).start()
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            raise
        return False
    return True


def write_config(rig, **settings):
    config = rig.folder / "treecall.json"
    config.write_text(json.dumps(rig.settings(writes="allow", retries=0, **settings)))
    return config


async def evaluate(rig, release, out, *flags):
    """Each task's turns are played twice, once for each planner. Only dfsdt gets past the dead end."""
    item = {n: call("get_item", id=n) for n in (3, 5, 903)}
    price, order, missed = ({"content": text} for text in ("It costs 30.", "Ordered.", "No idea."))
    scripts = rig.model.otherwise = Scripts()
    scripts.turns = {
        "What does item 3 cost?": [item[903], GIVE_UP, item[903], GIVE_UP, item[3], price],
        "Order item 4.": [call("create_order", item=4), order] * 2,
        "What does item 5 cost?": [item[5], missed] * 2,
    }
    scripts.answers = dict.fromkeys(scripts.turns, "The script has run out.")
    flags = "--config", write_config(rig), "--out", out, "--concurrency", 1, *PLANNERS, *flags
    await treecall("eval", release / "evaluation" / "suite.yaml", *flags)


def restore_results(release, out, shop_url):
    """The folder that the release's `--out` named."""
    restore_sqlite(release / "evaluation" / "runs.sql", out / "data", shop_url)
    shutil.copy(release / "evaluation" / "results.jsonl", out)
    return out
