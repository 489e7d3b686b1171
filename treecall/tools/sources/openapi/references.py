"""Follows `$ref`, within a document and to the documents beside it."""

from typing import Any
from urllib.parse import quote, unquote, urljoin

from treecall.config import is_url
from treecall.errors import SourceError
from treecall.tools.sources.openapi.library import DocumentLibrary, identity_of

Node = dict[str, Any]

MAX_DOCUMENTS = 5000


class DanglingReference(SourceError):
    """A reference leads to a place that its document does not have."""


class References:
    """Holds one API's documents. Each is loaded with its references respelled to hold from anywhere."""

    def __init__(self, location: str, root: Node, library: DocumentLibrary) -> None:
        self._library = library
        self._location = library.real(location)
        # What `$self`, `$id` and `$anchor` call a place, and the reference to that place.
        self._named: dict[str, str] = {}
        self._documents: dict[str, Any] = {}
        self.root: Node = self._load(self._location, root)

    def target(self, reference: str) -> Any:
        place, _, pointer = reference.partition("#")
        node = self._document(unquote(place) or self._location)
        if anchored := self._named.get(reference):
            pointer = anchored.partition("#")[2]
        try:
            return _pointed(node, pointer)
        except LookupError:
            shown = f"{unquote(place).partition('?')[0]}#{pointer}"
            raise DanglingReference(f"the reference {shown} points to nothing") from None

    def resolved(self, node: Any, what: str, *, merge: bool = False) -> Node:
        """Gives the object that a node is or refers to. Without `merge`, only texts beside a `$ref` count."""
        seen: set[str] = set()
        while isinstance(node, dict) and isinstance(reference := node.get("$ref"), str):
            if reference in seen:
                raise SourceError(f"the reference {unquote(reference)} leads back to itself")
            seen.add(reference)
            kept = node.keys() - {"$ref"} if merge else ("summary", "description")
            beside = {key: value for key, value in node.items() if key in kept}
            node = self.target(reference)
            node = node | beside if beside and isinstance(node, dict) else node
        if not isinstance(node, dict):
            raise SourceError(f"{what} is not an object")
        return node

    def _document(self, location: str) -> Any:
        if location not in self._documents:
            if len(self._documents) >= MAX_DOCUMENTS:
                raise SourceError(f"its references reach past the limit of {MAX_DOCUMENTS:,} files")
            try:
                self._load(location, self._library.referenced(location))
            except SourceError as error:
                self._documents[location] = error
        if isinstance(document := self._documents[location], SourceError):
            raise document.with_traceback(None)
        return document

    def _load(self, location: str, document: Any) -> Any:
        identity = identity_of(document)
        if identity:
            self._named[identity] = self._spelled(location, "")
        holders: list[tuple[Node, str, str, str]] = []

        def copied(node: Any, pointer: str, base: str, resource: str) -> Any:
            """Copies a node. `base` is the nearest `$id`, and `resource` points to the schema that has it."""
            if isinstance(node, list):
                return [copied(item, f"{pointer}/{index}", base, resource) for index, item in enumerate(node)]
            if not isinstance(node, dict):
                return node
            if pointer and isinstance(node.get("$id"), str) and not node["$id"].startswith("#"):
                base, resource = _joined(base, node["$id"].rstrip("#")), pointer
                self._named.setdefault(base, self._spelled(location, pointer))
            if isinstance(anchor := node.get("$anchor"), str):
                self._named[self._spelled(location, anchor)] = self._spelled(location, pointer)
            copy = {
                key: copied(value, f"{pointer}/{_token(key)}", base, resource)
                if isinstance(value, dict | list)
                else value
                for key, value in node.items()
            }
            if isinstance(node.get("$ref"), str):
                holders.append((copy, "$ref", base, resource))
            if pointer.endswith("/discriminator/mapping"):
                holders.extend((copy, key, base, resource) for key in copy if _is_reference(copy[key]))
            return copy

        loaded = self._documents[location] = copied(document, "", identity, "")
        for holder, key, base, resource in holders:
            relative, _, pointer = holder[key].strip().partition("#")
            if relative:
                holder[key] = self._elsewhere(relative, pointer, location, identity, base)
            else:
                # Publishers paste in schemas with an `$id`, and still point from the document's top.
                is_inner = resource and _exists(loaded, resource + pointer)
                holder[key] = self._spelled(location, resource + pointer if is_inner else pointer)
        return loaded

    def _elsewhere(self, relative: str, pointer: str, location: str, identity: str, base: str) -> str:
        uri = _joined(base, relative)
        if named := self._named.get(uri):
            is_anchor = pointer and not pointer.startswith("/")
            return f"{named.partition('#')[0]}#{pointer}" if is_anchor else named + pointer
        if (identity or is_url(uri)) and uri in self._library.identities:
            return self._spelled(self._library.identities[uri], pointer)
        # What is beside the document's own URI is looked for beside the document.
        if identity and uri.startswith(folder := _joined(identity, ".")) and is_url(folder):
            relative = uri.removeprefix(folder)
        try:
            return self._spelled(self._library.located(relative, location), pointer)
        except ValueError:
            return self._spelled("invalid:" + relative, pointer)

    def _spelled(self, location: str, pointer: str) -> str:
        return f"{'' if location == self._location else quote(location, errors='replace')}#{pointer}"


def _is_reference(target: Any) -> bool:
    """Says whether a discriminator's mapping gives a reference here, and not the name of a schema."""
    return isinstance(target, str) and (
        "/" in target or "#" in target or target.endswith((".json", ".yaml", ".yml"))
    )


def _joined(base: str, relative: str) -> str:
    try:
        return urljoin(base, relative)
    except ValueError:
        return relative


def _token(key: str) -> str:
    return key.replace("~", "~0").replace("/", "~1").replace("%", "%25")


def _pointed(node: Any, pointer: str) -> Any:
    for token in pointer.removeprefix("/").split("/") if pointer else ():
        key = token.replace("~1", "/").replace("~0", "~")
        if isinstance(node, dict):
            # A pointer is percent-encoded, but not every publisher knows.
            decoded = unquote(token).replace("~1", "/").replace("~0", "~")
            node = node[decoded if decoded in node else key]
        elif isinstance(node, list) and key.isdecimal():
            node = node[int(key)]
        else:
            raise LookupError(key)
    return node


def _exists(document: Any, pointer: str) -> bool:
    try:
        _pointed(document, pointer)
    except LookupError:
        return False
    return True
