import json

import pytest
from typer.testing import CliRunner

from treecall.cli import app

LONG = "one two three four five six seven eight nine ten"
TESTS = ["What is the weather in Oslo today?", f"Count {LONG} and then sing a lullaby about owls and rivers"]
TASKS = ["Today, what's the weather in Oslo?", f"Bill the plumber for invoices {LONG}", "Rent me a kayak."]


def test_a_report_finds_rewordings_by_embedding_and_quotations_by_n_grams(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    labels = {"kind": "single", "domain": "boats", "offered": "rent sell"}
    rows = (json.dumps({"prompt": task, "completion": "Yes.", **labels}) for task in TASKS)
    (tmp_path / "sft.jsonl").write_text("\n".join(rows))
    suite = {"tasks": [{"id": f"t{at}", "input": test} for at, test in enumerate(TESTS)]}
    (tmp_path / "test.json").write_text(json.dumps(suite))
    words = ["data", "report", "sft.jsonl", "--suite", "test.json", "--out", "clean.jsonl"]
    report = CliRunner().invoke(app, words, catch_exceptions=False).stdout

    assert "Rows by kind: single 3" in report and "2 tools in 1 domains" in report
    assert "0 tasks have most of their word pairs" in report
    assert "1 tasks share ten words" in report and "1 tasks are within a cosine" in report
    assert json.loads((tmp_path / "clean.jsonl").read_text())["prompt"][0]["content"] == TASKS[2]


@pytest.mark.parametrize("command", ["report", "overlap"])
def test_every_turn_counts_in_the_rows_and_in_the_tests(tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "all_apis.csv").write_text("类名,api_info\nSky,description = 'Weather.'", encoding="utf-8")
    dialogue = [{"role": "User", "text": text} for text in ("Hello.", TESTS[0])]
    dialogue.append({"role": "API", "api_name": "Sky", "param_dict": {}, "result": {}})
    (tmp_path / "test.jsonl").write_text("\n".join(map(json.dumps, dialogue)))
    rows = [
        {"prompt": "...", "task": "In Celsius.", "earlier_tasks": [TESTS[0]]},
        {"prompt": [{"role": "user", "content": text} for text in (TASKS[2], TESTS[0])]},
        {"prompt": TASKS[2]},
    ]
    (tmp_path / "sft.jsonl").write_text("\n".join(json.dumps(row | {"completion": "Yes."}) for row in rows))
    words = ["data", command, "sft.jsonl", "--suite", "test.jsonl", "--out", "clean.jsonl"]
    CliRunner().invoke(app, words, catch_exceptions=False)

    assert len(json.loads((tmp_path / "clean.jsonl").read_text())["prompt"]) == 1
