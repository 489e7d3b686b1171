"""Answers one program's questions to CPython's own library, in a process that has limits of its own.

It is run as a script, isolated and with no packages. It gets only values, and never a program's code.
"""

import importlib
import itertools
import pickle
import re
import resource
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress

LENGTH_BYTES = 8
MOST_ANSWER_BYTES = 32 * 2**20

_FUNCTIONS = {
    "builtins": "bytes.decode bytes.maketrans bytes.translate str.encode str.maketrans str.translate",
    "calendar": "isleap leapdays monthcalendar monthrange timegm weekday",
    "datetime": (
        "date.ctime date.fromisocalendar date.fromisoformat date.isocalendar date.timetuple datetime.ctime "
        "datetime.fromisocalendar datetime.fromisoformat datetime.isocalendar datetime.strptime "
        "datetime.timetuple datetime.utctimetuple time.fromisoformat timedelta timedelta.__mul__ "
        "timedelta.__truediv__"
    ),
    "difflib": "get_close_matches",
    "html": "escape unescape",
    "re": "escape split subn",
    "string": "capwords",
    "textwrap": "dedent fill indent shorten wrap",
    "time": "strptime",
    "urllib.parse": (
        "parse_qs parse_qsl quote quote_plus unquote unquote_plus urlencode urljoin urlparse urlsplit "
        "urlunparse urlunsplit"
    ),
}
_ERRORS = (
    UnicodeDecodeError,
    UnicodeEncodeError,
    IndexError,
    KeyError,
    LookupError,
    OverflowError,
    TypeError,
)


def _described(pattern: str, flags: int) -> tuple[int, int, dict[str, int]]:
    compiled = re.compile(pattern, flags)
    return int(compiled.flags), compiled.groups, dict(compiled.groupindex)


def _matches(pattern: str, flags: int, method: str, most: int | None, text: str, *span: int) -> list[object]:
    """Gives each match as its groups' texts, their spans, and the number of the last group that matched."""
    compiled = re.compile(pattern, flags)
    if method == "finditer":
        found = itertools.islice(compiled.finditer(text, *span), most)
        return [_parts(match) for match in found]
    finders = {"search": compiled.search, "match": compiled.match, "fullmatch": compiled.fullmatch}
    if match := finders[method](text, *span):
        return [_parts(match)]
    return []


def _parts(match: re.Match[str]) -> object:
    return (match[0], *match.groups()), match.regs, match.lastindex


def _found(pattern: str, flags: int, text: str, *span: int) -> list[object]:
    return re.compile(pattern, flags).findall(text, *span)


def _expanded(pattern: str, flags: int, text: str, span: tuple[int, int], template: str) -> str:
    for match in re.compile(pattern, flags).finditer(text, span[0]):
        if match.span() == span:
            return match.expand(template)
    raise NotImplementedError


_OWN: dict[str, Callable[..., object]] = {
    "described": _described,
    "matches": _matches,
    "found": _found,
    "expanded": _expanded,
}


def _function(module: str, name: str) -> Callable[..., object]:
    if not module:
        return _OWN[name]
    if name not in _FUNCTIONS.get(module, "").split():
        raise NotImplementedError
    owner, _, member = name.rpartition(".")
    holder = importlib.import_module(module)
    if owner:
        holder = getattr(holder, owner)
    function: Callable[..., object] = getattr(holder, member)
    return function


def _answer(question: bytes) -> tuple[str, object]:
    """Gives an empty name and the value, or the name of an exception in the sandbox and its message."""
    try:
        module, name, positional, keywords = pickle.loads(question)
        return "", _function(module, name)(*positional, **keywords)
    except re.error as error:
        return "re.PatternError", str(error)
    except NotImplementedError:
        return "NotImplementedError", "this function is not yet supported"
    except MemoryError:
        raise
    except Exception as error:
        for kind in (*_ERRORS, AttributeError, ZeroDivisionError, ValueError):
            if isinstance(error, kind):
                return kind.__name__, str(error)
        return "RuntimeError", str(error)


def serve(seconds: float, memory: int) -> None:
    """Answers questions until the input ends.

    The system ends the process once it has computed for `seconds`, even in the middle of a match.
    """
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    with suppress(ValueError, OSError):  # Not every system lets it be set.
        resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
    questions, answers = sys.stdin.buffer, sys.stdout.buffer
    sys.stdout = sys.stderr  # The flag `re.DEBUG` prints.
    while length := questions.read(LENGTH_BYTES):
        answer = pickle.dumps((*_answer(questions.read(int.from_bytes(length))), time.process_time()))
        if len(answer) > MOST_ANSWER_BYTES:
            raise MemoryError
        answers.write(len(answer).to_bytes(LENGTH_BYTES) + answer)
        answers.flush()


if __name__ == "__main__":
    serve(float(sys.argv[1]), int(sys.argv[2]))
