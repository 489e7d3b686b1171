"""The CPU's supervised step against the model's own loss, on tiny random models."""

import random

import pytest
import torch
from peft import LoraConfig, get_peft_model
from transformers import AutoConfig, AutoModelForCausalLM

from treecall.learning.model.gradients import add_gradients
from treecall.learning.model.openings import Openings
from treecall.learning.model.sequences import Tokenized

SIZES = {"vocab_size": 9, "hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 2}
HEADS = {"num_attention_heads": 2, "num_key_value_heads": 1}


def batch(draw):
    """Replies may begin within the part that is shared."""
    shared = [draw.randrange(9) for _ in range(draw.randint(1, 12))]
    rows = [
        shared + [draw.randrange(9) for _ in range(draw.randint(1, 6))] for _ in range(draw.randint(1, 3))
    ]
    return [Tokenized(row, [False, *(draw.random() < 0.1 for _ in row[2:]), True]) for row in rows]


def gradients(model):
    found = torch.cat([weight.grad.flatten() for weight in model.parameters() if weight.requires_grad])
    model.zero_grad()
    return found


@pytest.mark.parametrize(
    ("kind", "extra", "targets"),
    [
        ("llama", {}, "all-linear"),
        ("llama", {}, ["q_proj"]),
        ("mistral", {"sliding_window": 3}, "all-linear"),
    ],
)
@pytest.mark.parametrize("together", [0, 1024])
def test_the_gradients_are_those_of_the_plain_way(kind, extra, targets, together, monkeypatch):
    monkeypatch.setattr("treecall.learning.model.gradients._MOST_TOKENS_TOGETHER", together)
    torch.manual_seed(0)
    model = AutoModelForCausalLM.from_config(AutoConfig.for_model(kind, **SIZES, **HEADS, **extra))
    lora = LoraConfig(r=2, target_modules=targets, init_lora_weights=False, task_type="CAUSAL_LM")
    model = get_peft_model(model, lora).train()
    for seed in range(12):
        rows = batch(random.Random(seed))
        count, plain = sum(sum(row.taught) for row in rows), 0
        for row in rows:
            tokens = torch.tensor([row.tokens])
            labels = tokens.where(torch.tensor([row.taught]), -100)
            plain += model(input_ids=tokens, labels=labels).loss * sum(row.taught) / count
        plain.backward()
        expected = gradients(model)

        assert add_gradients(model, rows) == pytest.approx(plain.item(), rel=1e-5)
        assert (gradients(model) - expected).norm() < 1e-3 * expected.norm()


def test_a_fixed_opening_gives_the_same_loss_in_batches_of_its_own():
    torch.manual_seed(0)
    model = AutoModelForCausalLM.from_config(AutoConfig.for_model("llama", **SIZES, **HEADS))
    draw = random.Random(0)
    tails = [[draw.randrange(9) for _ in range(draw.randint(3, 6))] for _ in range(7)]
    rows = [
        Tokenized([at % 2] * 100 + tail, [False] * (98 + len(tail)) + [True] * 2)
        for at, tail in enumerate(tails)
    ]
    openings = Openings(rows)
    order = openings.in_batches(2, seed=0)

    assert (set(order), len(order)) == (set(range(7)), 8)
    for some in ([rows[at] for at in order[first : first + 2]] for first in range(0, 8, 2)):
        assert openings.add_gradients(model, some) == pytest.approx(add_gradients(model, some), rel=1e-4)
