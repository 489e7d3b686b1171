"""Trains LoRA adapters with TRL and PEFT, supervised or by DPO. Everything here blocks."""

import json
import logging
import shutil
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

import torch
from datasets import Dataset, disable_progress_bars
from peft import LoraConfig, get_peft_model
from peft.helpers import disable_input_dtype_casting
from transformers import AutoTokenizer, PrinterCallback, TrainerCallback, set_seed

from treecall.errors import ConfigError
from treecall.evaluation.lines import digest
from treecall.learning.data.rows import Row
from treecall.learning.model import trainers
from treecall.learning.model.sequences import Tokenizing, merged
from treecall.models.engines.embedded.files import adapter_hash, model_folder
from treecall.models.engines.embedded.weights import adapted, for_training, has_bfloat16, read_model

logger = logging.getLogger(__name__)

Method = Literal["sft", "dpo"]

_SECONDS_BETWEEN_CHECKPOINTS = 120
_SECONDS_BETWEEN_LINES = 15
_WARMUP = 0.05
_RECIPE = "recipe.json"
_HELD_OUT = "set of held-out rows"
_MOST_EAGER_TOKENS = 1536
"""Plain attention is used up to this length. In bfloat16 on a CPU it takes half the time of the fused kind,
but quadratic memory."""


@dataclass(frozen=True, slots=True)
class Recipe:
    model: str
    epochs: float
    learning_rate: float
    batch: int
    rank: int
    max_tokens: int
    seed: int
    layers: int | None = None
    """Only so many of the last layers are trained, which saves the way back through the others."""
    has_fixed_openings: bool = False
    """Every row is short but for one of a few long openings, which a CPU then seldom reads."""


def train(
    method: Method,
    rows: Sequence[Row],
    recipe: Recipe,
    start: Path | None,
    out: Path,
    is_held_out: Callable[[Row], bool] = lambda _: False,
) -> None:
    """Trains an adapter into `out`, from its last checkpoint. `start` is an adapter to train further."""
    origin = start and (adapter_hash(start) or False)  # As stored recipes have it.
    spared = [at for at, row in enumerate(rows) if is_held_out(row)]
    data = {"data": digest([row.record for row in rows]), _HELD_OUT: digest(spared)}
    _claim(out, {**asdict(recipe), **data, "start": origin})
    checkpoints = out / "checkpoints"
    if (out / "adapter_config.json").exists() and not checkpoints.exists():
        logger.info("%s is already trained", out)
        return
    if not (rows := [row for row in rows if not is_held_out(row)]):
        raise ConfigError(f"every task for {method} is held out; pass other rows to --held-out")
    set_seed(recipe.seed)
    disable_progress_bars()
    folder = model_folder(recipe.model)
    tokenizer = AutoTokenizer.from_pretrained(folder)
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    examples = _within(recipe.max_tokens, _EXAMPLES[method](rows, Tokenizing(tokenizer)))
    settings = _settings(recipe, len(examples), checkpoints)
    kind, config = _TRAINERS[method](settings, has_fixed_openings=recipe.has_fixed_openings)
    student = _student(folder, recipe, start)
    if config.use_cpu and max(map(_length, examples)) <= _MOST_EAGER_TOKENS:
        student.set_attn_implementation("eager")
    trainer = kind(
        model=student,
        args=config,
        train_dataset=Dataset.from_list(examples),
        processing_class=tokenizer,
        callbacks=[_Pace(method)],
    )
    trainer.remove_callback(PrinterCallback)
    # The state is written last, so a checkpoint without it was cut short.
    whole = [file.parent for file in checkpoints.glob("checkpoint-*/trainer_state.json")]
    latest = max(whole, key=lambda path: int(path.name.partition("-")[2]), default=None)
    # Under autocast, PEFT would turn each layer's input into float32 only for it to be turned back.
    with disable_input_dtype_casting(student, active=config.use_cpu):
        trainer.train(resume_from_checkpoint=latest and str(latest))
    trainer.model.peft_config["default"].base_model_name_or_path = recipe.model
    trainer.model.save_pretrained(out, selected_adapters=["default"])
    shutil.rmtree(checkpoints)


def merge(name: str, adapter: Path, out: Path) -> None:
    _claim(out, {"model": name})
    folder = model_folder(name)
    model = read_model(folder)
    stored_as = model.dtype
    adapted(model.float(), adapter).merge_and_unload().to(stored_as).save_pretrained(out)
    AutoTokenizer.from_pretrained(folder).save_pretrained(out)


def has_seen_every_row(out: Path) -> bool:
    """Says whether a folder is from a release that held nothing out."""
    return (out / _RECIPE).exists() and _HELD_OUT not in json.loads((out / _RECIPE).read_text())


def _claim(out: Path, recipe: dict[str, Any]) -> None:
    """Claims a folder for a recipe, and refuses one that holds other work."""
    file = out / _RECIPE
    if file.exists():
        changed = [key for key, value in json.loads(file.read_text()).items() if recipe.get(key) != value]
        if changed and ((out / "adapter_config.json").exists() or any(out.glob("checkpoints/*"))):
            raise ConfigError(f"{out} was trained with another {changed[0]}; use a new --out")
        if not changed:
            return
    elif out.exists() and any(out.iterdir()):
        raise ConfigError(f"{out} holds other files; use a new --out")
    out.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps(recipe, indent=2))


def _supervised(rows: Sequence[Row], tokenizing: Tokenizing) -> list[dict[str, list[int]]]:
    return [
        {
            "input_ids": one.tokens,
            "labels": [t if on else trainers.IGNORED for t, on in zip(one.tokens, one.taught, strict=True)],
        }
        for one in merged(tokenizing.sequence(row.asked, row.taught) for row in rows)
    ]


def _preferences(rows: Sequence[Row], tokenizing: Tokenizing) -> list[dict[str, list[int]]]:
    examples = []
    for row in rows:
        asked, chosen = tokenizing.split(row.asked, row.taught)
        also_asked, rejected = tokenizing.split(row.asked, (row.rejected or [])[0].read())
        # A reply's first word may join the prompt's last token, on one side only.
        shared = min(len(asked), len(also_asked))
        sides = {"chosen_ids": asked[shared:] + chosen, "rejected_ids": also_asked[shared:] + rejected}
        examples.append({"prompt_ids": asked[:shared], **sides})
    return examples


_EXAMPLES = {"sft": _supervised, "dpo": _preferences}
_TRAINERS = {"sft": trainers.supervised, "dpo": trainers.by_preference}


def _within(limit: int, examples: list[dict[str, list[int]]]) -> list[dict[str, list[int]]]:
    """Leaves out each example that is too long. Cut short, it would lose the very part that is taught."""
    kept = [example for example in examples if _length(example) <= limit]
    if not kept:
        raise ConfigError(f"every example has more than {limit:,} tokens; raise --max-tokens")
    logger.info("Training on %d sequences, of %d tokens in all", len(kept), sum(map(_length, kept)))
    if long := len(examples) - len(kept):
        logger.warning("Left out %d sequences of more than %d tokens; --max-tokens raises that", long, limit)
    return kept


def _length(example: dict[str, list[int]]) -> int:
    replies = (len(tokens) for name, tokens in example.items() if name != "prompt_ids")
    return len(example.get("prompt_ids", ())) + max(replies)


def _student(folder: Path, recipe: Recipe, start: Path | None) -> Any:
    model = for_training(folder)
    if start:
        return adapted(model, start, trainable=True)
    depth = model.config.get_text_config().num_hidden_layers
    lower = "|".join(map(str, range(depth - (recipe.layers or depth))))
    lora = LoraConfig(
        r=recipe.rank,
        lora_alpha=2 * recipe.rank,
        target_modules="all-linear",
        exclude_modules=rf".*\.layers\.({lower})\..*" if lower else None,
        task_type="CAUSAL_LM",
    )
    return get_peft_model(model, lora)


def _settings(recipe: Recipe, examples: int, checkpoints: Path) -> dict[str, Any]:
    gpu = torch.cuda.is_available()
    return {
        "output_dir": str(checkpoints),
        "num_train_epochs": recipe.epochs,
        "learning_rate": recipe.learning_rate,
        # Rounded down, since the first step of a warm-up teaches nothing, and there may be no other.
        "warmup_steps": int(_WARMUP * recipe.epochs * examples / recipe.batch),
        # One at a time wastes nothing on padding.
        "per_device_train_batch_size": 1,
        "gradient_accumulation_steps": recipe.batch,
        "max_length": None,
        "bf16": has_bfloat16(),
        "use_cpu": not gpu and has_bfloat16(),  # Or transformers refuses bf16.
        "activation_checkpointing": gpu,
        "dataloader_pin_memory": gpu,
        "logging_steps": 1,
        "save_strategy": "no",
        "save_total_limit": 2,
        "disable_tqdm": True,
        "report_to": "none",
        "seed": recipe.seed,
    }


class _Pace(TrainerCallback):  # type: ignore[misc]
    """Logs progress and saves checkpoints by the clock, since a step may take a moment or a minute."""

    def __init__(self, method: Method) -> None:
        self._method = method
        self._losses: list[float] = []

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._began = self._saved = self._told = time.monotonic()
        self._first_step = state.global_step
        if self._first_step:
            logger.info("Going on from step %d", self._first_step)

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if time.monotonic() - self._saved >= _SECONDS_BETWEEN_CHECKPOINTS:
            control.should_save, self._saved = True, time.monotonic()

    def on_log(self, args: Any, state: Any, control: Any, logs: dict[str, float], **_: Any) -> None:
        if "loss" not in logs:
            return
        self._losses.append(float(logs["loss"]))
        now, step, steps = time.monotonic(), state.global_step, state.max_steps
        if now - self._told >= _SECONDS_BETWEEN_LINES or step == steps:
            minutes = (now - self._began) / (step - self._first_step) * (steps - step) / 60
            loss = sum(self._losses) / len(self._losses)
            logger.info(
                "%s: step %d of %d, loss %.3f, %.0f min to go", self._method, step, steps, loss, minutes
            )
            self._told, self._losses = now, []
