"""Generated servers page, cap, hide, shift and fail. A list has every row once, or it has a shortfall."""

import csv
import io
import json
import random
from contextlib import aclosing
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlsplit

import pytest

from treecall.config import SourceConfig
from treecall.tools import Catalog, Reply
from treecall.tools.http.paging.walk import as_one_reply, read_pages
from treecall.tools.resources.records import at

SERVERS = 400
ARGUMENTS = {
    "offset": {"offset": "integer", "limit": "integer"},
    "offset link": {"offset": "integer", "limit": "integer"},
    "page": {"page": "integer", "limit": "integer"},
    "page from 0": {"page": "integer", "limit": "integer"},
    "page link": {},
    "range": {},
    "cursor": {"cursor": "string", "limit": "integer"},
    "last id": {"after": "string", "limit": "integer"},
}
BY_MARK = ("cursor", "last id")
ROWS = {
    "ids": lambda n: {"id": n, "n": n},
    "one id": lambda n: {"id": 1, "n": n},
    "names": lambda n: {"name": f"row {n}", "n": n},
    "no key": lambda n: {"n": n, "colour": "red"},
}
FAILURES = {
    "500": lambda reply: Reply(500),
    "403": lambda reply: Reply(403),
    "dropped": lambda reply: Reply(error="The connection closed."),
    "cut": lambda reply: Reply(200, reply.body[:-3], reply.content_type, reply.headers),
    "error": lambda reply: Reply(200, b'{"ok": false}', "application/json"),
    "sign-in": lambda reply: Reply(200, b"<html>Sign in</html>", "text/html"),
    "accepted": lambda reply: Reply(202),
}


@dataclass
class Server:
    style: str
    rows: str
    format: str
    cap: int
    numbers: list[int]
    has_total: bool
    says_more: bool
    hidden: set[int] = field(default_factory=set)
    changes: dict[int, str] = field(default_factory=dict)
    """What happens to the list before a request, by that request's number."""
    failures: dict[int, str] = field(default_factory=dict)
    requests: int = 0

    async def send(self, request):
        self.requests += 1
        assert self.requests < 1000
        self._change(self.changes.get(self.requests))
        query = dict(parse_qsl(urlsplit(request.url).query))
        size = min(int(query.get("limit", self.cap)), self.cap)
        start = self._start(query, request.headers, size)
        cut = self.numbers[start : start + size]
        is_last = start + size >= len(self.numbers)
        facts, headers = {}, {}
        if self.style == "range":
            span = f"{start}-{start + len(cut) - 1}" if cut else "*"
            headers["content-range"] = f"{span}/{len(self.numbers) if self.has_total else '*'}"
        elif self.has_total:
            facts["total"] = len(self.numbers)
        if self.says_more:
            facts["has_more"] = not is_last
        if self.style == "cursor":
            facts["next_cursor"] = "" if is_last else f"c{cut[-1]}"
        if self.style.endswith("link"):
            where = f"offset={start + size}&limit={size}" if "limit" in query else f"page={start // size + 2}"
            headers["link"] = '</rows>; rel="first"' if is_last else f'</rows?{where}>; rel="next"'
        rows = [ROWS[self.rows](n) for n in cut if n not in self.hidden]
        reply = self._written(rows, facts, headers)
        return FAILURES[self.failures[self.requests]](reply) if self.requests in self.failures else reply

    def _change(self, change):
        if change in ("delete", "replace") and self.numbers:
            del self.numbers[0]
        if change == "insert":
            self.numbers.insert(0, -self.requests)
        if change in ("append", "replace"):
            self.numbers.append(10_000 + self.requests)

    def _start(self, query, headers, size):
        if mark := query.get("cursor", "")[1:] or query.get("after"):
            return sum(n <= int(mark) for n in self.numbers)
        if "page" in query:
            return max(int(query["page"]) - (self.style != "page from 0"), 0) * size
        return int(query.get("offset") or headers.get("Range", "0").partition("-")[0])

    def _written(self, rows, facts, headers):
        if self.format in ("csv", "list"):
            headers |= {f"x-{name.replace('_', '-')}": str(one).lower() for name, one in facts.items()}
        if self.format == "csv":
            lines = [ROWS[self.rows](0), *(row.values() for row in rows)]
            body, kind = "".join(",".join(map(str, line)) + "\n" for line in lines), "text/csv"
        elif self.format == "xml":
            body = element("page", facts).replace("</page>", "") + "".join(
                element("row", one) for one in rows
            )
            body, kind = f"{body}</page>", "application/xml"
        else:
            keyed = {f"k{row['n']}": row for row in rows}
            value = {"list": rows, "envelope": {"rows": rows, **facts}, "keyed": {"rows": keyed, **facts}}
            body, kind = json.dumps(value[self.format]), "application/json"
        return Reply(200, body.encode(), kind, tuple(headers.items()))


def element(name, fields):
    return f"<{name}>{''.join(f'<{key}>{one}</{key}>' for key, one in fields.items())}</{name}>"


def generated(style, seed):
    rng = random.Random(f"{style} {seed}")
    cap = rng.choice([2, 3, 7, 20, 50, 100, 1000])
    page = min(cap, 100)
    count = max(rng.randint(0, 4) * page + rng.choice([-1, 0, 0, 1, rng.randrange(page)]), 0)
    rows = "ids" if style == "last id" else rng.choice(list(ROWS))
    formats = ["list", "envelope", "keyed", "csv", "xml"]
    has_total, says_more = rng.random() < 0.5, rng.random() < 0.3
    return rng, Server(style, rows, rng.choice(formats), cap, list(range(1, count + 1)), has_total, says_more)


@pytest.fixture(params=ARGUMENTS)
async def style(request, tmp_path):
    """Yields a style, and a function that reads the list of a server in that style."""
    http = {"url": "http://127.0.0.1/rows", "description": "Rows", "query": ARGUMENTS[request.param]}
    async with aclosing(await Catalog.load([SourceConfig(name="rows", http=http)], tmp_path)) as catalog:
        (tool,) = catalog.tools.values()

        async def read(server, **arguments):
            listing = await read_pages(catalog, tool, arguments, server.send)
            for page in listing.pages:
                assert not page.rows or at(page.value, page.path) == page.rows
            numbers = [int(row["n"]) for page in listing.pages for row in page.rows]
            if not listing.shortfall and listing.reply.ok:
                assert rows_in(await as_one_reply(listing), server.format) == len(numbers)
            return numbers, listing.shortfall or ("" if listing.reply.ok else "failed")

        yield request.param, read


def rows_in(reply, format):
    if format == "csv":
        return len(list(csv.DictReader(io.StringIO(reply.body.decode()))))
    return reply.body.count(b"<row>" if format == "xml" else b'"n":')


async def test_a_sound_server_gives_every_row_and_no_shortfall(style):
    name, read = style
    for seed in range(SERVERS):
        _, server = generated(name, seed)
        assert await read(server) == (server.numbers, ""), server
        if server.says_more and server.cap <= 100 and name != "page":
            assert server.requests <= max(-(-len(server.numbers) // (server.cap - 1)), 1), server


async def test_a_limit_gives_the_first_rows(style):
    name, read = style
    for seed in range(SERVERS if "limit" in ARGUMENTS[name] else 0):
        rng, server = generated(name, seed)
        limit = rng.randint(1, len(server.numbers) + 2)
        assert await read(server, limit=limit) == (server.numbers[:limit], ""), (limit, server)


async def test_hidden_rows_cost_no_others(style):
    name, read = style
    for seed in range(SERVERS):
        rng, server = generated(name, seed)
        if server.cap < 20:
            continue
        server.hidden = {n for n in server.numbers if n % 10 == seed % 10 and rng.random() < 0.3}
        numbers, shortfall = await read(server)
        assert numbers == [n for n in server.numbers if n not in server.hidden], server
        assert server.has_total or not shortfall, server


async def test_rows_that_move_are_neither_missed_nor_doubled(style):
    name, read = style
    for seed in range(SERVERS):
        rng, server = generated(name, seed)
        # Page numbers with no total give no sign of a deletion, and a steady total gives none of a swap.
        has_anchor = name in BY_MARK or (not name.startswith("page") and not server.has_total)
        changes = ["insert", "append"]
        changes += ["delete"] if has_anchor or server.has_total else []
        changes += ["replace"] if has_anchor else []
        if server.cap < 7:
            continue
        server.changes = {rng.randint(2, 4): rng.choice(changes)}
        before = list(server.numbers)
        numbers, shortfall = await read(server)
        assert len(set(numbers)) == len(numbers) and not shortfall, (shortfall, server)
        assert set(before) & set(server.numbers) <= set(numbers), server


async def test_a_list_that_never_stands_still_says_so(style):
    name, read = style
    for seed in range(SERVERS):
        _, server = generated(name, seed)
        server.has_total, server.changes = True, dict.fromkeys(range(2, 1000), "delete")
        numbers, shortfall = await read(server)
        assert shortfall or set(server.numbers) <= set(numbers), server


async def test_a_failure_is_never_taken_for_the_end(style):
    name, read = style
    for seed in range(SERVERS):
        rng, server = generated(name, seed)
        server.failures = {rng.randint(1 if ARGUMENTS[name] else 2, 4): rng.choice(list(FAILURES))}
        if server.format == "csv" and "cut" in server.failures.values():
            continue  # What is left of it may be sound CSV.
        numbers, shortfall = await read(server)
        assert shortfall or numbers == server.numbers, server
