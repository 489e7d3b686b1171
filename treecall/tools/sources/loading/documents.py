"""Gets a source's documents from files or URLs."""

import asyncio
import hashlib
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from treecall.config import SourceConfig, is_url
from treecall.config.auth import AuthConfig
from treecall.errors import SourceError
from treecall.parsing import parse, read_file
from treecall.tools.http.messages import Reply, Request
from treecall.tools.http.origins import origin
from treecall.tools.http.transport import HttpTransport
from treecall.tools.sources.loading.locations import files_at

MAX_DOCUMENT_BYTES = 128 * 2**20
MIN_FETCH_SECONDS = 30
MISSHAPEN = (AttributeError, LookupError, TypeError, ValueError, RecursionError)
"""Reading a value of the wrong shape raises one of these. Checking every key first would double the code."""

Kind = Literal["content", "listing", "real path"]


@dataclass(frozen=True, slots=True)
class Dependency:
    """Records something that an import relied on, with a digest of what it found."""

    kind: Kind
    location: str | None
    """The location is None for the source's own document, since a URL can hold a key."""
    digest: str


class DocumentReader:
    """Reads a source's documents. It is made on the event loop, and used in an importer's worker thread."""

    def __init__(self, source: SourceConfig) -> None:
        self.home = source.openapi or source.postman or source.toolbench or ""
        self._source = source
        self._loop = asyncio.get_running_loop()
        self._dependencies: dict[Dependency, None] = {}
        # What was fetched to check a cache, so that the import after a miss need not fetch it again.
        self._fetched: dict[str, bytes | SourceError] = {}

    @property
    def dependencies(self) -> tuple[Dependency, ...]:
        return tuple(self._dependencies)

    def locations(self, location: str) -> list[str]:
        """Gives the sorted, never empty list of the documents that a file, folder, glob or URL stands for."""
        if is_url(location):
            return [location]
        files = files_at(location)
        self._depend_on("listing", location, files)
        return files

    def read(self, location: str) -> Any:
        """Reads a JSON or YAML document as plain values. Raises `SourceError`."""
        document = parse(self.content(location), label_of(location))
        if document is None and location == self.home:
            raise SourceError(f"{label_of(location)} is empty; export the document again")
        return document

    def content(self, location: str) -> bytes:
        data = self._fetched.pop(location, None) or self._fetch(location)
        self._depend_on("content", location, data)
        if isinstance(data, SourceError):
            raise data
        return data

    def real_path(self, location: str) -> str:
        """Gives a file's path with symbolic links followed."""
        path = os.path.realpath(location)
        self._depend_on("real path", location, path)
        return path

    def still_holds(self, dependency: Dependency) -> bool:
        location = dependency.location or self.home
        found: object
        match dependency.kind:
            case "content":
                found = self._fetched[location] = self._fetch(location)
            case "listing":
                found = files_at(location)
            case "real path":
                found = os.path.realpath(location)
        return _digest(found) == dependency.digest

    def _depend_on(self, kind: Kind, location: str, found: object) -> None:
        dependency = Dependency(kind, None if location == self.home else location, _digest(found))
        self._dependencies[dependency] = None

    def _fetch(self, location: str) -> bytes | SourceError:
        try:
            return self._read_url(location) if is_url(location) else _read_file(location)
        except SourceError as error:
            return error

    def _read_url(self, url: str) -> bytes:
        label = label_of(url)
        try:
            reply = asyncio.run_coroutine_threadsafe(self._download(url), self._loop).result()
        except ValueError:
            raise SourceError(f"{label} is not a valid URL") from None
        if not reply.ok:
            fix = "check the source's `auth`" if reply.status in (401, 403) else "check the URL"
            reason = (reply.error or f"HTTP {reply.status}").partition(". ")[0].rstrip(".")
            raise SourceError(f"cannot fetch {label}: {reason}; {fix}")
        if _is_web_page(reply):
            raise SourceError(f"{label} is a web page; give the URL of the JSON or YAML, and check `auth`")
        return reply.body

    async def _download(self, url: str) -> Reply:
        auth, base_url = self._source.listing_auth or self._source.auth.shared, self._source.base_url
        if base_url:
            return await self._get(url, auth if origin(url) == origin(base_url) else AuthConfig())
        if not is_url(self.home) or origin(url) != origin(self.home):
            return await self._get(url, AuthConfig())
        # The document may be on a third party's host, which gets no credentials unless it asks for them.
        reply = await self._get(url, AuthConfig())
        if auth != AuthConfig() and (reply.status in (401, 403) or (reply.ok and _is_web_page(reply))):
            return await self._get(url, auth)
        return reply

    async def _get(self, url: str, auth: AuthConfig) -> Reply:
        timeout = max(self._source.timeout, MIN_FETCH_SECONDS)
        changes = {"auth": auth, "timeout": timeout, "max_reply_bytes": MAX_DOCUMENT_BYTES}
        transport = HttpTransport(self._source.model_copy(update=changes))
        request = Request(source=self._source.name, method="GET", url=url, headers={"Accept": "*/*"})
        try:
            return await transport.send(request, write=False)
        finally:
            await transport.aclose()


def label_of(location: str) -> str:
    """Gives a location as messages show it, without a URL's query and user, which can hold a key."""
    return re.sub(r"(?<=//)[^/]*@|\?.*", "", location) if is_url(location) else location


def _digest(found: object) -> str:
    return hashlib.sha256(found if isinstance(found, bytes) else ascii(found).encode()).hexdigest()


def _is_web_page(reply: Reply) -> bool:
    return reply.body[:256].lstrip().startswith(b"<")


def _read_file(location: str) -> bytes:
    return read_file(Path(location), MAX_DOCUMENT_BYTES, "the document")
