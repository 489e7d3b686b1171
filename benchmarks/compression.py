"""Does what a question needs survive compression, and how long does compression take?

python -m benchmarks.compression --data DIR [--parts survival speed] [--held-out] [--misses LIMIT]
"""

import argparse
import gzip
import json
import re
import time
from collections import Counter
from functools import partial
from itertools import product
from pathlib import Path
from random import Random

from treecall.compression import Focus, compress
from treecall.compression.rendering.sizes import Ruler
from treecall.config import RetrievalConfig
from treecall.models.tokens import load_tokenizer
from treecall.retriever.meanings import Meanings
from treecall.tools import Reply

TOKENIZER = "HuggingFaceTB/SmolLM2-135M-Instruct"
LIMITS = (256, 512, 1024)
METHODS = ("relevance", "truncate")
SEED = 0
NESTED = Path(__file__).with_name("replies")
SIZES = (50_000, 5_000_000)
SPEED_FOCUS = Focus("Which order from Lisbon in 2021 has the highest price, and how many are open?")


def questions(data):
    """Gives each question with its `half`, and the `body` that it is about."""
    for name, part in (("development", "dev"), ("held_out", "held-out")):
        for one in map(json.loads, (NESTED / f"{name}.jsonl").read_text().splitlines()):
            path = one["reply"]
            body = (
                gzip.decompress((NESTED / path).read_bytes())
                if path.endswith(".gz")
                else (data / path).read_bytes()
            )
            yield one | {"half": part, "body": body, "needs": list(map(str, one["needs"]))}


def survives(question, text):
    if question["kind"] == "count":  # As a list's length, or as the count beside a value.
        tallies = "".join(re.findall(r'"…[^"]*count by [^"]*",(\[\[.*?\]\])', text))
        return all(
            re.search(rf"…(all )?{need} items", text) or f",{need}]" in tallies for need in question["needs"]
        )
    return all(has_value(text, need) for need in question["needs"])


def has_value(text, need):
    """As a whole JSON string or a whole bare value, never as a part of a longer one."""
    written = json.dumps(need, ensure_ascii=False)
    return bool(re.search(rf"[:,\[]({re.escape(written)}|{re.escape(need)})[,\]}}]", text))


def survival(options, count, shorten):
    asked, kept, calls = Counter(), Counter(), []
    for question in questions(options.data):
        if question["half"] != "dev" and not options.held_out:
            continue
        kinds = [
            "all",
            question["kind"],
            *(["not English"] if question.get("language", "en") != "en" else []),
        ]
        asked.update(groups := [(question["half"], kind) for kind in kinds])
        for method, limit in product(METHODS, LIMITS):
            counted = []
            text = shorten(
                Reply(200, question["body"], "application/json"),
                limit=limit,
                count=lambda text, counted=counted: counted.append(text) or count(text),
                focus=Focus(question["question"]),
                method=method,
            ).text
            assert count(text) <= limit
            calls += [len(counted)] if method == "relevance" else []
            if survives(question, text):
                kept.update((*group, method, limit) for group in groups)
            elif (question["half"], method, limit) == ("dev", "relevance", options.misses):
                missing = [need for need in question["needs"] if not has_value(text, need)]
                print(question["question"], question.get("pointers"), missing, text, sep="\n", end="\n\n")
    print("| Half | Kind | Questions | " + " | ".join(f"{limit} (truncated)" for limit in LIMITS) + " |")
    print("|---" * 6 + "|")
    for group in sorted(asked):
        cells = [f"{kept[*group, 'relevance', n]} ({kept[*group, 'truncate', n]})" for n in LIMITS]
        print("| " + " | ".join([*group, str(asked[group]), *cells]) + " |")
    print(f"\nCalls to the counter: {sum(calls) / len(calls):.2f} on average, {max(calls)} at most\n")


def bodies(data, size):
    """One body of about `size` bytes in each format. The made-up rows are small, which is the slow case."""
    random = Random(SEED)

    def rows(write):
        lines, length = [], 0
        while length < size:
            row = {
                "id": len(lines),
                "city": random.choice(["Lisbon", "Oslo", "Quito", "Hanoi"]),
                "state": random.choice(["open", "paid"]),
                "price": random.randrange(100_000) / 100,
                "day": f"20{random.randrange(10, 25)}-0{random.randrange(1, 10)}-1{random.randrange(10)}",
            }
            lines.append(write(row))
            length += len(lines[-1]) + 1
        return lines

    def tags(row, name=None):
        return "".join(f"<{name or key}>{value}</{name or key}>" for key, value in row.items())

    recorded = json.loads((data / "responses/github/compare_commits_page.json").read_bytes())
    page = json.dumps(recorded if isinstance(recorded, list) else [recorded])[1:-1]
    yield "JSON, recorded", "application/json", f"[{','.join([page] * -(-size // len(page)))}]"
    yield "JSON, small rows", "application/json", f"[{','.join(rows(json.dumps))}]"
    yield "JSON, numbers", "application/json", f"[{','.join(rows(lambda row: str(row['price'])))}]"
    yield "NDJSON", "application/x-ndjson", "\n".join(rows(json.dumps))
    yield "XML", "application/xml", f"<all>{''.join(rows(lambda row: f'<order>{tags(row)}</order>'))}</all>"
    yield "HTML", "text/html", "<table>" + "".join(rows(lambda row: f"<tr>{tags(row, 'td')}</tr>"))
    table = rows(lambda row: ",".join(map(str, row.values())))
    yield "CSV", "text/csv", "\n".join(["id,city,state,price,day", *table])
    sentence = "Order {id} came from {city} on {day}, cost {price} and is {state}."
    yield "Text", "text/plain", " ".join(rows(sentence.format_map))


def speed(data, count, shorten):
    rows = {}
    for size in SIZES:
        for name, content_type, text in bodies(data, size):
            reply, seconds = Reply(200, text.encode(), content_type), []
            for _ in range(3):
                began = time.process_time()
                shorten(reply, limit=1024, count=count, focus=SPEED_FOCUS)
                seconds.append(time.process_time() - began)
            rows.setdefault(name, []).append(min(seconds) * 1000 * size / len(reply.body))
    print("| Format |" + "".join(f" CPU ms for {size:,} bytes |" for size in SIZES))
    print("|---" * (1 + len(SIZES)) + "|")
    for name, figures in rows.items():
        print(f"| {name} |" + "".join(f" {figure:.1f} |" for figure in figures))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--parts", nargs="+", choices=("survival", "speed"), default=("survival", "speed"))
    parser.add_argument("--held-out", action="store_true", help="score the held-out questions too")
    parser.add_argument("--misses", type=int, choices=LIMITS, help="show the misses of the dev half")
    options = parser.parse_args()
    count = load_tokenizer(TOKENIZER)
    shorten = partial(
        compress, handle="r1", likeness=Meanings(RetrievalConfig()), ruler=Ruler.for_tokenizer(count)
    )
    if "survival" in options.parts:
        survival(options, count, shorten)
    if "speed" in options.parts:
        speed(options.data, count, shorten)


if __name__ == "__main__":
    main()
