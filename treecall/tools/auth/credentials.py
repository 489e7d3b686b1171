"""Holds a source's credentials, which join a request only as it leaves."""

import base64
import json
import re
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import quote, quote_plus, unquote, unquote_plus

from treecall.config import SourceConfig
from treecall.config.auth import BasicAuth, OAuth2Auth, plain_text
from treecall.errors import ConfigError
from treecall.tools.http.endpoint import FORM
from treecall.tools.http.messages import Request
from treecall.tools.http.parameter_styles import as_json
from treecall.tools.schema.numerals import read_float

SECRET_NAME = re.compile(
    r"(api|app|access|subscription|private|auth)[_ -]?key|secret|passw(or)?d"
    r"|authorization$|^(x-)?(token|auth|jwt)$"
    r"|(access|auth|api|private|bearer|session|refresh|security|bot|csrf|xsrf)[_ -]?token",
    re.IGNORECASE,
)
_AUTHORIZATION = ("header", "Authorization")
_BOUNDARY = re.compile(r'multipart/form-data.*boundary="?([^";]+)', re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Credentials:
    values: dict[tuple[str, str], str] = field(default_factory=dict, repr=False)
    """Each credential is kept under its location and its name."""

    @classmethod
    def of(cls, source: SourceConfig) -> Self:
        auth, values = source.auth, {}
        if auth.basic:
            values[_AUTHORIZATION] = basic_header(basic_pair(auth.basic))
        if auth.bearer:
            values[_AUTHORIZATION] = f"Bearer {plain_text(auth.bearer).strip()}"
        if auth.oauth2 or auth.sign_in:
            values[_AUTHORIZATION] = ""  # Holds the place for `with_token`.
        for key in auth.api_key:
            values[key.location, key.name] = plain_text(key.value).strip()
        if any(re.search(r"[\x00-\x1f\x7f]", name + value) for (_, name), value in values.items()):
            raise ConfigError(f"source `{source.name}`: `auth` has a line break or control code; remove it")
        return cls(values)

    @property
    def places(self) -> tuple[str, ...]:
        return tuple(f"{location} {name}" for location, name in self.values)

    def with_token(self, token: str) -> Self:
        return type(self)(self.values | {_AUTHORIZATION: f"Bearer {token}"})

    def added_to(self, request: Request) -> tuple[str, dict[str, str], str | None]:
        """Gives the URL, headers and body to send. A credential displaces any argument that imitates it."""
        url, headers, body = request.url, dict(request.headers), request.body
        for (location, name), value in self.values.items():
            if location == "header":
                _pop(headers, name)
                headers[name] = value
            elif location == "cookie":
                cookies = map(str.strip, _pop(headers, "Cookie").split(";"))
                others = [one for one in cookies if one and not one.startswith(f"{name}=")]
                headers["Cookie"] = "; ".join([*others, f"{name}={value}"])
            elif location == "query":
                address, _, query = url.partition("?")
                url = f"{address}?{_with_pair(query, name, value)}"
            elif body or request.method in ("POST", "PUT", "PATCH"):
                headers["Content-Type"] = media = _pop(headers, "Content-Type") or "application/json"
                body = _with_field(body or "", media, name, value)
        return url, headers, body

    def removed_from(self, url: str) -> str:
        """Takes our keys out of a URL's query, since a redirect often keeps the request's query."""
        keys = {f"{name}={value}" for (location, name), value in self.values.items() if location == "query"}
        address, _, query = url.partition("?")
        others = [pair for pair in query.split("&") if keys.isdisjoint((unquote(pair), unquote_plus(pair)))]
        return f"{address}?{'&'.join(others)}".removesuffix("?")


def basic_pair(auth: BasicAuth) -> str:
    return f"{plain_text(auth.username)}:{plain_text(auth.password)}"


def client_pair(auth: OAuth2Auth) -> str:
    return f"{quote_plus(plain_text(auth.client_id))}:{quote_plus(plain_text(auth.client_secret))}"


def basic_header(pair: str) -> str:
    return f"Basic {base64.b64encode(pair.encode()).decode()}"


def _pop(headers: dict[str, str], name: str) -> str:
    return "; ".join(headers.pop(key) for key in list(headers) if key.lower() == name.lower())


def _with_pair(query: str, name: str, value: str) -> str:
    others = [pair for pair in query.split("&") if pair and unquote_plus(pair.partition("=")[0]) != name]
    return "&".join([*others, f"{quote(name, safe='')}={quote(value, safe='')}"])


def _with_field(body: str, content_type: str, name: str, value: str) -> str:
    """Sets a field in a form or a JSON body. A body that has no named fields is left as it is."""
    if content_type.lower().startswith(FORM):
        return _with_pair(body, name, value)
    if boundary := _BOUNDARY.match(content_type):
        parts, end, rest = body.rpartition(f"--{boundary[1]}--")
        part = f'--{boundary[1]}\r\nContent-Disposition: form-data; name="{name}"\r\n\r\n{value}\r\n'
        return parts + part + end + rest
    fields = json.loads(body or "{}", parse_float=read_float) if "json" in content_type.lower() else None
    return as_json(fields | {name: value}) if isinstance(fields, dict) else body
