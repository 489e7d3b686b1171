"""The embedded engine beside an untuned llama.cpp, with speculation, and then with each setting changed.

python -m benchmarks.embedded [--model NAME] [--only ROW ...]

Each row is a new process that reads the dialect's instructions with five tools and a task, writes prose, and
then writes a call whose values it copies from the prompt. Run it on a quiet machine.
"""

import argparse
import asyncio
import threading
import time
from dataclasses import replace
from tempfile import TemporaryDirectory
from unittest.mock import patch

import psutil

from treecall.config import EMBEDDED_MODEL, ModelConfig
from treecall.models.dialects.dialect import Transcript
from treecall.models.dialects.json_turns import Constrained
from treecall.models.engines.embedded import EmbeddedEngine
from treecall.models.engines.embedded.llamacpp import settings
from treecall.models.engines.embedded.llamacpp.preparing import prepare
from treecall.models.engines.engine import Message
from treecall.tools import Tool

TUNED = dict(settings.TUNING)
NGRAMS = TUNED | {
    "speculative.types": [6],
    "speculative.ngram_simple.size_n": 2,
    "speculative.ngram_simple.size_m": 3,
}
ROWS = {
    "Untuned": ({"quantization": "q4_0"}, {}),
    "Tuned": ({}, TUNED),
    "Speculation": ({}, NGRAMS),
    "Q4_0": ({"quantization": "q4_0"}, NGRAMS),
    "One thread": ({"threads": 1}, NGRAMS),
    "No flash attention": ({}, NGRAMS | {"flash_attn_type": 0}),
    "Mapped file": ({}, NGRAMS | {"load_mode": 1}),
    "Two slots": ({"slots": 2}, NGRAMS),
}
TASKS = (
    "Hand ticket SUP-48213 over to the team payments-emea, with the note 'Refund approved by finance'.",
    "Hand ticket OPS-90177 over to the team platform-oncall, with the note 'Disk is full on the replica'.",
)
FIELDS = {name: {"type": "string"} for name in ("ticket_key", "team_name", "note")}
SCHEMA = {"type": "object", "properties": FIELDS, "required": ["ticket_key"], "additionalProperties": False}
TOOLS = tuple(
    Tool(name=f"{verb}_ticket", source="desk", method="POST", path="/", schema=SCHEMA)
    for verb in ("close", "escalate", "reassign", "reopen", "watch")
)


def turn(task):
    return Constrained(1).next_turn(Transcript((Message("user", task),), TOOLS), ())


async def timed(engine, prompt):
    """Seconds to the first token, tokens a second from there on, and the counts."""
    started, times = time.perf_counter(), []
    tokens = (
        await engine.complete(replace(prompt, on_text=lambda _: times.append(time.perf_counter())))
    ).tokens
    return times[0] - started, (tokens.completion - 1) / (time.perf_counter() - times[0]), tokens


async def measure(config):
    engine, started = EmbeddedEngine(config), time.perf_counter()
    await engine.start()
    load = time.perf_counter() - started
    waited, call_rate, tokens = await timed(engine, turn(TASKS[0]))
    story = replace(turn("Forget the tools. Describe a harbour at dawn, at length."), max_tokens=48)
    described = {"type": "object", "properties": {"answer": {"type": "string", "minLength": 400}}}
    _, prose_rate, _ = await timed(engine, replace(story, schema=described | {"required": ["answer"]}))
    started = time.perf_counter()
    await asyncio.gather(*(engine.complete(turn(task)) for task in TASKS))
    both = time.perf_counter() - started
    memory = psutil.Process(engine._backend.server.pid).memory_info().rss / 1e9
    await engine.aclose()
    return load, waited, (tokens.prompt - tokens.cached) / waited, prose_rate, call_rate, both, memory


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=EMBEDDED_MODEL)
    parser.add_argument("--only", nargs="+", choices=ROWS, default=list(ROWS))
    options = parser.parse_args()
    print("| | Load, s | First token, s | Prefill | Prose | Call | Two calls at once, s | Memory, GB |")
    for name in options.only:
        keys, tuning = ROWS[name]
        config = ModelConfig(name=options.model, max_tokens=128, **keys)
        prepare(
            options.model, config, threading.Event()
        ).model.read_bytes()  # Converted, and in the page cache.
        with (
            TemporaryDirectory() as prefixes,
            patch.object(settings, "TUNING", tuning | {"slot_save_path": f"{prefixes}/"}),
        ):
            print(f"| {name} | {' | '.join(f'{value:.1f}' for value in await measure(config))} |", flush=True)
            if name == "Speculation":
                engine = EmbeddedEngine(config)
                await engine.start()
                print(f"| Started again | | {(await timed(engine, turn(TASKS[0])))[0]:.1f} |", flush=True)
                await engine.aclose()


if __name__ == "__main__":
    asyncio.run(main())
