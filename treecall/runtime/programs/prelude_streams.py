"""Runs inside the sandbox as its `io.StringIO`, which `csv` and `print` can read from and write to."""

import re as _tc_native_re
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from treecall.runtime.programs.prelude import _tc_is, _tc_known, _tc_len, _tc_print, _tc_str, _tc_type


class _tc_StringIO:
    """Keeps written text in parts and unread text in lines, so that neither costs quadratic time."""

    def __init__(self, initial_value: Any = "", newline: Any = "\n") -> None:
        self.parts: list[str] = []
        self.lines: list[str] | None = None
        self.size = self.at = 0
        self.newline, self.closed = newline, False
        if initial_value is not None:
            self.write(initial_value)
        self.at = 0

    def check(self) -> None:
        if self.closed:
            raise ValueError("I/O operation on closed file")

    def getvalue(self) -> str:
        self.check()
        self.parts = ["".join(self.parts)]
        return self.parts[0]

    def write(self, text: Any) -> int:
        self.check()
        if not _tc_is(_tc_known(text), _tc_str):
            raise TypeError(f"string argument expected, got '{_tc_type(text).__name__}'")
        given = _tc_len(text)
        if self.newline is None:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        elif self.newline:
            text = text.replace("\n", self.newline)
        end = self.at + _tc_len(text)
        if self.at == self.size:
            self.parts.append(text)
        else:
            whole = self.getvalue().ljust(self.at, "\0")
            self.parts = [whole[: self.at], text, whole[end:]]
        if end > self.size:
            self.size = end
        self.seek(end)
        return given

    def writelines(self, lines: Any) -> None:
        for line in lines:
            self.write(line)

    def read(self, size: Any = -1) -> str:
        text = self.getvalue()[self.at :]
        if size is not None and size >= 0:
            text = text[:size]
        self.seek(self.at + _tc_len(text))
        return text

    def readline(self, size: Any = -1) -> str:
        self.check()
        if self.lines is None:
            ending = self.newline or "\r\n|\r|\n"
            self.lines = _tc_native_re.findall(f"(?s).*?(?:{ending})|.+", self.getvalue()[self.at :])
            self.lines.reverse()
        if not self.lines:
            return ""
        if size is not None and 0 <= size < _tc_len(self.lines[-1]):
            return self.read(size)
        self.at += _tc_len(self.lines[-1])
        return self.lines.pop()

    def readlines(self) -> list[str]:
        return [*self]

    def seek(self, pos: int, whence: int = 0) -> int:
        self.check()
        if pos < 0:
            raise ValueError(f"Negative seek position {pos}")
        self.at, self.lines = (0, self.at, self.size)[whence] + pos, None
        return self.at

    def tell(self) -> int:
        return self.at

    def truncate(self, size: Any = None) -> Any:
        if size is None:
            size = self.at
        self.parts, self.lines = [self.getvalue()[:size]], None
        self.size = _tc_len(self.parts[0])
        return size

    def flush(self) -> None:
        self.check()

    def close(self) -> None:
        self.closed = True

    def __iter__(self) -> Any:
        return self

    def __next__(self) -> str:
        line = self.readline()
        if not line:
            raise StopIteration
        return line

    def __enter__(self) -> Any:
        return self

    def __exit__(self, *error: Any) -> None:
        self.close()


def _tc_print_to(*values: Any, file: Any = None, **options: Any) -> None:
    if not _tc_is(file, _tc_StringIO):
        _tc_print(*values, **options)
        return
    text = options.get("sep", " ").join([_tc_str(value) for value in values])
    file.write(text + options.get("end", "\n"))
