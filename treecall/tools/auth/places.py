"""Recognises a secret that could be an ordinary value, and the places where such a value is a credential.

Were the password `airflow` masked everywhere, a record of that name would be miscounted, and the masks would
tell any reader what the password is. So it is masked only where a server shows it as a credential.
"""

import re
from collections.abc import Iterable

_MOST_CHARS = 16
_MOST_CHARS_OF_A_KEY = 12
_MOST_DIGITS = 8
_MOST_PIECES = 2
_PIECE = re.compile(r"[^\W\d_]+|\d+")
_JOINED_PIECES = re.compile(r"[^\W_]+(?:[-_. ][^\W_]+)?")
_UNSPEAKABLE = re.compile(r"[b-df-hj-np-tv-xz]{5}", re.IGNORECASE)

_LOOKS_BACK_BYTES = 120
# A bare `key` is left out, since that is what many APIs call a record's name.
_NAMES = (
    rb"pass(?:word|wd|phrase|code)?|pwd?|secret|token|bearer|jwt|credentials?|cookie|auth(?:ori[sz]ation)?"
    rb"|(?:api|app|access|subscription|private|auth|secret|licen[cs]e)[-_ ]?key|key(?= is )"
)
_BEFORE_A_VALUE = rb"""(?:[\s"'`\\:=>,(\[{]|\b(?:is|was|value)\b){1,24}"""
_USER_IN_A_URL = rb"://(?:[^\s/:@\"]*:)?"


def is_ordinary_key(secret: str) -> bool:
    """Says whether a secret that is sent as it is could be data too: one short word, or one short number."""
    return len(secret) <= _MOST_CHARS_OF_A_KEY and _is_word_or_number(secret)


def is_ordinary_password(secret: str) -> bool:
    """Says whether a Basic password could be data too. It is only ever sent encoded, so more of them pass."""
    pieces = _PIECE.findall(secret)
    if len(secret) > _MOST_CHARS or len(pieces) > _MOST_PIECES or not _JOINED_PIECES.fullmatch(secret):
        return False
    return all(map(_is_word_or_number, pieces))


def _is_word_or_number(text: str) -> bool:
    if text.isdecimal():
        return len(text) <= _MOST_DIGITS
    is_cased_as_a_word = text in (text.lower(), text.upper(), text.capitalize())
    return text.isalpha() and is_cased_as_a_word and not _UNSPEAKABLE.search(text)


class CredentialPlaces:
    """Recognises the value of a field, parameter or header with a credential's name, and a URL's password."""

    def __init__(self, own_names: Iterable[str] = ()) -> None:
        """Compiles the patterns. `own_names` are the names under which the configured keys are sent."""
        own = b"".join(rb"|(?<![\w-])" + re.escape(name.encode()) for name in sorted(set(own_names)))
        self._named = re.compile(rb"(?:%s%s)%s\Z" % (_NAMES, own, _BEFORE_A_VALUE), re.IGNORECASE)
        self._in_url = re.compile(_USER_IN_A_URL + rb"\Z")

    def hold(self, data: bytes, start: int, end: int) -> bool:
        """Says whether this part of the data stands where a credential would."""
        before = data[max(start - _LOOKS_BACK_BYTES, 0) : start]
        if data[end : end + 1] == b"@" and self._in_url.search(before):
            return True
        # In JSON, the name of a field may come straight after a value such as "secret".
        return not data.startswith(b'":', end) and bool(self._named.search(before))
