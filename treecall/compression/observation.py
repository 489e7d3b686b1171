"""What the model sees of a reply."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

from treecall.compression.focus import Focus
from treecall.compression.formats.decoding import decode, media_type
from treecall.compression.formats.documents import Document, read_document, shown_value
from treecall.compression.formats.json_values import Value, dump, dump_start, dump_within, minify
from treecall.compression.formats.paths import dotted, only
from treecall.compression.formats.tables import tabulated
from treecall.compression.relevance.question import Question
from treecall.compression.rendering.fitting import Allowance
from treecall.compression.rendering.outline import Outline
from treecall.compression.rendering.passages import Passages, cut
from treecall.models.engines.engine import TokenCounter
from treecall.tools.http.messages import Reply

_MEDIA_TYPE_CHARS = 100
_SMALLEST_LIMIT_WITH_HANDLE = 64
_NO_FOCUS = Focus()


@dataclass(frozen=True, slots=True)
class Observation:
    text: str
    whole: bool
    """Nothing was left out, but for the fields that the tool always drops."""


class _Frame:
    """What goes around a body: the status before it, and headers and the handle after."""

    def __init__(self, allowance: Allowance, lead: str, reply: Reply, handle: str | None) -> None:
        self.allowance = allowance
        self._lead = lead
        self._headers = [f"\n{name}: {value}" for name, value in reply.headers]
        self._note = f'\n[Shortened. read_reply with reply="{handle}" has the rest.]' if handle else ""

    def around(self, body: str | None, *, whole: bool = True) -> Observation | None:
        """None unless there is a body and it fits."""
        if body is None or len(body) > self.allowance.most_bytes:
            return None
        text = _encodable(self._lead + body + "".join(self._headers) + ("" if whole else self._note))
        return Observation(text, whole) if self.allowance.fits(text) else None

    def fill(self, shorten: Callable[[int], str]) -> Observation:
        """`shorten` gives the body in about so many characters."""

        def render(size: int) -> str:
            spare = size - len(self._lead) - len(self._note)
            tail = _headers_within(self._headers, size // 3)
            body = shorten(max(0, spare - len(tail)))
            tail = _headers_within(self._headers, max(size // 3, spare - len(body)))
            return _encodable(self._lead + body + tail + self._note)

        return Observation(self.allowance.fill(render), whole=False)

    def plain(self, text: str) -> Observation:
        return self.around(text) or self.fill(partial(cut, text))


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
) -> Observation:
    """The reply in at most `limit` tokens, favouring what `focus` asks for. It blocks, as `count` may.

    The paths in `drop` are never shown. Of a successful reply that does not fit, only those in `keep` are.
    `handle` is the name by which `read_reply` finds the full reply.
    """
    allowance = Allowance(limit, count)
    if reply.error is not None or reply.status is None:
        return _Frame(allowance, "Error: ", Reply(), None).plain(reply.error or "no reply arrived")
    status = f"HTTP {reply.status}: "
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
        start = _start(text, document, value, allowance.most_bytes + 1)
        if seen := frame.around(start):
            return seen
        if method == "truncate":
            return frame.fill(lambda size: cut(start, size, len(text)))
        return _select(value, document, keep if reply.ok else (), Question(focus), frame)
    except RecursionError:
        return frame.plain("(nested too deeply to show)" if drop else text)


def _start(text: str, document: Document, value: Value, size: int) -> str:
    """The first `size` characters of the body as it came, less JSON's spacing and what was dropped."""
    if value is not document.value or (document.format == "json" and len(text) > 2 * size):
        return dump_start(value, size)
    return (minify(text) if document.format == "json" else text)[:size]


def _select(
    value: Value, document: Document, keep: Sequence[str], question: Question, frame: _Frame
) -> Observation:
    if isinstance(value, str) and document.format in ("html", "text"):
        page = frame.around(value, whole=False) if document.format == "html" else None
        return page or frame.fill(Passages(value, question).render)
    kept = (only(value, [dotted(path) for path in keep]) if keep else None) or value
    if dump_within(kept, frame.allowance.most_bytes) and (
        seen := frame.around(dump(tabulated(kept)), whole=kept is value)
    ):
        return seen
    return frame.fill(Outline(kept, question).render)


def _headers_within(lines: list[str], size: int) -> str:
    """Whole lines only: half a paging link is worse than none."""
    kept = []
    for line in sorted(lines, key=len):
        size -= len(line)
        if size >= 0:
            kept.append(line)
    if missing := len(lines) - len(kept):
        kept.append(f"\n[headers omitted: {missing}]")
    return "".join(kept)


def _encodable(text: str) -> str:
    """A lone surrogate, which JSON allows and UTF-8 does not, goes back to being an escape."""
    return text.encode(errors="backslashreplace").decode()
