"""Runs the suite with `--record`, and keeps the recording and the results folder."""

import shutil

from tests.release.dumps import dump_sqlite
from tests.release.evaluating import URL, evaluate, rig_at_the_recorded_url
from tests.release.releases import read_lines


async def record(release, scratch):
    folder, out = release / "evaluation", scratch / "out"
    async with rig_at_the_recorded_url(scratch) as rig:
        await evaluate(rig, release, out, "--record", scratch / "recording.jsonl")
    for file in (scratch / "recording.jsonl", out / "results.jsonl", out / "report.json"):
        shutil.copy(file, folder)
    dump_sqlite(out / "data", folder / "runs.sql", URL)
    solved = [line["task"] for line in read_lines(out / "results.jsonl") if not line["misses"]]
    assert solved == ["price", "order", "order"], solved
