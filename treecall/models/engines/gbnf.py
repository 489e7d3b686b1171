"""Rewrites a GBNF grammar where the libraries that read one disagree about it."""

import json
import re

_ESCAPE = re.compile(
    r"\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}|\\u(?![dD][89a-fA-F])[0-9a-fA-F]{4}|\\[bf/\\]|\x7f"
)
_NAME_OR_TEXT = re.compile(r'"(?:\\.|[^"\\])*"|\[(?:\\.|[^\]\\])*\]|\{[^}]*\}|#.*|(?P<name>[\w-]+)')


def with_plain_escapes(grammar: str) -> str:
    """Replaces the escapes that JSON has and GBNF lacks, such as a form feed's or a surrogate pair."""
    return _ESCAPE.sub(_plain, grammar)


def with_prefixed_names(grammar: str, prefix: str) -> str:
    """Puts `prefix` before the name of every rule, `root` included."""
    return _NAME_OR_TEXT.sub(lambda found: prefix + found[0] if found["name"] else found[0], grammar)


def _plain(escape: re.Match[str]) -> str:
    character: str = json.loads(f'"{escape[0]}"')
    if character == "\\":
        return "\\\\"
    if character.isascii() and character != "/":
        return f"\\x{ord(character):02x}"
    return character
