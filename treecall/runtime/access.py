"""Who a client is, and what it may use. A run keeps these as they were at its start, on any replica."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Annotated, Self

from pydantic import Field

from treecall.config.policies import WriteRule
from treecall.config.service import ApiKey, Rights
from treecall.errors import RequestError
from treecall.retriever.ranking import Limit
from treecall.tools import Tool

MAX_CREDENTIAL = 16_384

Passed = tuple[tuple[str, str], ...]
"""The headers that bring a caller's own credentials, by their names in lower case."""


@dataclass(frozen=True, slots=True)
class Access:
    owner: str | None = None
    """Whose runs these are: `NAME`, or `NAME/DIGEST` for a person. None, when there are no keys, sees all."""
    sources: tuple[str, ...] | None = None
    write: bool = True
    write_rules: tuple[WriteRule, ...] = ()
    person: str | None = field(default=None, compare=False)
    """What to call them."""
    holder: str = ""
    """Where no person is named, only the credentials that were passed tell callers apart. Their digest."""
    passed: Annotated[Passed, Field(exclude=True)] = field(default=(), repr=False, compare=False)

    @classmethod
    def of(cls, rights: Rights, user: str | None = None, called: str | None = None) -> Self:
        owner = rights.runs_of if isinstance(rights, ApiKey) and rights.runs_of is not None else rights.name
        if user is not None:
            owner += f"/{hashlib.sha256(user.encode(errors='backslashreplace')).hexdigest()[:32]}"
        return cls(owner, rights.sources, rights.write, rights.write_rules, called or user)

    @property
    def limit(self) -> Limit | None:
        """For the retriever."""
        if self.sources is None and self.write and not self.write_rules:
            return None
        return Limit(self.sources, self.write, self.write_rules)

    @property
    def scope(self) -> str:
        """What is learned from one run is used for another only within this."""
        return f"{self.owner or ''}#{self.holder}" if self.holder else self.owner or ""

    def reaches(self, source: str) -> bool:
        return self.sources is None or source in self.sources

    def allows(self, tool: Tool) -> bool:
        return Limit(self.sources, self.write, self.write_rules).allows(tool)

    def sees(self, other: "Access") -> bool:
        """Whether it may see a run that was started with `other`."""
        return self.owner is None or self.is_owner_of(other) or self.owner == other._group

    def is_owner_of(self, other: "Access") -> bool:
        return (self.owner or "") == (other.owner or "")

    @property
    def _group(self) -> str | None:
        return self.owner.rpartition("/")[0] if self.owner and self.person is not None else None


OPEN = Access()


def passed_among(headers: Iterable[tuple[str, str]], wanted: Iterable[str]) -> Passed:
    names, passed = {name.lower() for name in wanted}, dict[str, str]()
    for name, value in ((name, value.strip()) for name, value in headers if name.lower() in names):
        if len(value) > MAX_CREDENTIAL or not (value.isascii() and value.isprintable()):
            raise RequestError(
                f"The header {name} has to be at most {MAX_CREDENTIAL:,} printable ASCII signs."
            )
        if passed.setdefault(name.lower(), value) != value:
            raise RequestError(f"The header {name} came twice, with different values; send one.")
    return tuple(sorted((name, value) for name, value in passed.items() if value))
