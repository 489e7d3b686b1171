"""Runs inside the sandbox as its `re`. CPython does the matching, and these objects hold what it found."""

import re as _tc_native_re
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from treecall.runtime.programs.prelude import (
        _tc_ask,
        _tc_is,
        _tc_iter,
        _tc_len,
        _tc_Module,
        _tc_str,
        _tc_tuple,
    )

_tc_patterns: dict[Any, Any] = {}
_tc_MOST_PATTERNS = 512


class _tc_Match:
    def __init__(self, pattern: Any, string: str, parts: Any) -> None:
        self.re, self.string = pattern, string
        self.texts, self.regs, self.lastindex = parts
        self.lastgroup = None
        for name, number in pattern.groupindex.items():
            if number == self.lastindex:
                self.lastgroup = name

    def number(self, group: Any) -> Any:
        number = self.re.groupindex.get(group, group)
        if _tc_is(number, _tc_str) or not 0 <= number <= self.re.groups:
            raise IndexError("no such group")
        return number

    def __getitem__(self, group: Any) -> Any:
        return self.texts[self.number(group)]

    def group(self, first: Any = 0, *others: Any) -> Any:
        if others:
            return _tc_tuple([self[group] for group in (first, *others)])
        return self[first]

    def groups(self, default: Any = None) -> Any:
        return _tc_tuple([default if text is None else text for text in self.texts[1:]])

    def groupdict(self, default: Any = None) -> Any:
        texts = self.groups(default)
        return {name: texts[number - 1] for name, number in self.re.groupindex.items()}

    def span(self, group: Any = 0) -> Any:
        return self.regs[self.number(group)]

    def start(self, group: Any = 0) -> Any:
        return self.span(group)[0]

    def end(self, group: Any = 0) -> Any:
        return self.span(group)[1]

    def expand(self, template: str) -> Any:
        return _tc_ask("", "expanded", self.re.pattern, self.re.flags, self.string, self.span(), template)

    def __repr__(self) -> str:
        return f"<re.Match object; span={self.span()}, match={self[0]!r}>"


class _tc_Pattern:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern = pattern
        self.flags, self.groups, self.groupindex = _tc_ask("", "described", pattern, flags)

    def matches(self, method: str, most: Any, string: str, pos: int = 0, endpos: int = 2**62) -> Any:
        found = _tc_ask("", "matches", self.pattern, self.flags, method, most, string, pos, endpos)
        return [_tc_Match(self, string, parts) for parts in found]

    def first(self, method: str, *given: Any, **named: Any) -> Any:
        for match in self.matches(method, 1, *given, **named):
            return match
        return None

    def search(self, *given: Any, **named: Any) -> Any:
        return self.first("search", *given, **named)

    def match(self, *given: Any, **named: Any) -> Any:
        return self.first("match", *given, **named)

    def fullmatch(self, *given: Any, **named: Any) -> Any:
        return self.first("fullmatch", *given, **named)

    def finditer(self, *given: Any, **named: Any) -> Any:
        return _tc_iter(self.matches("finditer", None, *given, **named))

    def findall(self, string: str, pos: int = 0, endpos: int = 2**62) -> Any:
        return _tc_ask("", "found", self.pattern, self.flags, string, pos, endpos)

    def split(self, string: str, maxsplit: int = 0) -> Any:
        return _tc_ask("re", "split", self.pattern, string, maxsplit=maxsplit, flags=self.flags)

    def sub(self, repl: Any, string: str, count: int = 0) -> Any:
        return self.subn(repl, string, count)[0]

    def subn(self, repl: Any, string: str, count: int = 0) -> Any:
        if _tc_is(repl, (_tc_str, _tc_bytes)):
            return _tc_ask("re", "subn", self.pattern, repl, string, count=count, flags=self.flags)
        matches = self.matches("finditer", count or None, string)
        parts, at, nothing = [], 0, string[:0]
        for match in matches:
            parts.append(string[at : match.start()])
            replacement = repl(match)
            if replacement is not None:
                parts.append(replacement)
            at = match.end()
        return nothing.join([*parts, string[at:]]), _tc_len(matches)

    def __repr__(self) -> str:
        return f"re.compile({self.pattern!r})"


def _tc_compile(pattern: Any, flags: int = 0) -> Any:
    if _tc_is(pattern, _tc_Pattern):
        if flags:
            raise ValueError("cannot process flags argument with a compiled pattern")
        return pattern
    if (pattern, flags) not in _tc_patterns:
        if _tc_len(_tc_patterns) >= _tc_MOST_PATTERNS:
            _tc_patterns.clear()
        _tc_patterns[pattern, flags] = _tc_Pattern(pattern, flags)
    return _tc_patterns[pattern, flags]


_tc_bytes = bytes
re = _tc_re = _tc_Module(
    compile=_tc_compile,
    search=lambda pattern, string, flags=0: _tc_compile(pattern, flags).search(string),
    match=lambda pattern, string, flags=0: _tc_compile(pattern, flags).match(string),
    fullmatch=lambda pattern, string, flags=0: _tc_compile(pattern, flags).fullmatch(string),
    finditer=lambda pattern, string, flags=0: _tc_compile(pattern, flags).finditer(string),
    findall=lambda pattern, string, flags=0: _tc_compile(pattern, flags).findall(string),
    split=lambda pattern, string, maxsplit=0, flags=0: _tc_compile(pattern, flags).split(string, maxsplit),
    sub=lambda pattern, repl, string, count=0, flags=0: _tc_compile(pattern, flags).sub(repl, string, count),
    subn=lambda pattern, repl, string, count=0, flags=0: _tc_compile(pattern, flags).subn(
        repl, string, count
    ),
    escape=lambda pattern: _tc_ask("re", "escape", pattern),
    purge=lambda: None,
    Pattern=_tc_Pattern,
    Match=_tc_Match,
    error=_tc_native_re.error,
    PatternError=_tc_native_re.error,
    **{"NOFLAG": 0, "I": 2, "IGNORECASE": 2, "M": 8, "MULTILINE": 8, "S": 16, "DOTALL": 16},  # noqa: PIE804
    **{"U": 32, "UNICODE": 32, "X": 64, "VERBOSE": 64, "A": 256, "ASCII": 256},  # noqa: PIE804
)
