"""Finds the values that a request quotes, such as `42` or `acme/shop`, which no document mentions."""

import re

# In ASCII, since some scripts put no spaces around a value.
_TOKEN = re.compile(r"[\w./:#@$-]*[\w/]", re.ASCII)
_MARK = re.compile(r"[\d_/#@]|[a-z]\.[a-z]", re.IGNORECASE)
_PART = re.compile(r"[^/#]+")
_NAME = re.compile(r'["\u201c][^"\u201d]{1,100}["\u201d]|(?<=[a-z,] )[A-Z][a-z]+(?: [A-Z][a-z]+)*')
_ID = re.compile(
    r"\b(?:ids?\W{1,3}\w*\d|\d{5}|(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{6})|[a-z][_/][a-z\d]|#\w", re.IGNORECASE
)


def count_values(text: str) -> int:
    """Counts the values in a text. Each part of `acme/shop#42` fills a placeholder; a URL is one value."""
    values = (token for token in _TOKEN.findall(text) if _MARK.search(token))
    return sum(1 if "//" in value else len(_PART.findall(value)) for value in values)


def count_names(text: str) -> int:
    """Counts what is quoted, or has capitals in the middle of a sentence. A search can turn it into an id."""
    return len(_NAME.findall(text))


def without_values(text: str) -> str:
    """Removes the values from a text. An encoder would take a DAG called `sales_report` to be about sales."""
    rest = _TOKEN.sub(lambda token: "" if _MARK.search(token[0]) else token[0], text)
    return " ".join(rest.split()) if any(map(str.isalpha, rest)) else text


def gives_an_id(task: str) -> bool:
    return _ID.search(task) is not None
