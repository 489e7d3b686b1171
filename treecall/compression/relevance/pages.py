"""Tells whether a reply is only one page of its list, so that no count in it reads as a total."""

from collections.abc import Sequence

from treecall.compression.focus import Focus
from treecall.tools.formats.json_values import Path, Value
from treecall.tools.http.paging.page import Page
from treecall.tools.http.paging.scheme import Paging
from treecall.tools.resources.conventions import is_about_a_page, is_key

_WIDEST_ENVELOPE = 50
_DEPTH = 3


def partial_list(value: Value, headers: Sequence[tuple[str, str]], focus: Focus) -> Path | None:
    """Gives the path of the reply's rows, if other pages may have more of them."""
    paging = focus.paging or Paging()
    page = Page.of_value(_envelope(value, _DEPTH), paging, headers=headers)
    if (page.is_record or _has_a_text_key(page.value)) and not paging.positions:
        return None
    signals = page.signals
    if focus.is_page or signals.has_more or signals.link or (page.total or 0) > len(page.rows):
        return page.path
    if page.total == len(page.rows) and not paging.is_one_page(focus.arguments):
        return None
    has_ended = signals.has_more is False or signals.names_no_next or signals.pages == 1
    if paging.is_one_page(focus.arguments) or (not has_ended and (paging.positions or signals.cursor)):
        return page.path
    return None


def _has_a_text_key(value: Value) -> bool:
    """Says whether a value is a record with a key such as `sha`, whose `total` is not that of a list."""
    return isinstance(value, dict) and any(
        isinstance(member, str) and is_key(key) and not is_about_a_page(key) for key, member in value.items()
    )


def _envelope(value: Value, depth: int) -> Value:
    """Leaves out the objects that are keyed by id, whose keys are too many to look at."""
    if not isinstance(value, dict):
        return value
    if not depth or len(value) > _WIDEST_ENVELOPE:
        return {}
    return {key: _envelope(member, depth - 1) for key, member in value.items()}
