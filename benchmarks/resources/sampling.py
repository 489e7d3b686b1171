"""Print the operations that may list a collection of records, in the order in which they were labelled.

python -m benchmarks.resources.sampling --data DIR [--seed N] [--check]

A candidate is a GET operation whose path does not end in a placeholder. A model walked the candidates of
the default seed and judged each from its document. Of those that list records, the first 100 are in
`development.jsonl`, the next 200 are in `held_out.jsonl`, and the 300 after those complete
`development.jsonl`. Each of the three batches takes at most 20 from one document.
A single object, a stream, a download and a list of plain values are not collections.

Each line has these fields, and writes an operation as "METHOD /path".

- `file` and `list` name the document and the operation that lists the records.
- `parent` is the list of the records that the innermost placeholders name or, without a placeholder, that a
  required query argument names. It is null if there is none, and a list if several answers are acceptable.
- `key` holds the acceptable keys. Each is the fields of a listed record that fill the placeholders of the
  item's path or, without such a path, that identify the record. An empty key says that no field does. It is
  null if the document does not show the records' fields.
- `get`, `create`, `update` and `delete` hold the acceptable operations on one record of the collection.

A null in a list of operations means that naming none is acceptable too.
"""

import argparse
import hashlib
import json
from pathlib import Path

import yaml

from benchmarks.public_data import listed_documents

SEED = 0
SAMPLES = ("development.jsonl", "held_out.jsonl")
VERBS = ("get", "create", "update", "delete")
METHODS = ("get", "post", "put", "patch", "delete")


def documents(folder):
    """Read the documents as they are, so that nothing the product infers can shape the sample."""
    files = [row["file"] for row in listed_documents()]
    for file in files:
        text = (folder / file).read_text(encoding="utf-8-sig")
        yield file, json.loads(text) if file.endswith(".json") else yaml.load(text, yaml.CBaseLoader)


def operations(document):
    paths = document.get("paths") or {}
    return {f"{method.upper()} {path}" for path in paths for method in METHODS if method in paths[path]}


def candidates(operations_by_file, seed=SEED):
    """Yield each candidate's file and operation. The order of two does not depend on the other documents."""
    found = [
        (file, operation.removeprefix("GET "))
        for file, names in operations_by_file.items()
        for operation in names
        if operation.startswith("GET ") and not operation.rstrip("/").endswith("}")
    ]
    found.sort(key=lambda pair: hashlib.sha256(f"{seed}\n{pair[0]}\n{pair[1]}".encode()).digest())
    for file, path in found:
        yield file, f"GET {path}"


def unknown(label, operations_by_file):
    """Return the operations that a label names and its document lacks."""
    parents = label["parent"] if isinstance(label["parent"], list) else [label["parent"]]
    named = {label["list"], *parents, *(name for verb in VERBS for name in label[verb])}
    return sorted(named - {None} - operations_by_file[label["file"]])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, required=True, help="the folder of the public API documents")
    parser.add_argument("--seed", type=int, default=SEED)
    parser.add_argument("--check", action="store_true", help="check that the labelled operations exist")
    args = parser.parse_args()
    known = {file: operations(document) for file, document in documents(args.data)}
    if not args.check:
        for file, operation in candidates(known, args.seed):
            print(file, operation, sep="\t")
        return
    for sample in SAMPLES:
        lines = Path(__file__).with_name(sample).read_text(encoding="utf-8").splitlines()
        for number, line in enumerate(lines, 1):
            if missing := unknown(json.loads(line), known):
                raise SystemExit(f"{sample}:{number}: the document lacks {', '.join(missing)}")
        print(f"{sample}: {len(lines)} collections, and every operation exists")


if __name__ == "__main__":
    main()
