"""Makes a data set of each kind with `treecall data`."""

from tests.release.evaluating import restore_results, write_config
from tests.release.harness import new_rig, treecall


async def record(release, scratch):
    folder = release / "data"
    async with new_rig(scratch) as rig:
        results = restore_results(release, scratch / "out", rig.shop_url)
        config = "--config", write_config(rig)
        templates = folder / "templates.yaml", "--count", 2, *config
        for dialect in ("native", "json"):
            out = folder / f"sft-{dialect}.jsonl"
            await treecall("data", "templates", *templates, "--dialect", dialect, "--out", out)
        await treecall("data", "suite", *templates, "--out", folder / "suite.json")
        await treecall("data", "pairs", "--evaluation", results, *config, "--out", folder / "pairs.jsonl")
