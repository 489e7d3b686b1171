"""Runs inside the sandbox, with the modules and methods that it lacks or has its own idea of.

`rewriting` sends a program's imports and attributes here. CPython works out whatever needs no callback.
"""

import datetime as _tc_dates
import itertools as _tc_itertools
from collections import namedtuple as _tc_namedtuple
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from treecall.runtime.programs.prelude import (
        _tc_ask,
        _tc_is,
        _tc_keyed,
        _tc_known,
        _tc_len,
        _tc_Module,
        _tc_range,
        _tc_sorted,
        _tc_type,
    )
    from treecall.runtime.programs.prelude_patterns import _tc_re
    from treecall.runtime.programs.prelude_streams import _tc_StringIO

_tc_getattr, _tc_float, _tc_slice = getattr, float, slice
_tc_UTC = _tc_dates.timezone.utc  # noqa: UP017
_tc_record: Any = _tc_namedtuple
_tc_Week = _tc_record("IsoCalendarDate", "year week weekday")
_tc_Time = _tc_record("struct_time", "tm_year tm_mon tm_mday tm_hour tm_min tm_sec tm_wday tm_yday tm_isdst")
_tc_results = {
    "isocalendar": _tc_Week,
    "timetuple": _tc_Time,
    "utctimetuple": _tc_Time,
}
_tc_kinds = [
    (_tc_dates.datetime, "datetime", "datetime"),
    (_tc_dates.date, "datetime", "date"),
    (_tc_dates.time, "datetime", "time"),
    (str, "builtins", "str"),
    (bytes, "builtins", "bytes"),
]
_tc_of_classes = ("strptime", "fromisoformat", "fromisocalendar", "maketrans")


def _tc_asking(module: str, name: str, *first: Any) -> Any:
    """Gives a function that CPython answers, with its first arguments filled in."""
    record = _tc_results.get(name.rpartition(".")[2])

    def ask(*given: Any, **named: Any) -> Any:
        value = _tc_ask(module, name, *first, *given, **named)
        if record is None:
            return value
        return record(*value)

    return ask


def _tc_asked(module: str, names: str) -> dict[str, Any]:
    return {name: _tc_asking(module, name) for name in names.split()}


def _tc_member(owner: Any, name: str) -> Any:
    """Gives an attribute as CPython has it. It is asked only for the names in `rewriting`."""
    if _tc_type(_tc_known(owner)) is _tc_type(_tc_dates) and name in _tc_additions:
        return _tc_additions[name]
    for kind, module, kind_name in _tc_kinds:
        if owner is not kind and not _tc_is(owner, kind):
            continue
        if (kind_name, name) in _tc_methods:
            return lambda *given, **named: _tc_methods[kind_name, name](owner, *given, **named)
        if owner is kind or name in _tc_of_classes:
            return _tc_asking(module, f"{kind_name}.{name}")
        return _tc_asking(module, f"{kind_name}.{name}", owner)
    return _tc_getattr(owner, name)


def _tc_encode(text: str, *given: Any, **named: Any) -> Any:
    try:
        return text.encode(*given, **named)
    except LookupError:
        return _tc_ask("builtins", "str.encode", text, *given, **named)


def _tc_decode(data: bytes, *given: Any, **named: Any) -> Any:
    try:
        return data.decode(*given, **named)
    except LookupError:
        return _tc_ask("builtins", "bytes.decode", data, *given, **named)


def _tc_timedelta(kind: Any, *given: Any, **named: Any) -> Any:
    if kind is _tc_dates.timedelta:
        for value in [*given, *named.values()]:
            if _tc_is(value, _tc_float):
                return _tc_ask("datetime", "timedelta", *given, **named)
    return kind(*given, **named)


def _tc_times(left: Any, right: Any) -> Any:
    if _tc_is(left, _tc_dates.timedelta) and _tc_is(right, _tc_float):
        return _tc_ask("datetime", "timedelta.__mul__", left, right)
    if _tc_is(right, _tc_dates.timedelta) and _tc_is(left, _tc_float):
        return _tc_times(right, left)
    return left * right


def _tc_divided(left: Any, right: Any) -> Any:
    if _tc_is(left, _tc_dates.timedelta) and _tc_is(right, _tc_float):
        return _tc_ask("datetime", "timedelta.__truediv__", left, right)
    return left / right


def _tc_groupby(iterable: Any, key: Any = None) -> Any:
    """Groups by keys that are worked out first, since the sandbox cannot wait for CPython in a `key`."""
    if key is None:
        return _tc_itertools.groupby(iterable)
    items = [*iterable]
    keys = [key(item) for item in items]
    keys.reverse()
    return _tc_itertools.groupby(items, lambda _: keys.pop())


def _tc_getter(get: Any, keys: Any) -> Any:
    if keys[1:]:
        return lambda value: (*[get(value, key) for key in keys],)
    return lambda value: get(value, keys[0])


def _tc_delete(owner: Any, key: Any) -> None:
    if not _tc_is(key, _tc_slice):
        _tc_known(owner).pop(key)
        return
    positions = _tc_range(_tc_len(_tc_known(owner)))
    for at in _tc_sorted(positions[key], reverse=True):
        owner.pop(at)


_tc_methods: dict[tuple[str, str], Any] = {
    ("date", "today"): lambda _: _tc_dates.date.today(),
    ("datetime", "today"): lambda _: _tc_dates.datetime.now(),
    ("datetime", "utcnow"): lambda _: _tc_dates.datetime.now(_tc_UTC).replace(tzinfo=None),
    ("datetime", "utcfromtimestamp"): (
        lambda _, seconds: _tc_dates.datetime.fromtimestamp(seconds, _tc_UTC).replace(tzinfo=None)
    ),
    ("str", "format_map"): lambda text, values: text.format(**values),
    ("str", "encode"): _tc_encode,
    ("bytes", "decode"): _tc_decode,
}
_tc_additions: dict[str, Any] = {
    "UTC": _tc_UTC,
    "OrderedDict": dict,
    "groupby": _tc_groupby,
    "strptime": lambda *given: _tc_Time(*_tc_ask("time", "strptime", *given)),
}
_tc_months = "January February March April May June July August September October November December"
_tc_days = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
_tc_letters = "abcdefghijklmnopqrstuvwxyz"
_tc_urls = _tc_Module(
    **_tc_asked("urllib.parse", "parse_qs parse_qsl quote quote_plus unquote unquote_plus urlencode urljoin"),
    **_tc_asked("urllib.parse", "urlparse urlsplit urlunparse urlunsplit"),
)
_tc_modules = {
    "calendar": _tc_Module(
        month_name=["", *_tc_months.split()],
        month_abbr=["", *[_tc_name[:3] for _tc_name in _tc_months.split()]],
        day_name=_tc_days.split(),
        day_abbr=[_tc_name[:3] for _tc_name in _tc_days.split()],
        **_tc_asked("calendar", "isleap leapdays monthcalendar monthrange timegm weekday"),
    ),
    "difflib": _tc_Module(**_tc_asked("difflib", "get_close_matches")),
    "heapq": _tc_Module(
        nlargest=lambda n, iterable, key=None: _tc_keyed(_tc_sorted, iterable, key, reverse=True)[
            : n * (n > 0)
        ],
        nsmallest=lambda n, iterable, key=None: _tc_keyed(_tc_sorted, iterable, key)[: n * (n > 0)],
    ),
    "html": _tc_Module(**_tc_asked("html", "escape unescape")),
    "io": _tc_Module(StringIO=_tc_StringIO, SEEK_SET=0, SEEK_CUR=1, SEEK_END=2),
    "operator": _tc_Module(
        itemgetter=lambda *keys: _tc_getter(lambda value, key: value[key], keys),
        attrgetter=lambda *names: _tc_getter(_tc_getattr, names),
        add=lambda left, right: left + right,
        mul=_tc_times,
    ),
    "re": _tc_re,
    "string": _tc_Module(
        ascii_lowercase=_tc_letters,
        ascii_uppercase=_tc_letters.upper(),
        ascii_letters=_tc_letters + _tc_letters.upper(),
        digits="0123456789",
        hexdigits="0123456789abcdefABCDEF",
        punctuation="!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~",
        whitespace=" \t\n\r\x0b\x0c",
        **_tc_asked("string", "capwords"),
    ),
    "textwrap": _tc_Module(**_tc_asked("textwrap", "dedent fill indent shorten wrap")),
    "urllib": _tc_Module(parse=_tc_urls),
    "urllib.parse": _tc_urls,
}
