"""The CPU's supervised step against the model's own loss, on tiny random models."""

import random

import pytest
import torch
from datasets import Dataset
from peft import LoraConfig, get_peft_model
from tokenizers import Tokenizer
from tokenizers.models import WordLevel
from transformers import AutoConfig, AutoModelForCausalLM, PreTrainedTokenizerFast

from treecall.learning.model.gradients import add_gradients, mean_loss
from treecall.learning.model.openings import Openings
from treecall.learning.model.sequences import Tokenized
from treecall.learning.model.trainers import by_preference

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
        loss = mean_loss(openings.likelihoods(model, some), some)
        assert loss.item() == pytest.approx(add_gradients(model, some), rel=1e-4)


def test_pairs_after_fixed_openings_have_the_loss_that_trl_gives_them(tmp_path):
    draw = random.Random(0)

    def tokens(most):
        return [draw.randrange(1, 9) for _ in range(draw.randint(2, most))]

    pairs = [
        {"prompt_ids": [1 + at % 2] * 100 + tokens(6), "chosen_ids": tokens(4), "rejected_ids": tokens(4)}
        for at in range(6)
    ]
    words = Tokenizer(WordLevel({str(number): number for number in range(9)}, "0"))
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=words, pad_token="0", eos_token="0")
    settings = {"output_dir": str(tmp_path), "gradient_accumulation_steps": 3, "bf16": False}
    settings |= {"activation_checkpointing": False, "dataloader_pin_memory": False}
    kind, config = by_preference(settings, has_fixed_openings=True)
    torch.manual_seed(0)
    model = AutoModelForCausalLM.from_config(AutoConfig.for_model("llama", **SIZES, **HEADS))
    lora = LoraConfig(r=2, target_modules="all-linear", init_lora_weights=False, task_type="CAUSAL_LM")
    model = get_peft_model(model, lora)
    trainer = kind(
        model=model, args=config, train_dataset=Dataset.from_list(pairs), processing_class=tokenizer
    )
    for weight in model.parameters():  # The model must differ from the reference.
        weight.data *= 3 if weight.requires_grad else 1

    batches = list(trainer.get_train_dataloader())

    assert len(batches) == 2
    for inputs in batches:
        expected = trainer.compute_loss(model, inputs).item()
        assert trainer.training_step(model, inputs).item() == pytest.approx(expected, rel=1e-4)
