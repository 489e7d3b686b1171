"""Put questions to real services through their own documents, with a real model and nothing scripted.

python -m benchmarks.questions [--set dev] [--services jupyter kinto] [--model-url URL]
"""

import argparse
import asyncio
import re
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import yaml

from tests.support import services
from treecall.config import parse_config
from treecall.models.dialects.dialect import Call
from treecall.models.engines.engine import Message
from treecall.server import open_runtime

FILES = {
    "notes.txt": "Deliver 42 crates on Monday.",
    "data/prices.csv": "item,price\nspade,12\n",
    "reports/march.md": "# March",
    "reports/april.md": "# April",
}
OBJECTS = {
    "library": {"title": "Town library"},
    "library/groups/librarians": {"members": ["account:admin"]},
    "library/collections/books": {},
    "library/collections/films": {},
    "library/collections/books/records/dune": {"title": "Dune", "author": "Frank Herbert"},
    "garden": {"title": "Allotment"},
    "garden/groups/gardeners": {"members": ["account:weeder"]},
    "garden/collections/tools": {},
    "garden/collections/tools/records/spade": {"name": "spade"},
}


def fill(name, service):
    """Give a service its contents, and return the facts that only it knows."""
    if name == "jupyter":
        for path, text in FILES.items():
            (service.folder / path).parent.mkdir(exist_ok=True)
            (service.folder / path).write_text(text)
        version = httpx.get(f"{service.url}/api").json()["version"]
        return {"version": re.escape(version), "year": datetime.now(UTC).year}
    if name == "kinto":
        account = tuple(service.source["auth"]["basic"].values())
        for path, data in OBJECTS.items():
            httpx.put(
                f"{service.url}/v1/buckets/{path}", json={"data": data}, auth=account
            ).raise_for_status()
    return {}


async def score(settings, questions, facts):
    right = 0
    async with open_runtime(parse_config(settings)) as runtime:
        for question, patterns in questions.items():
            run = await runtime.wait(await runtime.start([Message("user", question)]))
            calls = [call for node in run.nodes for call in node.calls]
            good = run.status == "completed" and any(call.ok for call in calls)
            good = good and all(re.search(p.format(**facts), run.answer, re.IGNORECASE) for p in patterns)
            right += good
            print(
                f"{'right' if good else 'WRONG'} {run.seconds:4.0f} s  {question}  [{', '.join(run.tools)}]"
            )
            for call in calls:
                print(f"        {Call(call.name, call.arguments)} -> {(call.observation or '')[:100]!r}")
            print(f"        {run.status}: {run.answer or run.error!r}", flush=True)
    return right


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--set", choices=["dev", "test"], default="test")
    parser.add_argument("--services", nargs="+", default=["world", "jupyter", "kinto"])
    parser.add_argument("--model-url", help="serve the model yourself; it gets the embedded model's settings")
    options = parser.parse_args()
    questions = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text())[options.set]
    settings = parse_config({}).model_dump(include={"model", "budget", "retrieval"})
    if options.model_url:
        settings["model"] |= {"url": options.model_url, "dialect": "json"}
    for name in options.services:
        with getattr(services, name)() as service, TemporaryDirectory() as folder:
            settings |= {"sources": [service.source], "data_dir": folder}
            right = asyncio.run(score(settings, questions[name], fill(name, service)))
            print(f"{name}: {right} of {len(questions[name])}", flush=True)


if __name__ == "__main__":
    main()
