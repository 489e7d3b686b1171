"""Turns a reply into the observation that the model sees, within a limit in tokens."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

from treecall.compression.focus import Focus, Likeness
from treecall.compression.formats.tables import tabulated
from treecall.compression.relevance.fields import rank, terms_in
from treecall.compression.relevance.pages import partial_list
from treecall.compression.relevance.shape import Room, Shape
from treecall.compression.rendering.outline import outline
from treecall.compression.rendering.passages import Passages, cut
from treecall.compression.rendering.sizes import USUAL, Allowance, Ruler
from treecall.models.engines.engine import TokenCounter
from treecall.tools.formats.decoding import decode, media_type
from treecall.tools.formats.documents import Document, names_any, read_document, shown_value
from treecall.tools.formats.json_values import Value, bare, dump, encoded, minify
from treecall.tools.formats.paths import dotted, only
from treecall.tools.http.messages import Reply
from treecall.tools.resources.conventions import is_id, is_key

_MEDIA_TYPE_CHARS = 100
_SMALLEST_LIMIT_WITH_HANDLE = 64
_ACKNOWLEDGEMENT_TOKENS = 256
_DEAREST_IN_AN_ACKNOWLEDGEMENT = 1.7
"""The acknowledgement of a write shows no part that costs more, on the scale of `outline`."""
_SAVED_BY_A_TABLE = 6
"""A table is tried for a reply of up to so many times the limit."""
_NO_FOCUS = Focus()


@dataclass(frozen=True, slots=True)
class Observation:
    text: str
    whole: bool
    """Nothing was left out, but for the fields that the tool always drops."""


class _Frame:
    """Writes what goes around a body: the status before it, and headers and the handle after."""

    def __init__(self, allowance: Allowance, lead: str, reply: Reply, handle: str | None) -> None:
        self.allowance = allowance
        self._lead = lead
        self._headers = [_encodable(f"\n{name}: {value}") for name, value in reply.headers]
        self._note = f'\n[Shortened. read_reply with reply="{handle}" has the rest.]' if handle else ""

    def around(self, body: str, *, whole: bool = True) -> Observation | None:
        """Frames a body, or returns None if the result does not fit."""
        if len(body) > 20 * self.allowance.limit:
            return None
        text = _encodable(self._lead + body + "".join(self._headers) + ("" if whole else self._note))
        return Observation(text, whole) if self.allowance.fits(text) else None

    def fill(self, shorten: Callable[[float], str]) -> Observation:
        """Frames a body that is shortened to fit. `shorten` gives the body in about so many tokens."""
        ruler = self.allowance.ruler

        def render(room: float) -> str:
            # Whole lines only: half a paging link is worse than none.
            spare = room / 3
            lines = [
                one for one in sorted(self._headers, key=len) if (spare := spare - ruler(one.encode())) >= 0
            ]
            missing = len(self._headers) - len(lines)
            tail = "".join([*lines, f"\n[headers omitted: {missing}]" if missing else "", self._note])
            return _encodable(self._lead + shorten(max(0, room - ruler((self._lead + tail).encode()))) + tail)

        return Observation(self.allowance.fill(render), whole=False)

    def plain(self, text: str, length: int | None = None) -> Observation:
        return self.around(text) or self.fill(lambda room: cut(text, self.allowance.ruler, room, length))


def compress(
    reply: Reply,
    *,
    limit: int,
    count: TokenCounter,
    focus: Focus = _NO_FOCUS,
    keep: Sequence[str] = (),
    drop: Sequence[str] = (),
    method: Literal["relevance", "truncate"] = "relevance",
    handle: str | None = None,
    likeness: Likeness | None = None,
    ruler: Ruler = USUAL,
) -> Observation:
    """Fits a reply into `limit` tokens, favouring what `focus` asks for. It blocks, as `count` may.

    The paths in `drop` are never shown. Of a successful reply that does not fit, only those in `keep` are.
    `handle` is the name by which `read_reply` finds the full reply.
    """
    allowance = Allowance(limit, count, ruler)
    if reply.error is not None or reply.status is None:
        return _Frame(allowance, "Error: ", Reply(), None).plain(reply.error or "no reply arrived")
    status = f"HTTP {reply.status}: "
    if reply.failure:
        status = f"HTTP {reply.status}, but the reply {reply.failure.reason.partition(':')[0]}: "
    lead = "" if reply.ok else status
    text = decode(reply.body, reply.content_type)
    if not reply.body or (text is not None and not text.strip()):
        return _Frame(allowance, status, reply, None).plain("(empty body)")
    if text is None:
        media = media_type(reply.content_type)[:_MEDIA_TYPE_CHARS] or "unknown type"
        note = _Frame(allowance, lead, reply, None).plain(f"(binary, {len(reply.body)} bytes, {media})")
        return Observation(note.text, whole=False)

    frame = _Frame(allowance, lead, reply, handle if limit >= _SMALLEST_LIMIT_WITH_HANDLE else None)
    document = read_document(text, reply.content_type)
    try:
        value = shown_value(document, drop)
        whole = _in_full(text, document, value, drop)
        if method == "truncate":
            return frame.plain(whole, len(text))
        acknowledges = reply.ok and focus.is_write and not keep and _is_an_echo(value, focus)
        allowance.limit = min(limit, _ACKNOWLEDGEMENT_TOKENS) if acknowledges else limit
        if seen := frame.around(whole):
            return seen
        if isinstance(value, str):
            page = frame.around(value, whole=False) if document.format == "html" else None
            passages = Passages(value, terms_in(focus), ruler).render
            return page or frame.fill(partial(_quoted, passages) if document.format == "json" else passages)
        kept = (only(value, [dotted(path) for path in keep]) if keep and reply.ok else None) or value
        rows = partial_list(value, reply.headers, focus)
        may_fit = allowance.may_fit(whole.encode() if kept is value else encoded(kept), _SAVED_BY_A_TABLE)
        if may_fit and (seen := frame.around(dump(tabulated(kept, rows)), whole=kept is value)):
            return seen
        rank(root := Shape([kept], Room.for_reply(len(text))), focus, likeness)
        for column in root.columns:
            if column.inner and column.path == rows:
                column.inner.is_page = True
        dearest = _DEAREST_IN_AN_ACKNOWLEDGEMENT if acknowledges else math.inf
        return frame.fill(partial(outline, root, terms_in(focus), ruler, dearest))
    except RecursionError:
        return frame.plain("(nested too deeply to show)" if drop else text)


def _in_full(text: str, document: Document, value: Value, drop: Sequence[str]) -> str:
    """Gives the reply's text as it came, unless that may show a dropped field."""
    if value is not document.value:
        return dump(value)
    if names_any(text, drop):  # The value lacks what is in a script, in a comment or under a repeated key.
        return bare(value)
    return minify(text) if document.format == "json" else text


def _is_an_echo(value: Value, focus: Focus) -> bool:
    """Says whether a reply is the record that was written, and not the result of a search or a job."""
    if isinstance(value, dict) and len(value) == 1:
        [value] = value.values()
    if not isinstance(value, dict) or not any(is_key(key) or is_id(key) for key in value):
        return False
    sent = [key for key, given in focus.arguments.items() if key in value and value[key] == given]
    return 2 * len(sent) >= len(focus.arguments)


def _quoted(render: Callable[[float], str], room: float) -> str:
    return dump(render(room - 1))


def _encodable(text: str) -> str:
    """Turns a lone surrogate, which JSON allows and UTF-8 does not, back into an escape."""
    return text.encode(errors="backslashreplace").decode()
