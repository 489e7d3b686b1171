"""Times onnxruntime-genai or OpenVINO on a model in 4 bits, for `benchmarks.embedded --rivals`.

python rival_engines.py ENGINE MODEL FOLDER < PROMPT

It runs in an environment with rival_engines.txt installed, and not treecall. The model is exported into
FOLDER once, which needs torch. It prints the tokens that are read a second, and those that are written.
"""

import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

WRITTEN = 48
SHORT = 16
NO_TELEMETRY = {"CI": "true", "ORT_DISABLE_TELEMETRY": "1"}
BUILDER = """
import runpy, onnxruntime_genai.models, builders
rope = builders.SmolLM3Model.make_attention_qk_rope
builders.SmolLM3Model.make_attention_qk_rope = lambda model, *more, **named: (
    rope(model, *more, **named) if model.attention_attrs["use_rope_in_attn"] else ("", "")
)
runpy.run_module("onnxruntime_genai.models.builder", run_name="__main__")
"""
"""onnxruntime-genai's own builder fails on those of SmolLM3's layers that have no rotary embedding."""


def onnxruntime(name, folder):
    import onnxruntime_genai

    if not (folder / "tokenizer.json").exists():
        flags = "-m", name, "-o", folder, "-p", "int4", "-e", "cpu", "--extra_options", "hf_token=false"
        run(sys.executable, "-c", BUILDER, *flags, "accuracy_level=4")
    model = onnxruntime_genai.Model(str(folder))

    def generate(tokens, count):
        options = onnxruntime_genai.GeneratorParams(model)
        options.set_search_options(min_length=len(tokens) + count, max_length=len(tokens) + count)
        generator = onnxruntime_genai.Generator(model, options)
        generator.append_tokens(tokens)
        for _ in range(count):
            generator.generate_next_token()

    return generate


def openvino(name, folder):
    import openvino_genai
    from openvino import Tensor

    if not (folder / "openvino_tokenizer.xml").exists():
        flags = "-m", name, "--task", "text-generation-with-past", "--weight-format", "int4", "--ratio", "1"
        run(Path(sys.executable).with_name("optimum-cli"), "export", "openvino", *flags, folder)
    pipeline = openvino_genai.LLMPipeline(folder, "CPU", ATTENTION_BACKEND="SDPA")  # It caches no prefix.

    def generate(tokens, count):
        pipeline.generate(Tensor(np.array([tokens])), max_new_tokens=count, ignore_eos=True, do_sample=False)

    return generate


def run(*command):
    subprocess.run(command, check=True, stdout=sys.stderr)


def seconds_of(generate, tokens, count):
    started = time.perf_counter()
    generate(tokens, count)
    return time.perf_counter() - started


def main(engine, name, folder):
    os.environ |= NO_TELEMETRY
    generate = {"onnxruntime-genai": onnxruntime, "OpenVINO": openvino}[engine](name, folder := Path(folder))
    tokens = Tokenizer.from_file(str(folder / "tokenizer.json")).encode(sys.stdin.read()).ids
    generate(tokens[:SHORT], 2)
    start = seconds_of(generate, tokens[:SHORT], 1)
    writing = seconds_of(generate, tokens[:SHORT], 1 + WRITTEN) - start
    print(len(tokens) / seconds_of(generate, tokens, 1), WRITTEN / writing)


if __name__ == "__main__":
    main(*sys.argv[1:])
