"""A tiny encoder learns made-up words, which no ranking could know beforehand."""

import asyncio
import json
from dataclasses import astuple
from pathlib import Path

import numpy as np
import pytest
import torch
import yaml
from transformers import BertConfig, BertModel, BertTokenizer
from typer.testing import CliRunner

from treecall.cli import app
from treecall.cli.train import summary
from treecall.config import RetrievalConfig
from treecall.errors import ConfigError
from treecall.learning.retriever.pairs import Pair
from treecall.learning.retriever.scoring import Quality, Scores, embed_tools
from treecall.learning.retriever.student import candidates
from treecall.learning.retriever.training import Outcome, train_retriever
from treecall.retriever import Retriever
from treecall.retriever.encoder import Encoder
from treecall.tools import Tool

SLANG = {"weather": "blorp", "movies": "zind", "invoices": "quab", "flights": "frell", "music": "snode"}
FILLERS = [f"filler{letter}" for letter in "abcdefghijklmnopqrst"]
TOOLS = {name: Tool(name=name, source="api", method="GET", path=f"/{name}") for name in SLANG}
PAIRS = [
    Pair(f"{word} {filler}", frozenset([name]), "") for name, word in SLANG.items() for filler in FILLERS
]


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("encoder")
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *SLANG, *SLANG.values(), *FILLERS]
    BertTokenizer(vocab={word: at for at, word in enumerate(words)}).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    BertModel(BertConfig(vocab_size=len(words), **sizes)).save_pretrained(folder)
    return str(folder)


def test_the_command_trains_an_encoder_that_its_config_line_puts_to_use(encoder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    paths = {f"/{name}": {"get": {"operationId": name}} for name in SLANG}
    Path("api.json").write_text(json.dumps({"openapi": "3.1.0", "paths": paths}))
    settings = {"sources": [{"name": "api", "openapi": "api.json"}], "retrieval": {"encoder": encoder}}
    Path("treecall.yaml").write_text(yaml.safe_dump(settings))
    Path("pairs.csv").write_text("query,tool\n" + "".join(f"{p.query},{min(p.tools)}\n" for p in PAIRS))

    result = CliRunner().invoke(
        app, "train retriever --pairs pairs.csv --out tuned --learning-rate 0.01", catch_exceptions=False
    )

    assert "Trained on 80 queries. Scores on 20 others" in result.stdout
    assert "The ranking got better" in result.stdout
    config = RetrievalConfig(**yaml.safe_load(result.stdout.rpartition("\n\n")[2])["retrieval"])

    async def firsts():
        retriever = Retriever(list(TOOLS.values()), config, tmp_path / "index")
        return [(await retriever.search(word, 1))[0].tool.name for word in SLANG.values()]

    assert asyncio.run(firsts()) == list(SLANG)


def test_the_encoder_itself_learns_and_gets_a_mix_of_its_own(encoder, tmp_path):
    outcome = train_retriever(encoder, TOOLS, PAIRS, tmp_path, encoder_epochs=120, learning_rate=1e-8)

    assert outcome.after.encoder.ndcg_1 > outcome.before.encoder.ndcg_1 + 30
    assert Encoder(str(tmp_path)).mix != Encoder(encoder).mix


def test_right_tools_and_their_twins_are_never_negatives(encoder, tmp_path, caplog):
    twin = Tool(name="Weather", source="api", method="GET", path="/weather")
    tools = [TOOLS["weather"], TOOLS["movies"], twin]
    pairs = [Pair(pair.query, frozenset(["weather", "movies"]), "") for pair in PAIRS]
    train_retriever(encoder, {tool.name: tool for tool in tools}, pairs, tmp_path, encoder_epochs=0)

    # With no wrong tool there is nothing to learn.
    before, after = (embed_tools(Encoder(name), tools) for name in (encoder, str(tmp_path)))
    assert np.allclose(before, after, atol=1e-5)
    assert "No training query names 1 of the 3 tools" in caplog.text


def test_the_hard_negative_is_the_best_ranked_wrong_tool():
    similarities = torch.tensor([[0.9, 0.1, 0.8, 0.7, 0.2]])
    right = torch.tensor([[True, False, True, False, False]])
    assert candidates(similarities, right, 1).tolist() == [0, 2, 3]


def test_a_folder_with_files_is_left_alone(encoder, tmp_path):
    (tmp_path / "config.json").write_text("mine")
    with pytest.raises(ConfigError, match="is not empty"):
        train_retriever(encoder, TOOLS, PAIRS, tmp_path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


def test_scores_are_as_worked_out_by_hand():
    pairs = [Pair("", frozenset("a"), ""), Pair("", frozenset("bz"), "")]
    second = (1 / np.log2(3)) / (1 + 1 / np.log2(3))
    assert astuple(Scores.of(["abc", "abc"], pairs)) == pytest.approx((50, 50 + 50 * second, 50))


def test_a_worse_ranking_is_called_worse_even_if_the_encoder_alone_gained():
    low, high = Scores(50, 60, 70), Scores(60, 70, 80)
    assert "got worse" in summary(Outcome(80, 20, Quality(low, high), Quality(high, low)), Path("tuned"))
