"""Defines `treecall train model`, which fine-tunes a language model with LoRA."""

import json
import shlex
from pathlib import Path
from typing import Annotated

import typer

from treecall.errors import ConfigError
from treecall.extras import require


def model(
    out: Annotated[Path, typer.Option(metavar="DIR", help="For the adapters. Reuse it to resume.")],
    name: Annotated[str, typer.Option("--model", metavar="NAME", help="A Hugging Face name or a folder.")],
    sft: Annotated[list[Path] | None, typer.Option(metavar="FILE", help="Supervised examples.")] = None,
    dpo: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Preference pairs, for after.")
    ] = None,
    held_out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Rows to score on, in place of 5% of the tasks.")
    ] = None,
    adapter: Annotated[Path | None, typer.Option(metavar="DIR", help="An adapter to train further.")] = None,
    merge: Annotated[
        bool, typer.Option("--merge", help="Also save the model with the adapter in it.")
    ] = False,
    epochs: Annotated[float, typer.Option(min=0.001, max=100)] = 1,
    learning_rate: Annotated[float, typer.Option(min=1e-8, max=0.1)] = 2e-4,
    dpo_learning_rate: Annotated[float, typer.Option(min=1e-8, max=0.1)] = 1e-5,
    batch: Annotated[int, typer.Option(min=1, max=4096, help="Sequences to a step.")] = 8,
    rank: Annotated[int, typer.Option(min=1, max=512)] = 16,
    layers: Annotated[int | None, typer.Option(min=1, max=1000, help="Train only the last layers.")] = None,
    max_tokens: Annotated[int, typer.Option(min=16, max=1_000_000, help="In one sequence.")] = 4096,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1)] = 0,
) -> None:
    """Fine-tune a model with LoRA: supervised, and then by DPO. It needs the extra `train`."""
    from treecall.cli.logs import log_as
    from treecall.learning.data.rows import read_rows
    from treecall.models.engines.embedded.files import adapter_base

    if not (sft or dpo or (adapter and merge)):
        raise ConfigError("there is nothing to train on; pass --sft FILE, --dpo FILE, or both")
    require("train", "training a model")
    if adapter:
        adapter_base(adapter)
    examples = [row for file in sft or () for row in read_rows(file, "completion")]
    pairs = [row for file in dpo or () for row in read_rows(file, "chosen")]
    scored = read_rows(held_out) if held_out else []
    log_as("text")

    from treecall.learning.model import stages, tuning

    name = str(Path(name).expanduser().absolute()) if Path(name).expanduser().is_dir() else name
    out = out.expanduser().absolute()
    recipe = tuning.Recipe(name, epochs, learning_rate, batch, rank, max_tokens, seed, layers)
    scored = scored or stages.spare(examples or pairs)
    if tuning.has_seen_every_row(out / "sft") or tuning.has_seen_every_row(out / "dpo"):
        scored = []
    course = stages.Course(recipe, dpo_learning_rate, out, scored)
    try:
        if examples or pairs:
            trained = course.run(examples, pairs, adapter)
            typer.echo(stages.verdict(trained, len(course.held_out)))
            if (adapter := stages.best_of(trained).adapter) is None:
                return
        assert adapter is not None
        if merge:
            tuning.merge(name, adapter, out / "merged")
    except OSError as error:
        raise ConfigError(f"cannot write under {out}: {error.strerror or error}") from error
    typer.echo(_how_to_serve(name, adapter.absolute(), out / "merged" if merge else None))


def _how_to_serve(name: str, adapter: Path, merged: Path | None) -> str:
    from treecall.models.engines.remote.vllm_command import parser_flags

    lines = [
        "Put the settings that `treecall data` printed into the config. Then serve it with vLLM:",
        f"  {shlex.join(['treecall', 'model', 'serve', name, '--adapter', str(adapter)])}",
        f"  treecall serve --model-url http://127.0.0.1:8000/v1 --model {shlex.quote(adapter.name)}",
        "Or embed it, with this in the config:",
        f"  model: {{name: {json.dumps(name)}, adapter: {json.dumps(str(adapter), ensure_ascii=False)}}}",
    ]
    if merged:
        lines += [
            "Merged, it is a model like any other:",
            f"  {shlex.join(['treecall', 'model', 'serve', str(merged), *parser_flags(name)])}",
        ]
    return "\n".join(lines)
