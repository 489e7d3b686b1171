"""Downloads the public files that the benchmarks and the recipe read. Run it again to resume.

python -m benchmarks.public_data DIR

public_data.csv gives each file's repository on GitHub, its commit and its path there.
"""

import argparse
import csv
import json
from pathlib import Path
from urllib.parse import quote

import httpx


def listed():
    with Path(__file__).with_suffix(".csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def listed_documents():
    """Gives each OpenAPI document's `file` below `openapi`, its `version` and its `operations`."""
    return [row | {"file": row["file"].removeprefix("openapi/")} for row in listed() if row["version"]]


def download(row, client):
    reply = client.get(quote(f"/{row['repository']}/{row['commit']}/{row['path']}")).raise_for_status()
    if not row["example_of"]:
        return reply.content
    content = reply.json()["paths"][row["example_of"]]["get"]["responses"]["200"]["content"]
    return json.dumps(content["application/json"]["examples"]["response"]["value"]).encode()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--mirror", default="https://raw.githubusercontent.com")
    options = parser.parse_args()
    with httpx.Client(base_url=options.mirror, follow_redirects=True, timeout=120) as client:
        for row in listed():
            if not (file := options.folder / row["file"]).exists():
                print(row["file"], flush=True)
                content = download(row, client)
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(content)


if __name__ == "__main__":
    main()
