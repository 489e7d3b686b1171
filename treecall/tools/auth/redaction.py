"""Takes the configured secrets out of whatever an API sends back."""

import asyncio
import base64
import json
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Self
from urllib.parse import quote_plus

from pydantic import BaseModel, SecretStr

from treecall.config.auth import ApiKeyAuth, BasicAuth, OAuth2Auth, headers_in
from treecall.parsing import wire
from treecall.tools.auth.credentials import basic_pair, client_pair
from treecall.tools.auth.escapes import Span, readings, spans
from treecall.tools.auth.places import CredentialPlaces, is_ordinary_key, is_ordinary_password
from treecall.tools.http.endpoint import CHARSET
from treecall.tools.http.messages import Reply

MASK = b"[redacted]"
MIN_SECRET = 4
"""A shorter secret is in every reply by chance, and masking it there would tell what it is."""
MIN_SECRET_INSIDE_WORDS = 8

_MAX_BYTES_ON_LOOP = 2**15
_WINDOW_BYTES = 2**18
_MAX_GROWTH_BY_ESCAPES = 16
_BYTES_OF_CONTEXT = 512
_ABOUT_A_RECORD = (404, 409, 410)
"""These errors quote the name that they were asked for. Any other may quote a credential anywhere."""
_JSON_WORDS = ("true", "false", "null")
_JSON_VALUE = re.compile(rb'"(?:[^"\\]++|\\.)*+"|-?[0-9][0-9.eE+-]*+')


class Redactor:
    """Masks a secret wherever it occurs or, if it could be an ordinary value, where it is a credential."""

    def __init__(
        self, secrets: Iterable[str] = (), passwords: Iterable[str] = (), names: Iterable[str] = ()
    ) -> None:
        """Prepares to mask the secrets.

        `passwords` are those of HTTP Basic, and `names` are those under which keys are sent.
        """
        keys, basic = _worth_masking(secrets), _worth_masking(passwords)
        distinct = {one for one in keys if not is_ordinary_key(one)}
        distinct |= {one for one in basic if not is_ordinary_password(one)}
        self._places = CredentialPlaces(names)
        self._everywhere = _Masker(keys | basic, (), self._places)
        self._in_data = _Masker(distinct, (keys | basic) - distinct, self._places)

    @classmethod
    def of(cls, config_sections: Iterable[BaseModel | None]) -> Self:
        """Makes a redactor for every `SecretStr` in these sections, at any depth."""
        secrets, passwords, names = list[str](), list[str](), list[str]()
        for name, part in _parts_of(list(config_sections)):
            if isinstance(part, BasicAuth | OAuth2Auth) and not any(headers_in(part)):
                secrets.append(basic_pair(part) if isinstance(part, BasicAuth) else client_pair(part))
            elif isinstance(part, ApiKeyAuth):
                names.append(part.name)
            elif isinstance(part, SecretStr) and name == "password":
                passwords.append(part.get_secret_value())
            elif isinstance(part, SecretStr):
                secrets += _with_bare_key(part.get_secret_value())
                names += [name] if name.isupper() else []  # It is an environment variable.
        return cls(secrets, passwords, names)

    def text(self, text: str) -> str:
        """Masks every secret in a message, such as an error, from which nothing is computed."""
        return self._everywhere.text(text)

    def data(self, text: str) -> str:
        """Masks the secrets in a text whose ordinary values have to stay as they are, such as a task."""
        return self._in_data.text(text)

    def finds(self, text: str) -> bool:
        return self.text(text) is not text

    def hides_data(self, body: bytes) -> bool:
        """Says whether a redacted body has a mask anywhere but in the place of a credential."""
        masks = re.finditer(re.escape(MASK), body)
        return any(not self._places.hold(body, *mask.span()) for mask in masks)

    async def reply(self, reply: Reply) -> Reply:
        if self._everywhere.is_idle:
            return reply
        is_data = reply.status is not None and (reply.status < 400 or reply.status in _ABOUT_A_RECORD)
        masker = self._in_data if is_data and not reply.error and not reply.failure else self._everywhere
        if len(reply.body) > _MAX_BYTES_ON_LOOP:
            body = await asyncio.to_thread(masker.body, reply.body, reply.content_type)
        else:
            body = masker.body(reply.body, reply.content_type)
        return replace(
            reply,
            body=body,
            content_type=masker.text(reply.content_type),
            headers=tuple(masker.header(name, value) for name, value in reply.headers),
            error=reply.error and self.text(reply.error),
            failure=reply.failure and replace(reply.failure, reason=self.text(reply.failure.reason)),
        )


class _Masker:
    """Masks some secrets anywhere, and others only in the places of credentials."""

    def __init__(self, anywhere: Iterable[str], in_places: Iterable[str], places: CredentialPlaces) -> None:
        self._anywhere = _forms_of(anywhere)
        self._forms = self._anywhere | _forms_of(in_places)
        self._places = places
        self._overlap = _MAX_GROWTH_BY_ESCAPES * max(map(len, self._forms), default=0) + _BYTES_OF_CONTEXT

    @property
    def is_idle(self) -> bool:
        return not self._forms

    def text(self, text: str) -> str:
        data = text.encode(errors="surrogatepass")
        masked = self._masked(data)
        return text if masked is data else masked.decode(errors="replace")

    def header(self, name: str, value: str) -> tuple[str, str]:
        """Masks a header as one line, since its name may say that its value is a credential."""
        name, _, value = self.text(f"{name}: {value}").partition(": ")
        return name, value

    def body(self, body: bytes, content_type: str) -> bytes:
        declared = CHARSET.findall(content_type)[:1]
        for charset in dict.fromkeys([json.detect_encoding(body), *map(str.lower, declared)]):
            if charset not in ("utf-8", "utf8", "utf-8-sig"):
                with suppress(LookupError, ValueError):
                    text = body.decode(charset, errors="replace")
                    if (masked := self.text(text)) is not text:
                        body = masked.encode(charset, errors="replace")
        return self._masked(body)

    def _masked(self, data: bytes) -> bytes:
        """Masks the secrets in some data, and keeps JSON valid. With none, it gives the same object."""
        masked = self._cut(data)
        if masked is data or wire.is_json(masked) or not wire.is_json(data):
            return masked
        # The secret was a number, or began inside an escape.
        by_value = _JSON_VALUE.sub(partial(self._masked_value, self._found(data)), data)
        return self._cut(by_value)

    def _masked_value(self, found: list[Span], match: re.Match[bytes]) -> bytes:
        before_its_end = bisect_left(found, (match.end(), 0))
        if not before_its_end or found[before_its_end - 1][1] <= match.start():
            return match[0]
        masked = self._cut(match[0])
        if masked == match[0]:
            return b'"%s"' % MASK
        return masked if masked.startswith(b'"') and wire.is_json(masked) else b'"%s"' % MASK

    def _found(self, data: bytes) -> list[Span]:
        if not self._forms:
            return []
        # A search holds the interpreter's lock, so a long one would stall the loop even from a thread.
        step = max(_WINDOW_BYTES, self._overlap)
        return sorted(
            (offset + start, offset + end)
            for offset in range(0, len(data), step)
            for start, end in spans(data[offset : offset + step + self._overlap], self._find)
        )

    def _cut(self, data: bytes) -> bytes:
        if not (found := self._found(data)):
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
                if in_word and len(form) < MIN_SECRET_INSIDE_WORDS:
                    continue
                if form in self._anywhere or self._places.hold(data, start, end):
                    yield start, end


def _parts_of(value: object, name: str = "") -> Iterator[tuple[str, object]]:
    """Gives everything in some settings, at any depth, each with the name of its field."""
    yield name, value
    if isinstance(value, BaseModel | Mapping):
        for field, part in dict(value).items():
            yield from _parts_of(part, str(field))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _parts_of(item, name)


def _with_bare_key(secret: str) -> list[str]:
    """Adds the key of `Token abc...`, which an API echoes without its scheme."""
    words = secret.split()
    if len(words) == 2 and len(words[1]) >= MIN_SECRET_INSIDE_WORDS:
        return [secret, words[1]]
    return [secret]


def _worth_masking(secrets: Iterable[str]) -> set[str]:
    return {one for one in map(str.strip, secrets) if len(one) >= MIN_SECRET and one not in _JSON_WORDS}


def _forms_of(secrets: Iterable[str]) -> set[bytes]:
    return {form for secret in secrets for form in _forms(secret) if len(form) >= MIN_SECRET}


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


def is_masked(value: object) -> bool:
    """Says whether a value from a reply has our mask in it, or is an API's own row of stars."""
    if isinstance(value, dict | list):
        return any(map(is_masked, value.values() if isinstance(value, dict) else value))
    return isinstance(value, str) and (MASK.decode() in value or (len(value) > 2 and not value.strip("*•")))
