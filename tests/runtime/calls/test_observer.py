import json

import pytest

from treecall.compression import Focus, compress
from treecall.compression.rendering.sizes import Ruler
from treecall.models.tokens import estimate_tokens
from treecall.runtime.calls import observer
from treecall.runtime.log.store import Kept
from treecall.tools import Reply

ROWS = [{"id": n, "name": f"Town{n}", "population": n * 7919 % 10_007} for n in range(10_000)]
LARGE = Reply(200, json.dumps(ROWS).encode(), "application/json")


@pytest.fixture
async def seeing(rig):
    async with rig.runtime() as runtime:
        yield runtime.observer


async def test_a_large_reply_is_shortened_in_a_worker_just_as_it_would_be_here(seeing):
    options = {"limit": 300, "focus": Focus("Which leads in population?")}
    seen = await seeing.observe(LARGE, **options)
    assert f'"population":{max(row["population"] for row in ROWS)}' in seen.text
    tools = {
        "count": estimate_tokens,
        "ruler": Ruler.for_tokenizer(estimate_tokens),
        "likeness": seeing._likeness,
    }
    assert seen == compress(LARGE, **options, **tools)


async def test_a_reply_that_is_too_heavy_is_cut_and_says_so(seeing, monkeypatch):
    monkeypatch.setattr(observer, "MOST_SECONDS", 0)
    seen = await seeing.observe(LARGE, limit=100)
    assert "too heavy to read whole" in seen.text
    assert '"Town0"' in seen.text


async def test_a_text_is_read_page_by_page_without_gaps(seeing):
    text = "".join(f"Line {n} of a long and rather dull log.\n" for n in range(300))
    kept, page, parts = Kept("r1", Reply(200, text.encode()), ()), {"next_offset": 0}, []
    while "next_offset" in page:
        query = {"offset": page["next_offset"], "limit": 1000}
        page = json.loads(await seeing.read_part(kept, query, 400, Focus("dull")))
        parts.append(page["text"])
    assert "".join(parts) == text
    assert len(parts) > 5
