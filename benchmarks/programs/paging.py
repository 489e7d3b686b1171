"""For how many list operations of published OpenAPI documents a way to page is recognised.

python -m benchmarks.programs.paging --data DIR [--sample 30] [--seed N]

A list operation is a read whose documented reply is a list of records, or an envelope around one.
The sample, from those with and from those without a way to page, is for checking against the documents.
"""

import argparse
import asyncio
import random
from collections import Counter
from pathlib import Path
from tempfile import gettempdir

from treecall.config import SourceConfig
from treecall.tools import Catalog
from treecall.tools.http.paging.scheme import paging_of

STYLES = ("cursor", "offset", "page", "last_id")
MOST_ENVELOPE_FIELDS = 8


def is_list(tool):
    shape = tool.returns
    is_envelope = isinstance(shape, dict) and "id" not in shape and len(shape) <= MOST_ENVELOPE_FIELDS
    parts = shape.values() if is_envelope else [shape]
    return not tool.is_write and any(isinstance(one, list) and isinstance(one[0], dict) for one in parts)


def style_of(tool):
    paging = paging_of(tool)
    return next((style for style in STYLES if getattr(paging, style)), "size only" if paging.size else "none")


async def survey(data, sample, seed):
    source = SourceConfig(name="all", openapi=str(data / "openapi"), base_url="http://127.0.0.1")
    catalog = await Catalog.load([source], Path(gettempdir()) / "treecall-paging")
    lists = list(filter(is_list, catalog.tools.values()))
    print(f"{len(lists):,} list operations of {len(catalog.tools):,}: {dict(Counter(map(style_of, lists)))}")
    for is_paged in (True, False):
        group = [tool for tool in lists if (style_of(tool) in STYLES) == is_paged]
        print(f"\n{len(group):,} {'with' if is_paged else 'without'} an argument that chooses a page:")
        for tool in random.Random(seed).sample(group, sample):
            paging = paging_of(tool)
            found = {role: str(one) for role in (*STYLES, "size") if (one := getattr(paging, role))}
            others = [name for name in tool.schema["properties"] if name not in found.values()]
            print(
                tool.document,
                tool.path,
                found,
                others,
                list(tool.returns) if isinstance(tool.returns, dict) else [],
            )
    await catalog.aclose()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--sample", type=int, default=30)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    asyncio.run(survey(options.data, options.sample, options.seed))
