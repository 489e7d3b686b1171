"""Import a folder of published OpenAPI documents, build a request for each operation, and have some judged.

python -m benchmarks.importing --data DIR [--seed N] [--parts import requests signatures]
"""

import argparse
import asyncio
import json
import resource
import statistics
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from itertools import groupby
from multiprocessing import get_context
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from benchmarks.public_data import listed_documents
from treecall.config import SourceConfig
from treecall.errors import InvalidCall
from treecall.parsing import parse
from treecall.tools import Catalog, signature

OUT = Path(__file__).parent / "out"
TOKENIZER = "HuggingFaceTB/SmolLM2-135M-Instruct"
PARTS = ("import", "requests", "signatures")
ATTEMPTS = 10
"""The generator does not solve `not` or conflicting `allOf`, so it may draw again. A verdict is final."""


def load(folder, cache_dir, base_url=None):
    async def loaded():
        source = SourceConfig(name="all", openapi=str(folder), base_url=base_url)
        catalog = await Catalog.load([source], cache_dir)
        await catalog.aclose()
        return catalog

    return asyncio.run(loaded())


def measured_load(folder, cache_dir):
    wall, cpu = time.perf_counter(), time.process_time()
    catalog = load(folder, cache_dir)
    return {
        "tools": len(catalog.tools),
        "skipped": catalog.skipped,
        "seconds": round(time.perf_counter() - wall, 1),
        "cpu_seconds": round(time.process_time() - cpu, 1),
        "peak_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024,
    }


def importing(folder, index):
    report = {"operations": sum(int(row["operations"]) for row in index)}
    with TemporaryDirectory() as cache_dir:
        for run in ("cold", "cached"):
            with ProcessPoolExecutor(1, get_context("spawn")) as process:
                report[run] = process.submit(measured_load, folder, Path(cache_dir)).result()
    return report | {"share": report["cold"]["tools"] / report["operations"]}


def built(catalog, seed):
    """Each tool's request, and the reason for each tool that has none."""
    from benchmarks.generating import Generator

    requests, failures, redrawn = {}, {}, 0
    for tool in catalog.tools.values():
        generator = Generator(tool.parameters, Random(f"{seed} {tool.name}"))
        for attempt in range(ATTEMPTS):
            try:
                requests[tool] = catalog.prepare(tool, generator.arguments())
            except InvalidCall as error:
                reason = str(error)
            else:
                redrawn += attempt > 0
                break
        else:
            failures[f"{tool.document}: {tool.method} {tool.path}"] = reason
    return requests, {"built": len(requests), "drawn_again": redrawn, "failures": failures}


def judged(folder, tools, requests, *, extended):
    from benchmarks.validating import Judge

    refusals = []
    for document, group in groupby(sorted(tools, key=lambda one: one.document), lambda one: one.document):
        judge = Judge(parse((folder / document).read_bytes(), document), extended=extended)
        for tool in group:
            objection = (
                judge.objection(tool, requests[tool]) if tool in requests else ("no request was built", "")
            )
            if objection:
                operation = f"{document}: {tool.method} {tool.path}"
                refusals.append({"cause": objection[0], "operation": operation, "detail": objection[1][:300]})
    causes = dict(Counter(refusal["cause"] for refusal in refusals).most_common())
    return {
        "sample": len(tools),
        "accepted": len(tools) - len(refusals),
        "causes": causes,
        "refusals": refusals,
    }


def signatures(catalog):
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_pretrained(TOKENIZER)
    sizes = [len(tokenizer.encode(signature(tool))) for tool in catalog.tools.values()]
    return {"median_tokens": statistics.median(sizes), "max_tokens": max(sizes)}


def main():
    # Imported here so that the processes whose memory is measured do not load the validator.
    from benchmarks.validating import BASE_URL

    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--data", type=Path, required=True, help="holds openapi/")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--sample", type=int, default=1000)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    options = parser.parse_args()
    folder = options.data / "openapi"
    index = listed_documents()
    report = {"seed": options.seed}
    if "import" in options.parts:
        report["import"] = importing(folder, index)
    if {"requests", "signatures"} & set(options.parts):
        catalog = load(folder, OUT / "cache", BASE_URL)
    if "requests" in options.parts:
        requests, report["requests"] = built(catalog, options.seed)
        version_3 = {row["file"] for row in index if row["version"].startswith("3")}
        tools = [tool for tool in catalog.tools.values() if tool.document in version_3]
        sample = Random(options.seed).sample(tools, options.sample)
        report["openapi_core"] = judged(folder, sample, requests, extended=False)
        report["openapi_core_with_decoders"] = judged(folder, sample, requests, extended=True)
    if "signatures" in options.parts:
        report["signatures"] = signatures(catalog)
    OUT.mkdir(exist_ok=True)
    (OUT / "importing.json").write_text(json.dumps(report, indent=1))
    for part in ("openapi_core", "openapi_core_with_decoders"):
        report.get(part, {}).pop("refusals", None)
    print(json.dumps(report, indent=1), f"Each refusal is in {OUT / 'importing.json'}", sep="\n")


if __name__ == "__main__":
    main()
