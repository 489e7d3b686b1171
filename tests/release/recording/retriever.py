"""Trains a tiny encoder with random weights on made-up words, which no ranking could know beforehand."""

import json
import shutil

import torch
from transformers import BertConfig, BertModel, BertTokenizer

from tests.release.harness import treecall
from tests.release.searching import best_tools

SLANG = {"weather": "blorp", "movies": "zind", "invoices": "quab", "flights": "frell", "music": "snode"}
FILLERS = [f"filler{letter}" for letter in "abcdefghijklmnopqrst"]


async def record(release, scratch):
    folder, stock = release / "retriever", scratch / "stock"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *SLANG, *SLANG.values(), *FILLERS]
    BertTokenizer(vocab={word: at for at, word in enumerate(words)}).save_pretrained(stock)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    BertModel(BertConfig(vocab_size=len(words), max_position_embeddings=64, **sizes)).save_pretrained(stock)

    api = folder / "api.json"
    paths = {f"/{name}": {"get": {"operationId": name}} for name in SLANG}
    api.write_text(json.dumps({"openapi": "3.1.0", "paths": paths}) + "\n")
    config, pairs = scratch / "train.json", scratch / "pairs.csv"
    settings = {"sources": [{"name": "api", "openapi": str(api)}], "retrieval": {"encoder": str(stock)}}
    config.write_text(json.dumps(settings))
    pairs.write_text("query,tool\n" + "".join(f"{SLANG[t]} {one},{t}\n" for t in SLANG for one in FILLERS))
    flags = "--config", config, "--pairs", pairs, "--learning-rate", 0.01
    await treecall("train", "retriever", *flags, "--out", folder / "encoder")

    learnt = {word: tool for tool, word in SLANG.items()}
    assert await best_tools(api, stock, learnt, scratch) != learnt
    assert await best_tools(api, folder / "encoder", learnt, scratch) == learnt
    (folder / "learnt.json").write_text(json.dumps(learnt) + "\n")
