"""The tuning experiment in miniature, with SmolLM2-135M. It checks the path, and not the quality."""

import json
import logging

import openai
import pytest
from transformers import AutoTokenizer
from typer.testing import CliRunner

from tests.support import services
from tests.support.rig import service
from treecall.cli import app
from treecall.config import load_config, parse_config
from treecall.errors import ConfigError
from treecall.learning.data.rows import Row, read_rows, write_rows
from treecall.learning.model import tuning
from treecall.learning.model.scoring import losses
from treecall.learning.model.sequences import Tokenizing
from treecall.models.engines.engine import Message
from treecall.opening import open_runtime

pytestmark = pytest.mark.live

RECIPE = tuning.Recipe(services.MODEL, epochs=4, learning_rate=1e-3, batch=1, rank=4, max_tokens=500, seed=0)
PROMPT = [{"role": "user", "content": "Pick one."}]


def reply(text):
    return [{"role": "assistant", "content": text}]


def test_the_experiment(tuned):
    folder, report = tuned
    rows = read_rows(folder / "sft.jsonl")[:2]

    assert report["all"]["variants"][0]["scored"] == 1
    assert sum(losses(rows, services.MODEL, folder / "model/sft")) < sum(losses(rows, services.MODEL, None))


async def test_vllm_serves_the_adapter_behind_treecall(tuned, vllm, world):
    folder, _ = tuned
    overrides = {"model": {"url": vllm.url, "name": "sft", "dialect": "json"}, "sources": [world.source]}
    config = load_config(
        folder / "treecall.yaml", overrides | {"retrieval": {"k": 7}, "budget": {"model_calls": 1}}
    )
    async with service(config) as url, openai.AsyncOpenAI(base_url=f"{url}/v1", api_key="-") as sdk:
        question = {"role": "user", "content": "What is the country code of Kenya?"}
        completion = await sdk.chat.completions.create(model="treecall", messages=[question])

    assert completion.choices[0].message.content
    assert completion.usage.completion_tokens > 0


async def test_vllm_does_a_task_with_a_table_adapter(vllm, world, tmp_path):
    model = {"url": vllm.url, "profile": "small"}
    config = parse_config({"model": model, "sources": [world.source], "data_dir": str(tmp_path)})
    async with open_runtime(config) as runtime:
        run = await runtime.wait(
            await runtime.start([Message("user", "Which time zone is the city of Kisumu in?")])
        )
        assert runtime.model.engine.capabilities.table_adapter

    assert (run.status, run.result.rows) == ("completed", [["Africa/Nairobi"]])


def test_dpo_resumes_after_an_interruption_and_can_be_merged(tmp_path, monkeypatch, caplog):
    record = {"prompt": PROMPT, "chosen": reply("Pears."), "rejected": reply("Apples.")}
    (tmp_path / "pairs.jsonl").write_text(json.dumps(record))
    pairs, out = read_rows(tmp_path / "pairs.jsonl", "chosen"), tmp_path / "dpo"

    def interrupt(*_, **__):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(tuning, "_SECONDS_BETWEEN_CHECKPOINTS", 0)
        patch.setattr(tuning._Pace, "on_save", interrupt)
        tuning.train("dpo", pairs, RECIPE, None, out)
    with pytest.raises(ConfigError, match="another data"):
        tuning.train("dpo", pairs * 2, RECIPE, None, out)
    caplog.set_level(logging.INFO, "treecall")
    tuning.train("dpo", pairs, RECIPE, None, out)
    tuning.merge(services.MODEL, out, tmp_path / "merged")

    rows = [Row(prompt=PROMPT, completion=record[side]) for side in ("chosen", "rejected")]
    before, after = losses(rows, services.MODEL, None), losses(rows, str(tmp_path / "merged"), None)
    assert "Going on from step 1" in caplog.text
    assert after[0] - after[1] < before[0] - before[1]


def test_a_row_has_the_same_loss_whatever_was_scored_before_it():
    other = [{"role": "user", "content": "Pick one of these fruits."}]
    rows = [
        Row(prompt=prompt, completion=reply(text))
        for prompt, text in [(PROMPT, "Pears"), (PROMPT, "Plums, please"), (other, "Pears")]
    ]

    backwards = losses(rows[::-1], services.MODEL, None)

    assert losses(rows, services.MODEL, None) == pytest.approx(backwards[::-1], rel=0.05)


def test_only_the_reply_is_taught_where_a_template_moves_the_system_message():
    tokenizer = AutoTokenizer.from_pretrained(services.MODEL)
    tokenizer.chat_template = (
        "{% for m in messages[1:] %}{% if m.role == 'assistant' %}{{ m.content }}<|im_end|>{% else %}"
        "[{{ messages[0].content if loop.last }} {{ m.content }}]{% endif %}{% endfor %}"
    )
    row = Row(
        prompt=[{"role": "system", "content": "Be brief, and be kind."}, *PROMPT], completion=reply("Pears")
    )
    parts = map(tokenizer.decode, Tokenizing(tokenizer).split(row.asked, row.taught))

    assert list(parts) == ["[Be brief, and be kind. Pick one.]", "Pears<|im_end|>"]


def test_select_drops_the_easiest_and_the_hardest_rows(tmp_path):
    asked = [{"role": "user", "content": "What is the capital of France?"}]
    replies = "The capital of France is Paris.", "Paris, which lies on the Seine.", "Zq vlorp 7 xx."
    write_rows(tmp_path / "all.jsonl", ({"prompt": asked, "completion": reply(text)} for text in replies))
    flags = "--model", services.MODEL, "--high", "70", "--out", str(tmp_path / "kept.jsonl")
    result = CliRunner().invoke(app, ["data", "select", str(tmp_path / "all.jsonl"), *flags])

    assert result.stdout.startswith("Kept 1 of 3")
    assert [row.taught.content for row in read_rows(tmp_path / "kept.jsonl")] == [replies[1]]
