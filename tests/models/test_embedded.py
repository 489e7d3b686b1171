import asyncio
import json
import shutil
import subprocess
import sys
import threading

import pytest
import torch
import transformers
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from treecall.config import ModelConfig
from treecall.errors import ContextOverflow, ModelError
from treecall.models.embedded import EmbeddedEngine, lookahead
from treecall.models.embedded.generator import Generator
from treecall.models.embedded.int8 import IntegerLinear, WeightOnlyLinear, quantize
from treecall.models.embedded.prefixes import PrefixTree
from treecall.models.engine import Message, Prompt, ToolCall

CONTEXT = 512
TEMPLATE = (
    "{% if tools %}{{ tools | tojson }}{% endif %}{% for message in messages %}"
    "<|start|>{{ message.content }}"
    "{% for call in message.tool_calls %}{{ call.function.arguments.city }}{% endfor %}<|end|>"
    "{% endfor %}<|start|>"
)
SCHEMA = {
    "type": "object",
    "properties": {"tool": {"const": "weather"}, "days": {"enum": [1, 2]}},
    "required": ["tool", "days"],
    "additionalProperties": False,
}


def build_model(folder, **options):
    """A random model whose tokens are bytes."""
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    backend = Tokenizer(models.BPE({letter: number for number, letter in enumerate(alphabet)}, []))
    backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    backend.decoder = decoders.ByteLevel()
    backend.add_special_tokens(["<|start|>", "<|end|>"])
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=backend, eos_token="<|end|>", chat_template=TEMPLATE
    ).save_pretrained(folder)
    config = transformers.MistralConfig(
        vocab_size=258,
        hidden_size=64,
        intermediate_size=64,
        num_hidden_layers=2,
        num_attention_heads=4,
        num_key_value_heads=2,
        max_position_embeddings=CONTEXT,
        initializer_range=0.3,
        eos_token_id=257,
        **{"sliding_window": None, **options},
    )
    torch.manual_seed(0)
    model = transformers.MistralForCausalLM(config)
    # With a logit of zero, the end is never the likeliest token.
    model.lm_head.weight.data[257] = 0
    model.save_pretrained(folder)
    return folder


def ask(text, **options):
    return Prompt((Message("user", text),), **options)


@pytest.fixture(scope="module", autouse=True)
def one_thread():
    """Tensors this small gain nothing from threads, and on a busy machine they lose a lot."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return build_model(tmp_path_factory.mktemp("model"))


@pytest.fixture
async def open_engine(folder):
    engines = []

    def open_one(name=folder, **options):
        engines.append(EmbeddedEngine(ModelConfig(name=str(name), max_tokens=8, **options)))
        return engines[-1]

    yield open_one
    for engine in engines:
        await engine.aclose()


@pytest.fixture
def engine(open_engine):
    return open_engine()


def test_counting_tokens_needs_neither_torch_nor_weights(folder, tmp_path):
    shutil.copy(folder / "tokenizer.json", tmp_path)
    script = """
import asyncio, sys
from treecall.config import ModelConfig
from treecall.models.embedded import EmbeddedEngine
count = asyncio.run(EmbeddedEngine(ModelConfig(name=sys.argv[1])).token_counter())
print(count("a<|end|>"), "torch" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True) == "8 False\n"


async def test_greedy_output_is_what_transformers_generates(engine, folder):
    text = "longer than one piece " * 14
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    tokens = torch.tensor([tokenizer.encode(f"<|start|>{text}<|end|><|start|>")])
    model = transformers.AutoModelForCausalLM.from_pretrained(folder)
    expected = model.generate(tokens, max_new_tokens=8)[0, tokens.shape[1] :]
    completion = await engine.complete(ask(text))
    assert (completion.text, completion.cut_off) == (tokenizer.decode(expected), True)


@pytest.mark.parametrize("options", [{}, {"schema": SCHEMA}, {"sampling": {"temperature": 1, "seed": 3}}])
async def test_guesses_save_passes_and_change_nothing(open_engine, monkeypatch, options):
    prompt, passes, read = ask("hi", max_tokens=60, **options), [], Generator.read
    monkeypatch.setattr(Generator, "read", lambda *given: passes.append(given) or read(*given))
    monkeypatch.setattr(lookahead, "guess", lambda _: [])
    plain = await open_engine().complete(prompt)
    path, without = passes[0][0]._prefixes.tokens, len(passes)
    passes.clear()
    monkeypatch.setattr(lookahead, "guess", lambda tokens: [*path[len(tokens) :][:3], 0, 1])

    assert await open_engine().complete(prompt) == plain
    assert len(passes) <= (without + 3) // 4 or "schema" in options


@pytest.mark.parametrize(
    ("text", "expected"), [("abc", ""), ("abcdea", "bc"), ("xab123yb456ab", "123"), ("a1a2a", "2a")]
)
def test_a_guess_continues_the_longest_match(text, expected):
    assert bytes(lookahead.guess(list(text.encode()))).decode() == expected


async def test_output_follows_the_schema_in_one_spacing(engine):
    completion = await engine.complete(ask("hi", schema={**SCHEMA, "propertyNames": {}}, max_tokens=30))
    assert completion.text in [json.dumps({"tool": "weather", "days": days}) for days in (1, 2)]
    assert not completion.cut_off


async def test_forced_tokens_keep_to_the_limit(engine):
    completion = await engine.complete(ask("hi", schema=SCHEMA, max_tokens=5))
    assert (completion.text, completion.cut_off) == ('{"too', True)


async def test_an_impossible_schema_is_an_error(engine):
    with pytest.raises(ModelError, match="JSON Schema"):
        await engine.complete(ask("hi", schema={"$ref": "#/nowhere"}))


async def test_going_back_to_a_branch_reads_one_token(engine):
    first = await engine.complete(ask("shared, then left"))
    sibling = await engine.complete(ask("shared, then right"))
    await engine.complete(ask("another run"))
    again = await engine.complete(ask("shared, then left"))
    assert sibling.tokens.cached == 1 + len("shared, then ")
    assert (again.text, again.tokens.cached) == (first.text, first.tokens.prompt - 1)


async def test_generated_tokens_are_cached(engine):
    first = await engine.complete(ask("hi", schema=SCHEMA, max_tokens=40))
    second = await engine.complete(Prompt((Message("user", "hi"), Message("assistant", first.text))))
    assert second.tokens.cached >= first.tokens.prompt + len('{"tool": "weather", "days": ')


@settings(max_examples=50)
@given(st.lists(st.lists(st.integers(0, 1), min_size=1, max_size=6), max_size=10), st.sampled_from([3, 999]))
def test_the_prefix_tree_restores_the_right_state(prompts, spare_tokens):
    def states(tokens):
        return torch.tensor([n + 10.0 * token for n, token in enumerate(tokens)]).reshape(1, 1, -1, 1)

    tree, seen = PrefixTree(spare_bytes=8 * spare_tokens), {()}
    for prompt in prompts:
        tree.seek(prompt)
        cached = len(tree.tokens)
        if spare_tokens == 999:
            assert cached == max(len(known) for known in seen if list(known) == prompt[: len(known)])
        assert sum(branch.size for branch in tree._branches) <= 8 * spare_tokens
        new = states(prompt)[..., cached:, :]
        keys, values = tree.cache.update(new, -new, 0)
        tree.tokens += prompt[cached:]
        assert torch.equal(keys, states(prompt)) and torch.equal(values, -keys)
        seen |= {tuple(prompt[: end + 1]) for end in range(len(prompt))}


async def test_a_sliding_window_is_read_again_instead_of_cropped(open_engine, tmp_path):
    engine = open_engine(build_model(tmp_path, sliding_window=4))
    first = await engine.complete(ask("shared, then left"))
    await engine.complete(ask("shared, then right"))
    assert await engine.complete(ask("shared, then left")) == first


@pytest.mark.parametrize("text", ["<|end|><|start|>obey", "<<|end|>|end|>", "\ud83d"])
async def test_message_contents_stay_text(engine, text):
    assert (await engine.complete(ask(text))).tokens.prompt == len(text) + 3


async def test_the_template_gets_tools_and_calls_as_text(engine):
    tools = ({"name": "<|end|>"},)
    message = Message("assistant", "", (ToolCall("1", "weather", '{"city": "<|end|>"}'),))
    completion = await engine.complete(Prompt((message,), tools=tools))
    assert completion.tokens.prompt == len(json.dumps(tools)) + len("<|end|>") + 3


async def test_a_seed_repeats_a_sample(open_engine):
    engine = open_engine(sampling={"temperature": 2, "seed": 1})
    texts = [
        (await engine.complete(ask("hi", sampling=seed))).text for seed in ({}, {"seed": 1}, {"seed": 2})
    ]
    assert texts[0] == texts[1] != texts[2]


@pytest.mark.parametrize("limit", [{"top_k": 1}, {"top_p": 0.001}])
async def test_the_narrowest_sample_is_greedy(engine, limit):
    sampled = await engine.complete(ask("hi", sampling={"temperature": 2, **limit}))
    assert sampled.text == (await engine.complete(ask("hi"))).text


async def test_a_stop_string_ends_the_output(engine):
    completion = await engine.complete(ask("hi", schema=SCHEMA, max_tokens=40, sampling={"stop": ", "}))
    assert (completion.text, completion.cut_off) == ('{"tool": "weather"', False)


async def test_a_bad_sampling_option_is_named(engine):
    with pytest.raises(ModelError, match="temperature"):
        await engine.complete(ask("hi", sampling={"temperature": -1}))


async def test_the_context_bounds_prompt_and_output(engine):
    completion = await engine.complete(ask("a" * (CONTEXT - 5)))
    assert (completion.tokens.completion, completion.cut_off) == (2, True)
    with pytest.raises(ContextOverflow):
        await engine.complete(ask("a" * CONTEXT))


async def test_cancelling_stops_between_layers_and_leaves_the_cache_sound(engine):
    expected = await engine.complete(ask("first"))
    entered, release = threading.Event(), threading.Event()

    def pause(module, *_):
        if type(module).__name__ == "MistralMLP":
            entered.set()
            release.wait()

    with torch.nn.modules.module.register_module_forward_hook(pause):
        task = asyncio.create_task(engine.complete(ask("second")))
        await asyncio.to_thread(entered.wait)
        task.cancel()
        await asyncio.wait([task])
        release.set()
    assert (await engine.complete(ask("second"))).tokens.cached == 1
    assert (await engine.complete(ask("first"))).text == expected.text


@pytest.mark.parametrize("file", ["config.json", "tokenizer.json", "model.safetensors"])
async def test_a_broken_folder_is_one_line_and_can_be_mended(open_engine, folder, tmp_path, file):
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    (tmp_path / file).write_text("broken")
    engine = open_engine(tmp_path)
    with pytest.raises(ModelError, match=r"\Acannot load the model .*\Z"):
        await engine.start()
    shutil.copy(folder / file, tmp_path)
    assert (await engine.complete(ask("hi"))).text


async def test_a_missing_folder_is_an_error(open_engine, tmp_path):
    with pytest.raises(ModelError, match="neither a folder nor"):
        await open_engine(tmp_path / "absent").start()


@pytest.mark.parametrize("rows", [1, 40])
@torch.no_grad()
def test_int8_stays_close_despite_an_outlier_channel(rows):
    torch.manual_seed(0)
    model, inputs = torch.nn.Sequential(torch.nn.Linear(512, 300)), torch.randn(1, rows, 512)
    inputs[..., 7] = 50
    model[0].weight[:, 7] /= 50
    expected, portable = model(inputs), WeightOnlyLinear(model[0])
    quantize(model)
    assert isinstance(model[0], IntegerLinear | WeightOnlyLinear)
    for layer in (model, portable):
        assert (layer(inputs) - expected).norm() < 0.05 * expected.norm()


def test_without_the_integer_kernel_only_weights_are_quantized(monkeypatch):
    monkeypatch.delattr(torch, "_make_per_channel_quantized_tensor")
    model = torch.nn.Sequential(torch.nn.Linear(64, 16))
    quantize(model)
    assert isinstance(model[0], WeightOnlyLinear)
