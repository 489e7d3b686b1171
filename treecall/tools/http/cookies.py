"""Keeps the cookies that one source has set in one run."""

from http.cookiejar import Cookie, CookieJar, DefaultCookiePolicy
from typing import Any

import httpx

MOST_COOKIES = 200
MOST_COOKIE_CHARS = 8192


class Jar:
    def __init__(self, saved: list[dict[str, Any]] | None = None) -> None:
        self._cookies = httpx.Cookies(CookieJar(DefaultCookiePolicy()))
        for fields in saved or ():
            self._cookies.jar.set_cookie(Cookie(rest={}, **fields))

    @property
    def saved(self) -> list[dict[str, Any]]:
        return [
            {key: value for key, value in vars(one).items() if key != "_rest"} for one in self._cookies.jar
        ]

    def added_to(self, headers: dict[str, str], url: str) -> dict[str, str]:
        """Adds the jar's cookies to the headers. The request's own come first, and are not replaced."""
        probe = httpx.Request("GET", url)
        self._cookies.set_cookie_header(probe)
        own = [one for one in headers.get("Cookie", "").split("; ") if one]
        names = {one.partition("=")[0] for one in own}
        kept = [
            one
            for one in probe.headers.get("Cookie", "").split("; ")
            if one and one.partition("=")[0] not in names
        ]
        return headers | {"Cookie": "; ".join([*own, *kept])} if kept else headers

    def take(self, url: str, set_cookies: list[str]) -> None:
        headers = [("Set-Cookie", one) for one in set_cookies[:MOST_COOKIES] if len(one) <= MOST_COOKIE_CHARS]
        reply = httpx.Response(
            200, headers=httpx.Headers(headers, encoding="utf-8"), request=httpx.Request("GET", url)
        )
        self._cookies.extract_cookies(reply)
        for one in list(self._cookies.jar)[MOST_COOKIES:]:
            self._cookies.jar.clear(one.domain, one.path, one.name)
