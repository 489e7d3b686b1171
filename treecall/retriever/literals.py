"""What a task says by quoting a value, which no document can mention."""

import re

_ID = re.compile(r"\b(?:ids?\W{1,3}\w*\d|\d{5}|(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{6})", re.IGNORECASE)
# As in "the bucket library". A title would have a capital or quotes, and a participle is no name.
_HANDLE = re.compile(r"\b(?=([a-z]+) (?:called |named )?([a-z][a-z\d_-]+)\b(?<!ed)(?<!ing))")
_FUNCTION_WORDS = (
    " about after all am an and any are as at be been before between both but by can did do does down each "
    "for from had has have he her here him his how if in into is it its just me more most my no nor not "
    "now of off on only or other our out over she should so some than that the their them then there "
    "these they this those to too under until up very was we were what when where which while who why "
    "will with you your "
)
_FILE = re.compile(r"(?<![\w./:@-])(?:[\w.-]+/)*[\w-]+\.(?:txt|md|csv|tsv|json|ya?ml|xml|log|pdf|py|ipynb)\b")


def gives_an_id(task: str) -> bool:
    return _ID.search(task) is not None


def with_handles(task: str) -> list[tuple[str, str]]:
    """Each word that is followed by what may be its identifier, with that."""
    return [(thing, word) for thing, word in _HANDLE.findall(task) if f" {word} " not in _FUNCTION_WORDS]


def with_kinds_of_values(task: str) -> str:
    """Whoever names a file wants something of a file's contents, whatever the file is called."""
    return _FILE.sub(lambda name: f"{name[0]} (file contents)", task)
