"""Says who a client is and what it may use. A run keeps both as they were at its start, on any replica."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Annotated, Self

from pydantic import Field

from treecall.config.policies import WriteRule
from treecall.config.service import ApiKey, DailyLimit, Rights
from treecall.errors import RequestError
from treecall.retriever.ranking import Limit
from treecall.tools import Tool

MAX_CREDENTIAL = 16_384
MAX_NAME = 1024

Passed = tuple[tuple[str, str], ...]
"""These are the headers that bring a caller's own credentials, by their names in lower case."""


@dataclass(frozen=True, slots=True)
class Access:
    owner: str | None = None
    """The caller's runs belong to `NAME`, or `NAME/DIGEST` for a person.

    Where there are no keys it is None, and the caller sees every run.
    """
    sources: tuple[str, ...] | None = None
    write: bool = True
    write_rules: tuple[WriteRule, ...] = ()
    person: str | None = field(default=None, compare=False)
    """This is the name to show for the person, if the request names one."""
    holder: str = ""
    """This is the digest of the passed credentials, which tell callers apart where no person is named."""
    passed: Annotated[Passed, Field(exclude=True)] = field(default=(), repr=False, compare=False)
    former_holders: Annotated[tuple[str, ...], Field(exclude=True)] = field(default=(), compare=False)
    """These are the digests of the same credentials under the store's earlier secrets."""
    guest_key: str = ""
    """This is the name of the caller's key, if that key shares another's runs and names no person."""
    has_accounts: bool = field(default=False, compare=False)
    """The caller can reach a source that people sign in to."""
    key: str = field(default="", compare=False)
    """This is the name of the caller's key, or of the OIDC provider. Runs of earlier releases lack it."""
    daily_limit: Annotated[DailyLimit | None, Field(exclude=True)] = field(default=None, compare=False)
    daily_key_limit: Annotated[DailyLimit | None, Field(exclude=True)] = field(default=None, compare=False)

    @classmethod
    def of(cls, rights: Rights, user: str | None = None, called: str | None = None) -> Self:
        owner = rights.runs_of if isinstance(rights, ApiKey) and rights.runs_of is not None else rights.name
        if user is not None:
            owner += f"/{hashlib.sha256(user.encode(errors='backslashreplace')).hexdigest()[:32]}"
        guest = rights.name if user is None and owner != rights.name else ""
        return cls(owner, person=called or user, guest_key=guest).with_rights(rights)

    def with_rights(self, rights: Rights) -> Self:
        """Gives the same caller with these rights and limits."""
        return replace(
            self,
            key=rights.name,
            sources=rights.sources,
            write=rights.write,
            write_rules=rights.write_rules,
            daily_limit=rights.daily_limit,
            daily_key_limit=rights.daily_key_limit,
        )

    @property
    def key_name(self) -> str | None:
        return self.key or self.guest_key or (self.owner or "").partition("/")[0] or None

    @property
    def name(self) -> str | None:
        """Says who this is: the person, or else the key. It is None where there are no keys."""
        return self.person or self.key_name

    @property
    def limit(self) -> Limit | None:
        """Gives the limit on the tools that the retriever may find for this caller, or None for no limit."""
        if self.sources is None and self.write and not self.write_rules:
            return None
        return Limit(self.sources, self.write, self.write_rules)

    @property
    def scope(self) -> str:
        """Names the scope within which what is learned from one run may be used for another."""
        return self.account if self.has_accounts else self.file_owner

    @property
    def account(self) -> str:
        """Names the caller's accounts at sources. Keys that share their runs do not share these."""
        return self._with_holder(self.guest_key or self.owner or "")

    @property
    def file_owner(self) -> str:
        """Names the caller's files and saved tasks in the store."""
        return self._with_holder(self.owner or "")

    @property
    def file_owners(self) -> tuple[str, ...]:
        """Gives `file_owner`, and what that was under the store's earlier secrets."""
        return self.file_owner, *(f"{self.owner or ''}#{one}" for one in self.former_holders)

    @property
    def is_guest(self) -> bool:
        """Says whether the caller's key shares another's runs (`runs_of`), with or without a person."""
        return self.key not in ("", (self.owner or "").partition("/")[0])

    def reaches(self, source: str) -> bool:
        return self.sources is None or source in self.sources

    def allows(self, tool: Tool) -> bool:
        return Limit(self.sources, self.write, self.write_rules).allows(tool)

    def sees(self, other: "Access") -> bool:
        """Says whether the caller may see a run that was started with `other`, given that run's id."""
        is_reviewer = self.guest_key not in ("", other.guest_key)
        if self.holder and not self.has_credentials_of(other) and not is_reviewer:
            return False
        return self.owner is None or self.is_owner_of(other) or self.owner == other._group

    def has_credentials_of(self, other: "Access") -> bool:
        """Says whether the caller passes `other`'s credentials, where only those tell them apart."""
        return other.holder in ("", self.holder, *self.former_holders)

    def is_owner_of(self, other: "Access") -> bool:
        return (self.owner or "") == (other.owner or "")

    def _with_holder(self, name: str) -> str:
        return f"{name}#{self.holder}" if self.holder else name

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
