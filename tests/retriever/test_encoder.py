import hashlib
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from treecall.config import RetrievalConfig
from treecall.errors import ConfigError
from treecall.retriever.backends.onnx_bert import OnnxBert
from treecall.retriever.backends.torch_model import TorchModel
from treecall.retriever.encoder import Encoder, load_encoder, usual_prompts

DEFAULT = RetrievalConfig().encoder
TRAINED = Path(__file__).parents[1] / "release/fixtures/0.1.0/retriever/encoder"
TEXTS = [
    "Who directed Alien?",
    "",
    "  id \n",
    "¿Dónde está mi PEDIDO? 注文を取り消す 🙂",
    "a literal [SEP] or </s>",
    "list the orders of a customer " * 120,
    *(f"get order {'item ' * count}" for count in range(20)),
]


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(TRAINED, tmp_path / "encoder")


def edit(file, **changes):
    file.write_text(json.dumps(json.loads(file.read_text()) | changes))


def assert_agrees(name, backend):
    encoder, reference = Encoder(str(name)), TorchModel(str(name), usual_prompts(str(name)))
    assert isinstance(encoder._backend, backend)
    np.testing.assert_allclose(encoder.encode_queries(TEXTS), reference.encode(TEXTS, "query"), atol=1e-5)
    np.testing.assert_allclose(encoder.encode_tools(TEXTS), reference.encode(TEXTS, "document"), atol=1e-5)
    for word in ("order", "pedido", "kubernetes"):
        assert encoder._backend.count_pieces(word) == reference.count_pieces(word)


@pytest.mark.parametrize("name", [DEFAULT, RetrievalConfig().encoder_for_other_languages, TRAINED])
def test_the_vectors_are_those_of_sentence_transformers(name):
    assert_agrees(name, OnnxBert)


@pytest.mark.parametrize(
    ("file", "changes", "backend"),
    [
        ("1_Pooling/config.json", {"pooling_mode": "cls"}, OnnxBert),
        ("config_sentence_transformers.json", {"prompts": {"query": "get ", "document": "list "}}, OnnxBert),
        ("config_sentence_transformers.json", {"prompts": {"passage": "list "}}, OnnxBert),
        ("sentence_bert_config.json", {"max_seq_length": 8}, OnnxBert),
        ("1_Pooling/config.json", {"pooling_mode": "max"}, TorchModel),
        ("config.json", {"hidden_act": "relu"}, TorchModel),
        ("tokenizer_config.json", {"do_lower_case": False}, TorchModel),
        ("3_Dense/config.json", {"activation_function": "torch.nn.modules.activation.Tanh"}, TorchModel),
    ],
)
def test_a_setting_is_followed_or_left_to_sentence_transformers(folder, file, changes, backend):
    edit(folder / file, **changes)
    assert_agrees(folder, backend)


def test_an_e5_model_gets_its_prefixes(folder):
    assert_agrees(folder.rename(folder.with_name("e5-small")), OnnxBert)


def test_threads_give_the_same_vectors(monkeypatch):
    encoder = load_encoder(DEFAULT)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    alone = encoder.encode_tools(TEXTS)
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    np.testing.assert_array_equal(encoder.encode_tools(TEXTS), alone)


def test_no_texts_give_no_vectors():
    assert load_encoder(DEFAULT).encode_queries([]).shape == (0, 384)


def test_the_default_needs_no_torch_and_sends_no_telemetry():
    program = f"""
import os, sys, treecall.server
from treecall.retriever.encoder import load_encoder
load_encoder({DEFAULT!r}).encode_queries(["hello"])
print(os.environ["ORT_DISABLE_TELEMETRY"], *{{"torch", "transformers"}} & set(sys.modules))
"""
    environment = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    assert subprocess.check_output([sys.executable, "-c", program], env=environment).split() == [b"1"]


def test_a_folder_is_read_again_only_when_it_changes(folder, monkeypatch):
    for file in folder.rglob("*"):
        os.utime(file, (0, 0))
    first = load_encoder(str(folder))
    with monkeypatch.context() as patch:
        patch.delattr(hashlib, "file_digest")
        assert load_encoder(str(folder)) is first
    edit(folder / "1_Pooling/config.json", pooling_mode="cls")
    assert load_encoder(str(folder)).fingerprint != first.fingerprint


def test_a_loaded_encoder_outlives_its_files(folder):
    encoder = Encoder(str(folder))
    before = encoder.encode_queries(TEXTS)
    for file in folder.rglob("*.safetensors"):
        file.write_bytes(b"cut")
    np.testing.assert_array_equal(encoder.encode_queries(TEXTS), before)
    with pytest.raises(ConfigError, match="Cannot load the encoder"):
        Encoder(str(folder))


def test_a_model_that_cannot_be_downloaded_says_so(monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(ConfigError, match="Hub cannot be reached"):
        Encoder("nobody/no-such-encoder")
