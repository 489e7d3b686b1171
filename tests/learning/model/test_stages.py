"""Training on a tiny random model, with held-out scores."""

import json

import pytest
from safetensors.torch import load_file
from typer.testing import CliRunner

from tests.support.tiny import build_model
from treecall.cli import app
from treecall.learning.data.rows import read_rows, write_rows
from treecall.learning.model.stages import spare, task_of


def rows(reply, count=24):
    return [
        {
            "prompt": [{"role": "user", "content": f"task {n}"}],
            "completion": [{"role": "assistant", "content": reply}],
        }
        for n in range(count)
    ]


@pytest.fixture
def train(tmp_path):
    def run(*flags):
        write_rows(tmp_path / "sft.jsonl", rows("pears"))
        files = (
            "--model",
            build_model(tmp_path / "m"),
            "--sft",
            tmp_path / "sft.jsonl",
            "--out",
            tmp_path / "out",
        )
        result = CliRunner().invoke(
            app, list(map(str, ["train", "model", *files, "--learning-rate", 0.01, *flags]))
        )
        assert result.exit_code == 0, result.output
        return result.stdout

    return run


def test_a_stage_that_helps_is_recommended(train, tmp_path):
    said = train("--layers", 1)

    assert "On 4 held-out rows" in said and "The best is sft." in said and "model serve" in said
    assert {name.split(".")[4] for name in load_file(tmp_path / "out/sft/adapter_model.safetensors")} == {"3"}


def test_a_stage_that_does_harm_is_not_handed_over(train, tmp_path):
    write_rows(tmp_path / "other.jsonl", rows("zq" * 8, 3))
    said = train("--held-out", tmp_path / "other.jsonl", "--epochs", 4)

    assert json.loads((tmp_path / "out/scores.json").read_text())
    assert "did harm" in said and "Keep the model as it was." in said and "model serve" not in said


def test_a_task_is_held_out_whole_or_not_at_all(tmp_path):
    write_rows(tmp_path / "rows.jsonl", rows("a", 200) + rows("b", 200))
    known = read_rows(tmp_path / "rows.jsonl")

    assert (len(spare(known)), len(set(map(task_of, spare(known))))) == (20, 10)
    assert spare(known[:19]) == []
