"""Takes secrets out of whatever a client says, before it is stored or shown to a model."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from treecall.runtime.access import Access
from treecall.runtime.log.events import ClientTool
from treecall.tools import Catalog
from treecall.tools.auth.masks import MASK_TEXT

_SIGN_IN_LINK = re.compile(r"/sign-in/gAAAA[\w-]{80,}")
"""A chat's history may hold a sign-in link, and others may see the run."""
_FREE_TEXT = frozenset(
    {"description", "title", "$comment", "default", "example", "examples", "const", "enum"}
)
"""Only these parts of a schema are cleaned.

Its other texts are names, which a password such as `password` would break.
"""


class Cleaner:
    def __init__(self, catalog: Catalog, *callers: Access) -> None:
        """Prepares to take out the configured secrets, and the credentials that these callers have passed."""
        passed = dict.fromkeys(caller.passed for caller in callers if caller.passed) or [()]
        self._redactors = [catalog.redacting(dict(one)) for one in passed]

    def text(self, text: str) -> str:
        for redact in self._redactors:
            text = redact(text)
        return _SIGN_IN_LINK.sub("/sign-in/...", text)

    def file_name(self, name: str) -> str:
        """Cleans a file's name, with a bare word for a mask, since no request with a mask is sent."""
        if (cleaned := self.text(name)) == name:
            return name
        return cleaned.replace(MASK_TEXT, MASK_TEXT.strip("[]"))

    def texts_in(self, value: Any) -> Any:
        if isinstance(value, Mapping):
            return {key: self.texts_in(part) for key, part in value.items()}
        if isinstance(value, list | tuple):
            return list(map(self.texts_in, value))
        return self.text(value) if isinstance(value, str) else value

    def echo(self, echo: Mapping[str, Any]) -> dict[str, Any]:
        cleaned: dict[str, Any] = self.texts_in(echo)
        if metadata := cleaned.get("metadata"):  # Its keys are the client's too.
            cleaned["metadata"] = {self.text(key): value for key, value in metadata.items()}
        return cleaned

    def schema(self, schema: Any, *, by_name: bool = False) -> Any:
        if isinstance(schema, list):
            return list(map(self.schema, schema))
        if not isinstance(schema, Mapping):
            return schema
        return {
            key: self.texts_in(part)
            if key in _FREE_TEXT and not by_name
            else self.schema(part, by_name=not by_name and key in ("properties", "$defs", "definitions"))
            for key, part in schema.items()
        }

    def tool(self, tool: ClientTool) -> ClientTool:
        return replace(tool, description=self.text(tool.description), parameters=self.schema(tool.parameters))
