"""A converted model computes what transformers does, and is converted once."""

import json
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import gguf
import numpy as np
import pytest
import torch
import transformers
from tokenizers import Tokenizer, decoders, models, normalizers, trainers

from tests.support.tiny import adapter_for, ask, build_model, greedy, log_chances
from treecall.errors import ModelError
from treecall.models.engines.embedded.llamacpp import conversion, quantization
from treecall.models.engines.embedded.llamacpp.checkpoint import read_tensor, tensors_in

TEXT = "long enough for the positions to matter " * 4
CLOSE = 0.1
LLAMA3 = {
    "factor": 8.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 64,
}


def convert(folder, to="f16", stop=None):
    return conversion.converted_model("tiny", folder, to, stop or threading.Event())


async def distance(engine, folder, adapter=None):
    """The most that the log-probabilities of the ten likeliest next tokens differ from transformers'."""
    await engine.start()
    tokens, expected = log_chances(folder, TEXT, adapter)
    reply = await engine._backend.server.ask("/completion", {"prompt": tokens, "n_predict": 1, "n_probs": 10})
    likeliest = reply["completion_probabilities"][0]["top_logprobs"]
    return max(abs(one["logprob"] - expected[one["id"]]) for one in likeliest)


@pytest.mark.parametrize(
    "options",
    [
        {"kind": "SmolLM3"},
        {"head_dim": 32},
        {"rope_parameters": {"rope_type": "llama3", "rope_theta": 500.0, **LLAMA3}},
        {"rope_parameters": {"rope_type": "linear", "rope_theta": 500.0, "factor": 2.0}},
    ],
    ids=["smollm3", "wide heads", "llama3", "linear"],
)
async def test_each_architecture_computes_the_same(open_engine, tmp_path, options):
    folder = build_model(tmp_path, **options)
    assert await distance(open_engine(folder), folder) < CLOSE


async def test_shards_of_bfloat16(open_engine, folder, tmp_path):
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.safetensors"))
    model = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.bfloat16)
    model.save_pretrained(tmp_path, max_shard_size="100KB")
    assert await distance(open_engine(tmp_path), tmp_path) < CLOSE


async def test_a_sentencepiece_vocabulary_splits_the_same(open_engine, tmp_path):
    backend = Tokenizer(models.BPE(unk_token="<unk>", byte_fallback=True))
    backend.normalizer = normalizers.Sequence([normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")])
    backend.decoder = decoders.Sequence(
        [decoders.Replace("▁", " "), decoders.ByteFallback(), decoders.Fuse()]
    )
    first = ["<unk>", "<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256))]
    backend.train_from_iterator(TEXT.split(), trainers.BpeTrainer(vocab_size=310, special_tokens=first))
    written = json.loads(backend.to_str())
    backend = Tokenizer.from_str(json.dumps(written | {"added_tokens": written["added_tokens"][:3]}))
    engine, text = (
        open_engine(build_model(tmp_path, backend=backend), engine="llamacpp"),
        "the long matters, é",
    )
    await engine.start()

    assert (await engine._backend.server.ask("/tokenize", {"content": text}))["tokens"] == backend.encode(
        text
    ).ids


@pytest.mark.parametrize(
    "options", [{}, {"use_rslora": True, "alpha_pattern": {"k_proj": 2}, "lora_alpha": 5}]
)
async def test_an_adapter_computes_the_same_and_names_its_model(open_engine, folder, tmp_path, options):
    adapter = adapter_for(folder, tmp_path, **options)
    engine = open_engine(None, adapter=adapter)
    assert await distance(engine, folder, adapter) < CLOSE < await distance(engine, folder) / 10


async def test_an_adapter_goes_onto_a_gguf(open_engine, folder, tmp_path):
    adapter = adapter_for(folder, tmp_path)
    assert await distance(open_engine(convert(folder), adapter=adapter), folder, adapter) < CLOSE


async def test_an_adapter_that_is_more_than_lora_runs_on_transformers(open_engine, folder, tmp_path):
    adapter = adapter_for(folder, tmp_path, use_dora=True)
    completion = await open_engine(adapter=adapter).complete(ask(TEXT))
    assert completion.text == greedy(folder, TEXT, adapter=adapter)


async def test_another_models_adapter_is_refused(open_engine, tmp_path):
    adapter = adapter_for(build_model(tmp_path / "wide", hidden_size=128), tmp_path / "adapter")
    with pytest.raises(ModelError, match=r"does not fit this model; name .*wide"):
        await open_engine(adapter=adapter).start()


@pytest.mark.parametrize(("to", "most_error"), [("q4_k_m", 0.08), ("q4_0", 0.1), ("q8_0", 0.01)])
async def test_rounding_stays_close_and_loads(open_engine, tmp_path, to, most_error):
    folder = build_model(
        tmp_path, hidden_size=256, intermediate_size=288, num_hidden_layers=1, tie_word_embeddings=True
    )
    stored = {tensor.name: tensor for tensor in gguf.GGUFReader(convert(folder, to)).tensors}
    tensor = stored["blk.0.ffn_up.weight"]
    exact = read_tensor(tensors_in([folder / "model.safetensors"])["model.layers.0.mlp.up_proj.weight"])

    assert to.upper().startswith(tensor.tensor_type.name)
    assert np.linalg.norm(
        gguf.dequantize(tensor.data, tensor.tensor_type) - exact
    ) < most_error * np.linalg.norm(exact)
    assert (await open_engine(folder, quantization=to).complete(ask("hi", schema={"const": 1}))).text == "1"


def test_it_is_done_once_even_by_two_at_a_time_and_again_after_a_change(folder, tmp_path, monkeypatch):
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    writes, write = [], conversion._write_weights
    monkeypatch.setattr(conversion, "_write_weights", lambda *given: writes.append(write(*given)))
    with ThreadPoolExecutor(2) as threads:
        (first,) = set(threads.map(convert, [tmp_path] * 3))
    assert len(writes) == 1

    (tmp_path / "chat_template.jinja").write_text("{{ messages[0].content }}")
    assert convert(tmp_path) != first


def test_an_interrupted_conversion_leaves_no_model(folder, made, monkeypatch):
    stop, quantize = threading.Event(), quantization.quantize
    with monkeypatch.context() as patch, pytest.raises(ModelError, match="stopped"):
        patch.setattr(quantization, "quantize", lambda *given: stop.set() or quantize(*given))
        convert(folder, stop=stop)
    assert not [file for file in (made / "models").iterdir() if file.suffix != ".lock"]

    whole = (file := convert(folder)).read_bytes()
    file.rename(file.with_suffix(".partial"))  # As a `kill -9` would leave it.
    assert convert(folder).read_bytes() == whole
