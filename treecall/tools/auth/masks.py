"""Finds the masks that redaction has left, so that none is sent to an API or taken for a real value."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from treecall.tools.auth.credentials import Credentials
from treecall.tools.auth.redaction import MASK, Redactor
from treecall.tools.http.messages import Request

MASK_TEXT = MASK.decode()
REFUSAL = (
    f"The request holds `{MASK_TEXT}`, which stands for a hidden secret and is never sent. "
    "Leave that value out, or give another."
)

_AS_WRITTEN = Redactor([MASK_TEXT])
_IN_ANY_CASE = Redactor([MASK_TEXT, MASK_TEXT.upper(), MASK_TEXT.title()])


def carries_a_mask(request: Request, credentials: Credentials, *, in_any_case: bool = False) -> bool:
    """Says whether a request would leave with a mask in it, as it is, escaped or in base64."""
    finder = _IN_ANY_CASE if in_any_case else _AS_WRITTEN

    def is_in(url: str, headers: dict[str, str], body: str | None) -> bool:
        return finder.finds("\n".join([url, *headers.values(), body or ""]))

    if not is_in(request.url, request.headers, request.body):
        return False
    # A link to the next page may echo our key, whose mask the real key displaces.
    with suppress(ValueError):
        return is_in(*credentials.added_to(request))
    return True


def masked_fields(value: Any, above: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    """Gives the names that lead to each mask in a parsed reply."""
    if isinstance(value, dict):
        for name, part in value.items():
            if MASK_TEXT in str(name):
                yield above
            yield from masked_fields(part, (*above, str(name)))
    elif isinstance(value, list):
        for part in value:
            yield from masked_fields(part, above)
    elif isinstance(value, str) and MASK_TEXT in value:
        yield above


def notice_of_masks(tool: str) -> str:
    return f"A value from {tool} holds a secret and was read as `{MASK_TEXT}`, so this result may be wrong."
