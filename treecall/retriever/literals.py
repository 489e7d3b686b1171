"""What a task says by quoting a value, which no document can mention."""

import re

_ID = re.compile(r"\b(?:ids?\W{1,3}\w*\d|\d{5}|(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{6})", re.IGNORECASE)
# As in "the bucket library". A title would have a capital or quotes, and a participle is no name.
_HANDLE = re.compile(r"\b(?=([a-z]+) (?:called |named )?([a-z][a-z\d_-]+)\b(?<!ed)(?<!ing))")
_FILE = re.compile(r"(?<![\w./:@-])(?:[\w.-]+/)*[\w-]+\.(?:txt|md|csv|tsv|json|ya?ml|xml|log|pdf|py|ipynb)\b")


def gives_an_id(task: str) -> bool:
    return _ID.search(task) is not None


def with_handles(task: str) -> list[tuple[str, str]]:
    """Each word that is followed by what may be its identifier, with that."""
    from bm25s.stopwords import STOPWORDS_EN_PLUS

    return [(thing, word) for thing, word in _HANDLE.findall(task) if word not in STOPWORDS_EN_PLUS]


def with_kinds_of_values(task: str) -> str:
    """Whoever names a file wants something of a file's contents, whatever the file is called."""
    return _FILE.sub(lambda name: f"{name[0]} (file contents)", task)
