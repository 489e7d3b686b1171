"""Scores the search for one operation among the near twins of a real API, beside BM25.

python -m benchmarks.retrieval.real_apis --data DIR [--part development|held_out] [--encoder NAME]

The requests are model-labelled, and were written without sight of the ranking. Each lists the operations
that would do its job, and any of them counts. Nobody reads the held-out requests or their misses.
"""

import argparse
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.real.development import airflow
from benchmarks.real.service import installed
from benchmarks.retrieval.files import imported, lines, resources_of
from benchmarks.retrieval.quality import rankings
from treecall.config import RetrievalConfig

REQUESTS = Path(__file__).parent / "requests"
DOCUMENTS = {
    "box": "box/openapi.json",
    "docker": "docker/swagger.yaml",
    "gitea": "gitea/swagger.v1.json",
    "grafana": "grafana/api-merged.json",
    "kubernetes": "kubernetes/swagger.json",
    "slack": "slack/slack_web_openapi_v2.json",
    "stripe": "stripe/spec3.yaml",
    "twilio": "twilio/twilio_api_v2010.yaml",
}


@dataclass(frozen=True)
class Request:
    text: str
    is_english: bool
    answers: frozenset[str]


def document(name, data):
    if name == "airflow":
        environment = installed(name, airflow.PINS).parent
        return next(environment.glob("lib/*/site-packages/airflow/**/v2-rest-api-generated.yaml"))
    return data / "openapi" / DOCUMENTS[name]


def apis(part, data):
    for file in sorted((REQUESTS / part).glob("*.jsonl")):
        tools = list(imported(name=file.stem, openapi=str(document(file.stem, data))).values())
        names = {f"{tool.method} {tool.path}": tool.name for tool in tools}
        requests = [
            Request(row["request"], row["language"] == "en", frozenset(map(names.get, row["operations"])))
            for row in lines(file)
        ]
        yield file.stem, tools, requests


def measures(ranking, request):
    found = [tool.name in request.answers for tool in ranking]
    return found[0], any(found[:5]), any(found), request.is_english


def is_wrong_resource(first, request, tools, resources):
    """Says whether a miss is more than the wrong operation on the right resource."""
    right = [resources.use_of(tool) for tool in tools if tool.name in request.answers]
    use = resources.use_of(first)
    return not use or all(not one or one.resource is not use.resource for one in right)


def cell(rows):
    return " / ".join(f"{share:.0f}" for share in 100 * np.mean(rows, axis=0)[:3])


def print_table(scores):
    print("Each cell: a right operation is first / in the top 5 / in the top 10, in percent.\n")
    columns = ["All", "English", "Other languages", *next(iter(scores.values()))]
    print(f"| | {' | '.join(columns)} |\n{'|---' * (len(columns) + 1)}|")
    for method, by_api in scores.items():
        rows = [row for one in by_api.values() for row in one]
        parts = rows, [row for row in rows if row[3]], [row for row in rows if not row[3]], *by_api.values()
        print(f"| {method} | {' | '.join(map(cell, parts))} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--part", choices=("development", "held_out"), default="development")
    parser.add_argument("--encoder", default=RetrievalConfig().encoder)
    options = parser.parse_args()
    scores, misses = {}, []
    for name, tools, requests in apis(options.part, options.data):
        ranked = rankings(name, tools, requests, RetrievalConfig(encoder=options.encoder))
        for method, found in ranked.items():
            scores.setdefault(method, {})[name] = list(map(measures, found, requests))
        resources = resources_of(tools)
        for (first, *_), request in zip(ranked["treecall"], requests, strict=True):
            if first.name not in request.answers:
                misses.append(is_wrong_resource(first, request, tools, resources))
    print_table(scores)
    print(f"\nOf treecall's wrong first tools, {np.mean(misses):.0%} are of another resource.")


if __name__ == "__main__":
    main()
