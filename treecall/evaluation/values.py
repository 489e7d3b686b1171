"""Says whether a text holds a whole value: 42 is not in 420, nor Niger in Nigeria, but 1234 is in 1,234."""

import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal

_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,2}(?:,[0-9]{3})+|[1-9][0-9]*)(?:\.[0-9]+)?(?:e[-+]?[0-9]{1,3})?")
# A unit may follow a number, but digits within a word or an id are not one.
_NUMERAL = re.compile(
    r"(?<![a-z0-9])(?<![a-z0-9]_)(?:(?<![%°$€£¥₹])(-)[$€£¥₹]?)?"
    r"((?>[0-9]{1,3}(?:[ '_][0-9]{3}(?![0-9]))+|[0-9]+|(?<![^\s(=~<>$€£¥₹-])\.[0-9]+)(?:[.,][0-9]+)*+)"
    r"(e[-+]?[0-9]{1,3})?+(?:(?![a-z]*[0-9])|(?=[ck]?m[23]\b))"
)
# Most replies have a timestamp or a UUID, where any small number would turn up by chance. A year stays.
_NO_NUMBERS = re.compile(
    r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
    r"|(?<=\b[0-9]{4})-[01][0-9]-[0-3][0-9](?![0-9])t?"
    r"|(?<![0-9])[0-2]?[0-9]:[0-5][0-9](?![0-9])(?::[0-6][0-9](?:\.[0-9]+)?)?"
)
_GROUPED = re.compile(r"([1-9][0-9]{0,2}([ '_.,])(?:[0-9]{2,3}\2)*[0-9]{3})(?:(?!\2)[.,]([0-9]+))?")
_PLAIN = re.compile(r"[0-9]+(?:[.,][0-9]+)?|\.[0-9]+")
# Scripts from Thai on are mostly written without spaces, so a letter beside a value says nothing there.
_LETTER = r"[^\W_\u0e00-\U0010ffff]"
_LOOKALIKES = str.maketrans("\u2019\u2212\u2010\u2013", "'---")
_MARKDOWN_ESCAPE = re.compile(r"\\(?=[_*$])")


def as_number(text: str) -> Decimal | None:
    """Reads a text as a number, if it is one. Digits after a leading zero are a code, not a number."""
    return Decimal(text.replace(",", "")) if _NUMBER.fullmatch(text) else None


def holds(text: str, value: str | bool) -> bool:
    text, wanted = _folded(text), _folded(str(value))
    if (number := as_number(wanted)) is not None:
        return number in _numbers(text)
    spelled = r"\s+".join(map(re.escape, wanted.split()))
    return re.search(_start(wanted) + spelled + _end(wanted), text) is not None


def _start(wanted: str) -> str:
    """Gives the pattern for a value's left edge.

    An underscore joins two words, but is emphasis around one. `5%` is not in `12.5%` or `-5%`.
    """
    edge = f"(?<!{_LETTER})(?<!{_LETTER}_)" if re.match(_LETTER, wanted) else ""
    if re.match("[0-9]{1,2}:[0-9]{2}", wanted):
        return f"(?:{edge}(?<![0-9]:)|(?<=[0-9]t))"
    if re.match("[0-9]", wanted):
        edge += r"(?<![0-9]\.)(?!(?<=[0-9],)[0-9]{3}(?![0-9]))(?<!^-)(?<![\s(]-)"
    return edge


def _end(wanted: str) -> str:
    """Gives the pattern for a value's right edge.

    `$30` is in `$30.00`, but not in `$30.50` or `$30,000`. A date is in its timestamp.
    """
    edge = f"(?!_?{_LETTER})" if re.match(_LETTER, wanted[-1:]) else ""
    if re.search(r"[0-9]{4}-[0-9]{2}-[0-9]{2}\Z", wanted):
        return f"(?:{edge}|(?=t[0-9]))"
    if re.search(r"[0-9]:[0-9]{2}\Z", wanted):
        return f"(?:{edge}|(?=z))"
    if re.search(r"[0-9]\Z", wanted):
        edge += r"(?!\.(?!00(?![0-9]))[0-9]|,[0-9]{3}(?![0-9]))"
    return edge


def _folded(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).casefold().translate(_LOOKALIKES)
    return re.sub(r"[^\S\n]+", " ", _MARKDOWN_ESCAPE.sub("", text))


def _numbers(text: str) -> Iterator[Decimal]:
    for numeral in _NUMERAL.finditer(_NO_NUMBERS.sub("\n", text)):
        sign, digits, exponent = numeral.groups("")
        yield from (Decimal(sign + reading + exponent) for reading in _readings(digits))


def _readings(digits: str) -> Iterator[str]:
    """Yields all that some digits could mean: 1.234 is over a thousand in German, and 1,2 may be a list."""
    if _PLAIN.fullmatch(digits):
        yield digits.replace(",", ".")
    if grouped := _GROUPED.fullmatch(digits):
        yield f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or 0}"
    else:
        yield from filter(_PLAIN.fullmatch, digits.split(","))
