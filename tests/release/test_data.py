"""The data sets that a release made, and the templates that they came from."""

import json

import pytest

from tests.release.evaluating import write_config
from tests.release.harness import treecall
from tests.release.releases import differences, read_lines


@pytest.mark.parametrize("name", ["sft-native.jsonl", "sft-json.jsonl", "pairs.jsonl"])
async def test_a_data_set_is_read_whole(release, tmp_path, name):
    data, suite, out = release / "data" / name, tmp_path / "suite.json", tmp_path / "out.jsonl"
    suite.write_text(json.dumps({"tasks": [{"id": "other", "input": "Something else entirely."}]}))
    await treecall("data", "overlap", data, "--suite", suite, "--out", out)

    assert read_lines(out)
    assert differences(read_lines(data), read_lines(out)) == []


async def test_rows_are_still_matched_with_the_suite_that_was_made_beside_them(release, tmp_path):
    folder, out = release / "data", tmp_path / "out.jsonl"
    await treecall(
        "data", "overlap", folder / "sft-json.jsonl", "--suite", folder / "suite.json", "--out", out
    )

    assert read_lines(out) == []


async def test_the_templates_make_the_same_tasks(rig, release):
    folder, out = release / "data", rig.folder / "suite.json"
    flags = "--count", 2, "--config", write_config(rig), "--out", out
    await treecall("data", "suite", folder / "templates.yaml", *flags)

    then, now = (json.loads(file.read_text()) for file in (folder / "suite.json", out))
    assert differences(then, now) == []
