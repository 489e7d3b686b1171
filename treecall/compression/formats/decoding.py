"""A body's bytes as text."""

import codecs
import re

_CHARSET = re.compile(r""";\s*charset\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE)
_OWN_CHARSET = re.compile(
    r"""(?:<\?xml[^>]*encoding|\s*<.*?<meta[^<>]*charset)=["']?(?!utf-?(?:16|32))([\w.:-]+)""",
    re.IGNORECASE | re.DOTALL,
)
_BINARY_TYPE = re.compile(r"(image|audio|video|font)/(?!.*\+xml)|application/(pdf|zip|gzip)$")
_UNREADABLE = re.compile("[\x00-\x08\x0e-\x1a\x1c-\x1f\ufffd]")
_SAMPLE_CHARS = 4096
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF8, "utf-8"),
    ((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE), "utf-32"),
    ((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), "utf-16"),
)


def media_type(content_type: str) -> str:
    return content_type.partition(";")[0].strip().lower()


def decode(body: bytes, content_type: str) -> str | None:
    """None for a binary body."""
    media = media_type(content_type)
    if _BINARY_TYPE.match(media):
        return None
    try:
        text = body.decode(_charset(body, content_type), errors="replace")
    except (LookupError, ValueError):
        text = body.decode(errors="replace")
    sample = text[:_SAMPLE_CHARS]
    claims_text = media.startswith("text/") or media.endswith(("json", "xml"))
    if "\x00" in sample or len(_UNREADABLE.findall(sample)) > len(sample) * (0.3 if claims_text else 0.1):
        return None
    return text.removeprefix("\ufeff")


def _charset(body: bytes, content_type: str) -> str:
    for mark, charset in _BYTE_ORDER_MARKS:
        if body.startswith(mark):
            return charset
    declared = _CHARSET.search(content_type) or _OWN_CHARSET.match(body[:_SAMPLE_CHARS].decode("latin-1"))
    return declared[1] if declared else "utf-8"
