"""Splits the names that APIs use into words, and takes the plural off a noun."""

import re
from functools import lru_cache

# In order: get|User, HTTP|Server (but not URLs), and the punctuation of names and paths.
_BOUNDARY = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z](?!s\b)[a-z])|[_/{}]|(?<=\w)[.-](?=\w)")
_WORD = re.compile(r"[^\W_]+")
_SHARED_ENDING = re.compile(r"(?<=..)(?:ies?|(?<=[sxh])es?|(?<![su])s)$")
_PLURAL_ENDING = re.compile(
    r"(?:(?<=ss|sh|ch|zz)|(?<=x)|(?<=[^aeou]us)|(?<=alias))es$|(?<=.[^sui])s$|(?<=api)s$"
)
_IRREGULAR = {"people": "person", "children": "child", "indices": "index"}
_REGULAR_AFTER_ALL = frozenset({"movies", "cookies", "caches", "wikis", "emojis", "menus", "skus"})


def split_words(text: str) -> str:
    """Puts spaces between the words: `getUser /users/{user_id}` becomes `get User users user id`."""
    text = text.encode(errors="replace").decode()  # JSON can carry lone surrogates, which tokenizers refuse.
    return " ".join(_BOUNDARY.sub(" ", text).split())


def words(text: str) -> list[str]:
    return _WORD.findall(split_words(text).lower())


@lru_cache(maxsize=1 << 16)
def snake(name: str) -> str:
    """Writes `dagRuns`, `dag-runs` and `DagRuns` as `dag_runs`."""
    return "_".join(words(name))


@lru_cache(maxsize=1 << 16)
def folded(name: str) -> str:
    """Gives `bookId`, `book_id` and `BOOK ID` one form, for comparing names."""
    return "".join(_WORD.findall(name.lower()))


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    """Gives a noun and its plural one form, for comparing them. That need not be a word: `movy`, say."""
    return _IRREGULAR.get(word) or _SHARED_ENDING.sub(
        lambda end: "y" if end[0].startswith("ie") else "", word
    )


@lru_cache(maxsize=1 << 14)
def singular(name: str) -> str:
    """Gives a name in snake case with its last word in the singular, for people to read."""
    front, gap, word = name.rpartition("_")
    if word in _IRREGULAR:
        word = _IRREGULAR[word]
    elif word in _REGULAR_AFTER_ALL:
        word = word[:-1]
    elif word.endswith("ies") and word != "series":
        word = f"{word[:-3]}y"
    elif word not in ("series", "alias", "news"):
        word = _PLURAL_ENDING.sub("", word)
    return front + gap + word
