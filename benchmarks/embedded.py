"""Times the embedded engine: with llama.cpp's own settings, as it is installed, and as it is compiled.

python -m benchmarks.embedded [--model NAME] [--only ROW ...] [--rivals PYTHON]

Each row is a new process. It reads a guided run's instructions, writes prose, and then writes three
statements under their grammar: as treecall has it do, with a decoding step for every token, and beside two
busy processes. Run it on a quiet machine, after `treecall model compile`.

PYTHON is that of an environment with rival_engines.txt installed. Those engines only read and write.
"""

import argparse
import asyncio
import sys
import time
from contextlib import ExitStack, aclosing
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import psutil

from treecall.config import EMBEDDED_MODEL, ModelConfig
from treecall.models.engines.embedded import EmbeddedEngine
from treecall.models.engines.embedded.llamacpp import compiling, server, settings
from treecall.models.engines.engine import Message, Prompt
from treecall.runtime.guide import grammars, questions
from treecall.runtime.guide.options import Option

ROWS = ("wheel", "installed", "compiled")
RIVALS = ("onnxruntime-genai", "OpenVINO")
HERE = Path(__file__).parent
COLUMNS = ("key", "title", "team", "status", "priority", "created_at")
CARD = """Table support_tickets
key: SUP-48213
title: Refund for a double charge
team: payments-emea
status: open|waiting|solved
priority: 2
created_at: a date
"""
TASKS = (
    "How many tickets of payments-emea are still open?",
    "Which team has the ticket OPS-90177?",
    "What is the title of the oldest waiting ticket?",
)


def statement_prompt(task):
    option = Option(None, "support_tickets", "select")
    grammar = grammars.for_statement(option, COLUMNS, (), (), ())
    return questions.SELECT.prompt(f"{CARD}Task: {task}", grammar)


async def timed(engine, *prompts):
    """Gives the mean seconds of a reply, and the last reply's counts of tokens."""
    started = time.perf_counter()
    for prompt in prompts:
        reply = await engine.complete(prompt)
    return (time.perf_counter() - started) / len(prompts), reply.tokens


async def measure(engine):
    await engine.start()
    prose = Prompt((Message("user", "Describe a harbour at dawn, at length."),), max_tokens=1)
    await engine.complete(prose)
    writing, written = await timed(engine, replace(prose, max_tokens=48))
    prompts = [statement_prompt(task) for task in TASKS]
    reading, read = await timed(engine, replace(prompts[-1], max_tokens=1, grammar=""))
    alone, _ = await timed(engine, *prompts)
    stepwise, _ = await timed(engine, *(replace(one, on_text=lambda _: None) for one in prompts))
    spin = (sys.executable, "-c", "while True: pass")
    busy = [await asyncio.create_subprocess_exec(*spin, start_new_session=True) for _ in range(2)]
    try:
        beside, _ = await timed(engine, *prompts)
    finally:
        for process in busy:
            process.kill()
            await process.wait()
    memory = psutil.Process(engine._backend.server.pid).memory_info().rss / 1e9
    return (
        (read.prompt - read.cached) / reading,
        written.completion / writing,
        alone,
        stepwise,
        beside,
        memory,
    )


async def measure_rival(python, name, model):
    folder = HERE / "out" / name / Path(model).name
    process = await asyncio.create_subprocess_exec(
        python, HERE / "rival_engines.py", name, model, folder, stdin=-1, stdout=-1
    )
    text = "\n".join(one.content for one in statement_prompt(TASKS[-1]).messages)
    printed, _ = await process.communicate(text.encode())
    assert process.returncode == 0
    return map(float, printed.split()[-2:])


def print_row(name, figures):
    print(f"| {name} | {' | '.join(f'{one:.2f}' for one in figures)} |", flush=True)


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=EMBEDDED_MODEL)
    parser.add_argument("--only", nargs="+", choices=ROWS, default=ROWS)
    parser.add_argument("--rivals", metavar="PYTHON")
    options = parser.parse_args()
    if "compiled" in options.only and not compiling.compiled_backend():
        parser.error("run `treecall model compile` first, or leave that row out with --only")
    print("| | Read a second | Written a second | A statement, s | Every token decoded | Busy | Memory, GB |")
    for row in options.only:
        with ExitStack() as changes:
            tuning = settings.TUNING | {"slot_save_path": f"{changes.enter_context(TemporaryDirectory())}/"}
            if row == "wheel":
                tuning |= {"no_extra_bufts": False}
                changes.enter_context(patch.object(server, "_SHORT_SPIN", {}))
            if row != "compiled":
                changes.enter_context(patch.object(settings, "compiled_backend", lambda: None))
            changes.enter_context(patch.object(settings, "TUNING", tuning))
            async with aclosing(EmbeddedEngine(ModelConfig(name=options.model))) as engine:
                print_row(row, await measure(engine))
    for name in RIVALS if options.rivals else ():
        print_row(name, await measure_rival(options.rivals, name, options.model))


if __name__ == "__main__":
    asyncio.run(main())
