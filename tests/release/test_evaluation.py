"""A release's suite, recording and results folder."""

import json

from tests.release.evaluating import URL, evaluate, restore_results, rig_at_the_recorded_url, write_config
from tests.release.harness import treecall
from tests.release.releases import differences, read_lines


def verdicts(results):
    lines = read_lines(results)
    return [(one["task"], one["variant"], one["error"], one["status"], not one["misses"]) for one in lines]


async def test_the_recording_replays_to_the_same_verdicts_with_no_call(rig, release):
    folder, out = release / "evaluation", rig.folder / "out"
    await evaluate(rig, release, out, "--replay", folder / "recording.jsonl")

    assert verdicts(out / "results.jsonl") == verdicts(folder / "results.jsonl")
    assert rig.shop.received == []


async def test_the_same_command_keeps_every_result_and_makes_the_same_report(release, tmp_path):
    out = restore_results(release, tmp_path / "out", URL)
    async with rig_at_the_recorded_url(tmp_path) as rig:
        await evaluate(rig, release, out)

    assert len(rig.model.requests) == 0, "tasks were run again, so their results' keys have changed"
    then, now = (json.loads((one / "report.json").read_text()) for one in (release / "evaluation", out))
    assert differences(then, now) == []


async def test_the_results_folder_still_gives_its_preference_pairs(rig, release):
    out, pairs = restore_results(release, rig.folder / "out", rig.shop_url), rig.folder / "pairs.jsonl"
    await treecall("data", "pairs", "--evaluation", out, "--config", write_config(rig), "--out", pairs)

    def choices(file):
        return [{key: row[key] for key in ("task", "chosen", "rejected")} for row in read_lines(file)]

    assert choices(pairs)
    assert differences(choices(release / "data" / "pairs.jsonl"), choices(pairs)) == []
