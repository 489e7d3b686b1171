"""Decides what to make of a link to the next page. No request ever goes to another origin."""

from dataclasses import dataclass
from typing import Self
from urllib.parse import SplitResult, parse_qsl, urljoin, urlsplit

from treecall.tools.http.messages import Request
from treecall.tools.http.origins import origin
from treecall.tools.http.paging.scheme import PagingArgument, is_cursor, plain_name


@dataclass(frozen=True, slots=True)
class PageLink:
    url: SplitResult
    request: Request
    """This is the first request of the list."""

    @classmethod
    def of(cls, text: str, request: Request) -> Self:
        """Resolves a link against the list's first request, or raises `ValueError`."""
        return cls(urlsplit(urljoin(request.url, text))._replace(fragment=""), request)

    @property
    def is_same_path(self) -> bool:
        return self.url.path.rstrip("/") == urlsplit(self.request.url).path.rstrip("/")

    @property
    def may_be_followed(self) -> bool:
        """Says whether the link stays on the origin and, unless the request is a GET, on its path too.

        A body that is safe to post to one path need not be safe at another.
        """
        try:
            is_at_home = origin(self.url.geturl()) == origin(self.request.url)
        except ValueError:
            return False
        return is_at_home and (self.request.method == "GET" or self.is_same_path)

    @property
    def at_home(self) -> str | None:
        """Gives the list's own address with the link's query, for a server that gives an inner host name."""
        own = urlsplit(self.request.url)
        last, own_last = (url.path.rstrip("/").rpartition("/")[2] for url in (self.url, own))
        return own._replace(query=self.url.query).geturl() if self.url.query and last == own_last else None

    @property
    def counts_rows(self) -> bool:
        """Says whether the link has no cursor, so its page shifts if an earlier row is added or deleted."""
        return not any(is_cursor(name, value) for name, value in parse_qsl(self.url.query))

    def value_of(self, argument: PagingArgument | None) -> str | None:
        name = plain_name(str(argument)) if argument else None
        return next((value for key, value in parse_qsl(self.url.query) if plain_name(key) == name), None)

    def only_sets(self, *arguments: PagingArgument | None) -> bool:
        """Says whether the link is the first request again, but for these arguments."""
        names = {plain_name(str(one)) for one in arguments if one}
        changed = set(parse_qsl(self.url.query)) - set(parse_qsl(urlsplit(self.request.url).query))
        return self.is_same_path and all(plain_name(name) in names for name, _ in changed)
