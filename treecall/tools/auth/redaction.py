"""Taking configured secrets out of whatever an API sends back."""

import asyncio
import base64
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Self
from urllib.parse import quote_plus

import orjson
from pydantic import BaseModel, SecretStr

from treecall.config.auth import BasicAuth, OAuth2Auth, headers_in
from treecall.tools.auth.credentials import basic_pair, client_pair
from treecall.tools.auth.escapes import Span, readings, spans
from treecall.tools.http.endpoint import CHARSET
from treecall.tools.http.messages import Reply

MASK = b"[redacted]"
MIN_SECRET = 4
"""Anything shorter is in every reply by chance, and masking it there would tell what it is."""
MIN_SECRET_INSIDE_WORDS = 8

_MAX_BYTES_ON_LOOP = 2**15
_WINDOW_BYTES = 2**18
_MAX_GROWTH_BY_ESCAPES = 16
_JSON_WORDS = ("true", "false", "null")
_JSON_VALUE = re.compile(rb'"(?:[^"\\]++|\\.)*+"|-?[0-9][0-9.eE+-]*+')


class Redactor:
    def __init__(self, secrets: Iterable[str] = ()) -> None:
        kept = {one for one in map(str.strip, secrets) if len(one) >= MIN_SECRET and one not in _JSON_WORDS}
        self._forms = {form for secret in kept for form in _forms(secret) if len(form) >= MIN_SECRET}
        self._overlap = _MAX_GROWTH_BY_ESCAPES * max(map(len, self._forms), default=0)

    @classmethod
    def of(cls, config_sections: Iterable[BaseModel | None]) -> Self:
        """For every `SecretStr` in these sections, at any depth."""
        return cls(_secrets_in(list(config_sections)))

    def text(self, text: str) -> str:
        data = text.encode(errors="surrogatepass")
        masked = self._masked(data)
        return text if masked is data else masked.decode(errors="replace")

    async def reply(self, reply: Reply) -> Reply:
        if not self._forms:
            return reply
        if len(reply.body) > _MAX_BYTES_ON_LOOP:
            body = await asyncio.to_thread(self._body, reply.body, reply.content_type)
        else:
            body = self._body(reply.body, reply.content_type)
        return replace(
            reply,
            body=body,
            content_type=self.text(reply.content_type),
            headers=tuple((self.text(name), self.text(value)) for name, value in reply.headers),
            error=reply.error and self.text(reply.error),
        )

    def _body(self, body: bytes, content_type: str) -> bytes:
        declared = CHARSET.findall(content_type)[:1]
        for charset in dict.fromkeys([json.detect_encoding(body), *map(str.lower, declared)]):
            if charset not in ("utf-8", "utf8", "utf-8-sig"):
                with suppress(LookupError, ValueError):
                    text = body.decode(charset, errors="replace")
                    if (masked := self.text(text)) is not text:
                        body = masked.encode(charset, errors="replace")
        return self._masked(body)

    def _masked(self, data: bytes) -> bytes:
        """The very same object if it holds no secret."""
        masked = self._cut(data)
        if masked is data or _is_json(masked) or not _is_json(data):
            return masked
        # The secret was a number, or began inside an escape.
        by_value = _JSON_VALUE.sub(self._masked_value, data)
        return self._cut(by_value)

    def _masked_value(self, match: re.Match[bytes]) -> bytes:
        masked = self._cut(match[0])
        if masked == match[0]:
            return masked
        return masked if masked.startswith(b'"') and _is_json(masked) else b'"%s"' % MASK

    def _cut(self, data: bytes) -> bytes:
        if not self._forms:
            return data
        # A search holds the interpreter's lock, so a long one would stall the loop even from a thread.
        step = max(_WINDOW_BYTES, self._overlap)
        found = sorted(
            (offset + start, offset + end)
            for offset in range(0, len(data), step)
            for start, end in spans(data[offset : offset + step + self._overlap], self._find)
        )
        if not found:
            return data
        kept, position = [], 0
        for start, end in found:
            if start >= position:
                kept.append(data[position:start])
            position = max(position, end)
        return MASK.join([*kept, data[position:]])

    def _find(self, data: bytes) -> Iterator[Span]:
        for form in self._forms:
            end = 0
            while (start := data.find(form, end)) >= 0:
                end = start + len(form)
                in_word = data[start - 1 : start].isalnum() or data[end : end + 1].isalnum()
                if len(form) >= MIN_SECRET_INSIDE_WORDS or not in_word:
                    yield start, end


def _secrets_in(value: object) -> Iterator[str]:
    if isinstance(value, BasicAuth | OAuth2Auth) and not any(headers_in(value)):
        yield basic_pair(value) if isinstance(value, BasicAuth) else client_pair(value)
    if isinstance(value, SecretStr):
        yield (secret := value.get_secret_value())
        # An API echoes the key of `Token abc...` without its scheme.
        if len(words := secret.split()) == 2 and len(words[1]) >= MIN_SECRET_INSIDE_WORDS:
            yield words[1]
    elif isinstance(value, BaseModel):
        yield from _secrets_in(dict(value))
    elif isinstance(value, Mapping):
        yield from _secrets_in(list(value.values()))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _secrets_in(item)


def _forms(secret: str) -> Iterator[bytes]:
    plain = secret.encode(errors="replace")
    # Undoing a reply's escapes also undoes whatever looks like one in the secret.
    yield from readings(plain)
    yield from readings(plain.replace(b" ", b"+"))
    yield secret.encode("utf-16-le", errors="replace").removesuffix(b"\0")
    # Many servers read a header's bytes as Latin-1.
    yield plain.decode("latin-1").encode()
    with suppress(UnicodeEncodeError):
        yield secret.encode("latin-1")
    for data in {plain, quote_plus(plain).encode(), json.dumps(secret)[1:-1].encode()}:
        for encode in (base64.b64encode, base64.urlsafe_b64encode):
            yield encode(data).rstrip(b"=")
            # In a longer text it starts at any of three offsets, and shares its end digits with neighbours.
            for offset, first in enumerate((0, 2, 3)):
                digits = encode(bytes(offset) + data)[first : (offset + len(data)) * 4 // 3]
                if len(digits) >= MIN_SECRET_INSIDE_WORDS:
                    yield digits


def _is_json(data: bytes) -> bool:
    try:
        orjson.loads(data)
    except orjson.JSONDecodeError:
        return False
    return True


def is_masked(value: object) -> bool:
    """Says whether a value from a reply has our mask in it, or is an API's own row of stars."""
    if isinstance(value, dict | list):
        return any(map(is_masked, value.values() if isinstance(value, dict) else value))
    return isinstance(value, str) and (MASK.decode() in value or (len(value) > 2 and not value.strip("*•")))
