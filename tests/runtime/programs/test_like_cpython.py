"""The sandbox makes the calls that CPython makes, or it stops before the first one that differs."""

import contextlib
import io

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from treecall.runtime.programs.rewriting import rewritten
from treecall.runtime.programs.sandbox import Sandbox
from treecall.runtime.programs.source import Refused, Source


class Recorder:
    now, is_rehearsing = 0.0, False

    def __init__(self):
        self.calls = []

    def book(self, n):
        self.calls.append(n)
        return n % 3

    async def call(self, function, calls):
        return [self.book(*given) for given, _ in calls]


@pytest.fixture
async def sandbox():
    async with contextlib.aclosing(Sandbox()) as opened:
        yield opened


async def both(sandbox, code):
    real, ours = Recorder(), Recorder()
    with contextlib.redirect_stdout(io.StringIO()) as printed, contextlib.suppress(Exception):
        exec(code, {"book": real.book})
    async with sandbox.session() as session:
        ending = await session.run(rewritten(Source(code), ["book"]), {"book": False}, "seed", ours)
    return (ours.calls, ending.output), (real.calls, printed.getvalue()), ending


@pytest.mark.parametrize(
    "code",
    [
        "print(any(book(n) for n in [3, 1, 2]))",
        "print(all(book(n) for n in [1, 3, 2]))",
        "print(next((n for n in [3, 6, 2, 4] if book(n)), None), next((n for n in []), 7))",
        "print(any(book(m) for n in [3, 6] for m in [n, book(n + 1)]))",
        "def free(n): return book(n) == 0\nprint(next(filter(free, [1, 3, 6])))",
        "print(any(map(book, [3, 1, 2])), list(map(book, [1, 2])))",
        "print(max([1, 2, 5], key=book), sorted([5, 1, 3, 2], key=lambda n: book(n), reverse=True))",
        "rows = [2, 3, 1]\nrows.sort(key=book)\nprint(rows, min([], key=book, default=0))",
        "counts = {1: 5, 2: 9}\nprint(book(max(counts, key=counts.get)))",
        "print(any(10 // n for n in [1, 0]), next(enumerate('ab')), book(1))",
        "list = len = range = 1\nprint(sorted([2, 1], key=book))",
        "try:\n  {}.title\nexcept AttributeError:\n  book(1)\nfinally:\n  book(2)",
        "print(1 < book(2) < 3, not book(3), book(3) and book(4) or book(5))",
        "free = iter([1, 2, 3, 4])\nfor _ in 'ab': book(next(n for n in free if n > 1))",
        "import itertools\nprint(next(n for n in itertools.count() if n > 3))",
        "queue = [1]\nfor at, n in enumerate(queue, start=1):\n  if book(n): queue.append(at + 1)",
        "rows = [1, 2, 3]\nfor n in reversed(rows): rows.clear(); book(n)",
        "rows = iter([1, 2, 3])\nprint(dict(zip('a', rows)), list(rows), [*zip(*enumerate('ab'))])",
        "print(''.join(reversed('ab')), sorted(zip([2, 1], 'ab')), max(enumerate([5, 4])))",
        "a, b = map(int, '1,2'.split(','))\nprint(*(book(n) for n in [a, b]))",
        "print(sorted('bA', key=str.lower), list(map(str.strip, [' a'])), dict.fromkeys('a'), book(1))",
        "print(hasattr({}, 'get'), hasattr([], 'get'), hasattr(1, 'title'))",
        r"import re; print(re.sub(r'(\w+)\.(?P<e>t)(x)?', r'\1_old\n\g<e>\3\\$1', 'ä é.t b.t', count=1))",
        "import re; print(re.compile('a', re.I).sub(lambda m: m[0] * 2, 'bAb'))",
        "from datetime import datetime as d\nprint(d.fromisoformat('2024-01-02T03:04:05.1234567Z'))",
        "from datetime import datetime as d\nprint(d.utcfromtimestamp(86400))",
    ],
)
async def test_a_difference_is_mended(sandbox, code):
    ours, real, ending = await both(sandbox, code)

    assert (ours, ending.kind) == (real, "finished")


@pytest.mark.parametrize(
    "code",
    [
        "lazy = (book(n) for n in [1, 2])\nnext(lazy)",
        "for one in map(book, [1, 2]):\n  break",
        "done = []\nfor n in (n for n in [1, 1] if n not in done):\n  done.append(book(n))",
        "any((last := book(n)) for n in [1, 2])",
        "sum([book(n)] for n in [1, 2])",
    ],
)
def test_what_cannot_be_mended_is_refused(code):
    with pytest.raises(Refused, match="for loop"):
        rewritten(Source(code), ["book"])


@pytest.mark.parametrize(
    "gap",
    [
        "lower = 'A'.lower",
        "import re\n  re.Scanner",
        "list(map(book, [1], [2]))",
        "{1: 2}.items() <= {1: 2}.items()",
    ],
)
async def test_no_handler_runs_for_an_error_that_is_only_the_sandboxes(sandbox, gap):
    ours, _, ending = await both(sandbox, f"try:\n  {gap}\nexcept Exception:\n  book(1)\nfinally:\n  book(2)")

    assert (ours[0], ending.kind) == ([], "stopped")


async def test_a_call_hidden_in_a_kept_generator_is_not_made(sandbox):
    code = "def kept(call): return (call(n) for n in [1, 2])\nkept(book)"
    async with sandbox.session() as session:
        ending = await session.run(rewritten(Source(code)), {"book": True}, "seed", host := Recorder())

    assert host.calls == [] and "for loop" in ending.error


_NUMBERS = st.lists(st.integers(0, 9), max_size=4).map(str)
_TESTS = st.sampled_from(["book(n)", "n > 2", "not book(n + 1)", "n and book(n)"])
_ITEMS = st.recursive(
    _NUMBERS,
    lambda inner: st.one_of(
        st.builds("[{} for n in {} if {}]".format, _TESTS, inner, _TESTS),
        st.builds("sorted({}, key=lambda n: {})".format, inner, _TESTS),
        st.builds("list(filter(lambda n: {}, {}))".format, _TESTS, inner),
        st.builds(
            "[{}({} for n in {} if {})]".format, st.sampled_from(["any", "all"]), _TESTS, inner, _TESTS
        ),
        st.builds("[next(({} for n in {} if {}), 0)]".format, _TESTS, inner, _TESTS),
    ),
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(_ITEMS)
async def test_any_nesting_makes_the_same_calls(sandbox, items):
    ours, real, _ = await both(sandbox, f"print({items})")

    assert ours == real
