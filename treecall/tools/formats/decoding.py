"""Decodes a body's bytes as text."""

import re

from w3lib.encoding import html_to_unicode, resolve_encoding

_BINARY_TYPE = re.compile(r"(image|audio|video|font)/(?!.*\+xml)|application/(pdf|zip|gzip)$")
_UNREADABLE = re.compile("[\x00-\x08\x0e-\x1a\x1c-\x1f\ufffd]")
_SAMPLE_CHARS = 4096
# Statistics cannot tell a Western `£` from a Polish `Ł`, so they only judge bytes that fit neither.
_USUAL_CHARSETS = ["utf-8", "windows-1252"]
# A browser expects the charset that is usual under a page's top-level domain. No request goes here.
_A_WESTERN_SITE = "http://example.uk/"


def media_type(content_type: str) -> str:
    return content_type.partition(";")[0].strip().lower()


def charset_of(data: bytes) -> str | None:
    """Gives the charset of a file that names none, or None for UTF-8."""
    from bs4.dammit import UnicodeDammit  # It is slow to import.

    found = UnicodeDammit(data, user_encodings=_USUAL_CHARSETS).original_encoding
    if found == "utf-8":
        return None
    return found


def is_charset(name: str) -> bool:
    """Says whether text can be decoded in a charset of this name."""
    try:
        b"ab".decode(resolve_encoding(name) or "?", errors="replace")
    except (LookupError, ValueError):
        return False
    return True


def decode(body: bytes, content_type: str) -> str | None:
    """Decodes a body as text, or returns None if it is binary."""
    media = media_type(content_type)
    if _BINARY_TYPE.match(media):
        return None
    text = reply_text(body, content_type)
    sample = text[:_SAMPLE_CHARS]
    claims_text = media.startswith("text/") or media.endswith(("json", "xml"))
    if "\x00" in sample or len(_UNREADABLE.findall(sample)) > len(sample) * (0.3 if claims_text else 0.1):
        return None
    return text


def reply_text(body: bytes, content_type: str) -> str:
    """Decodes a body like a browser: by its byte order mark, its header, or its HTML or XML declaration."""
    media = media_type(content_type)
    # JSON is UTF-8 unless its header says otherwise, even if it quotes a page that names a charset.
    is_document = not media or media.startswith("text/") or media.endswith("xml")
    header = content_type if is_document else f"{content_type}; charset=utf-8"
    return html_to_unicode(header, body, url=_A_WESTERN_SITE)[1]
