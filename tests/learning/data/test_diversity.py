import json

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
