"""The embedded model on the CPU against plain float32: speed, peak memory and agreement.

python -m benchmarks.embedded [--model NAME] [--prefill TOKENS] [--decode TOKENS]
"""

import argparse
import multiprocessing
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass

import numpy as np
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, DynamicCache

from treecall.config import EMBEDDED_MODEL
from treecall.models.embedded.files import model_folder
from treecall.models.embedded.generator import Generator

TOOLS = """You answer by calling tools. Reply with one JSON call.
get_order(id: integer) - An order, with its customer and its status.
list_orders(customer: string, limit?: integer) - A customer's orders, newest first.
"""
STEP = """{{"tool": "get_order", "arguments": {{"id": {0}}}}}
Result: {{"id": {0}, "customer": "Ada Okafor", "status": "shipped", "replaces": {1}}}
"""


@dataclass(frozen=True)
class Result:
    load_seconds: float
    prefill_rate: float
    decode_rate: float
    peak_bytes: int
    log_probabilities: np.ndarray


def float32_reader(folder):
    model = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    cache = DynamicCache(config=model.config)
    return lambda tokens: model(torch.tensor([tokens]), cache=cache, logits_to_keep=1).logits[0]


def embedded_reader(folder):
    return Generator.load(folder).read


def measure(reader, folder, prompt, continuation):
    """Both sides are fed the same continuation, so that their predictions can be compared."""
    started = time.perf_counter()
    read = reader(folder)
    with torch.inference_mode():
        read(prompt[:1])
        loaded = time.perf_counter()
        logits = [read(prompt[1:])]
        prefilled = time.perf_counter()
        logits += [read([token]) for token in continuation]
        decoded = time.perf_counter()
    return Result(
        loaded - started,
        (len(prompt) - 1) / (prefilled - loaded),
        len(continuation) / (decoded - prefilled),
        resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024),
        torch.cat(logits).log_softmax(-1).numpy(),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=EMBEDDED_MODEL)
    parser.add_argument("--prefill", type=int, default=512)
    parser.add_argument("--decode", type=int, default=64)
    options = parser.parse_args()

    folder = model_folder(options.model)
    length = options.prefill + options.decode
    text = TOOLS + "".join(STEP.format(9000 - 37 * n, 8963 - 37 * n) for n in range(length // 20 + 1))
    tokens = AutoTokenizer.from_pretrained(folder).encode(text)[:length]
    prompt, continuation = tokens[: options.prefill], tokens[options.prefill :]

    print("| | Load, s | Prefill, tok/s | Decode, tok/s | Peak, GB |\n|---|---|---|---|---|")
    predictions = []
    for name, reader in (("float32", float32_reader), ("embedded", embedded_reader)):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            result = process.submit(measure, reader, folder, prompt, continuation).result()
        predictions.append(result.log_probabilities)
        print(
            f"| {name} | {result.load_seconds:.0f} | {result.prefill_rate:.1f} | {result.decode_rate:.1f} "
            f"| {result.peak_bytes / 1e9:.1f} |",
            flush=True,
        )
    exact, ours = predictions
    same = (exact.argmax(-1) == ours.argmax(-1)).sum()
    divergence = (np.exp(exact) * (exact - ours)).sum(-1).mean()
    print(f"\nSame likeliest token at {same} of {len(exact)} positions; mean KL divergence {divergence:.4f}")


if __name__ == "__main__":
    main()
