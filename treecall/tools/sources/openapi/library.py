"""Reads the documents that one source's references may reach."""

import re
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urljoin, urlsplit

from treecall.config import is_url
from treecall.errors import SourceError
from treecall.tools.http.origins import origin
from treecall.tools.sources.loading.booleans import with_booleans
from treecall.tools.sources.loading.documents import DocumentReader, label_of
from treecall.tools.sources.loading.locations import folder_of
from treecall.tools.sources.openapi.overlays import Overlays

_KEPT_PARSED = 16
_FIX = "copy it beside the document, or add its place to `allow_references`"


class DocumentLibrary:
    def __init__(self, reader: DocumentReader, allowed: tuple[str, ...], overlays: Overlays) -> None:
        self.locations = reader.locations(reader.home)
        self.is_single = self.locations == [reader.home]
        self.read = lru_cache(_KEPT_PARSED)(self._read)
        self._overlays = overlays
        self._reader = reader
        self._prefixes = [one for one in allowed if is_url(one)]
        self._folders: list[Path] = []
        if is_url(reader.home):
            self._prefixes.append(urljoin(reader.home, "/"))
        else:
            own = Path(reader.real_path(reader.home)).parent if self.is_single else folder_of(reader.home)
            folders = [str(own), *(one for one in allowed if not is_url(one))]
            self._folders = [Path(reader.real_path(folder)) for folder in folders]

    def located(self, relative: str, base: str) -> str:
        """Says where a reference in the document `base` leads. From a URL, that is never a local file."""
        if is_url(base):
            url, home = urljoin(base, relative), self._reader.home
            # A document that names itself does not know the key in the query that it was fetched with.
            return home if url == home.partition("?")[0] else url
        if re.match(r"[A-Za-z][A-Za-z0-9+.-]+:|//", relative):
            return relative
        return self.real(str(Path(base).parent / unquote(relative)))

    def real(self, location: str) -> str:
        return location if is_url(location) else self._reader.real_path(location)

    def referenced(self, location: str) -> Any:
        """Reads a document that a reference names, if it is allowed."""
        if is_url(location):
            if not any(_is_under(location, prefix) for prefix in self._prefixes):
                raise SourceError(f"the remote reference {label_of(location)} is refused; {_FIX}")
        elif not Path(location).is_absolute() or location.startswith("//") or not self._folders:
            raise SourceError(f"the reference {location} is refused; use a relative path or an HTTP URL")
        elif not any(map(Path(location).is_relative_to, self._folders)):
            raise SourceError(f"the reference to {location} leaves the document's folder; {_FIX}")
        return self.read(location)

    def _read(self, location: str) -> Any:
        document = self._reader.read(location)
        if is_api(document):
            document = self._overlays.applied_to(document)
        return with_booleans(document)

    @cached_property
    def identities(self) -> dict[str, str]:
        """Gives the source's own files, by the URI that they give themselves."""
        found = {}
        for location in self.locations:
            with suppress(SourceError):
                if identity := identity_of(self.read(location)):
                    found[identity] = self.real(location)
        return found


def is_api(document: Any) -> bool:
    """Says whether a document describes an API, by the version under its `openapi` or `swagger` key.

    A generator's settings can have a whole section called `openapi`.
    """
    return isinstance(document, dict) and isinstance(version_of(document), str | int | float)


def version_of(document: dict[str, Any]) -> Any:
    return document.get("openapi") or document.get("swagger")


def identity_of(document: Any) -> str:
    identity = document.get("$self", document.get("$id")) if isinstance(document, dict) else None
    return identity.partition("#")[0] if isinstance(identity, str) else ""


def _is_under(url: str, prefix: str) -> bool:
    segments = re.split(r"[/\\]", unquote(urlsplit(url).path))
    start = unquote(urlsplit(prefix).path).rstrip("/").split("/")
    return origin(url) == origin(prefix) and segments[: len(start)] == start and ".." not in segments
