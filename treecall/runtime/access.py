"""What a client may use. A run keeps the rights that it started with, whichever replica takes it up."""

from dataclasses import dataclass
from typing import Self

from treecall.config.service import ApiKey
from treecall.retriever.ranking import Limit
from treecall.tools import Tool


@dataclass(frozen=True, slots=True)
class Access:
    owner: str | None = None
    """Whose runs these are. None, when the service has no keys, sees them all."""
    sources: tuple[str, ...] | None = None
    write: bool = True

    @classmethod
    def of(cls, key: ApiKey) -> Self:
        return cls(key.name if key.runs_of is None else key.runs_of, key.sources, key.write)

    @property
    def limit(self) -> Limit | None:
        """For the retriever."""
        return None if self.sources is None and self.write else Limit(self.sources, self.write)

    def reaches(self, source: str) -> bool:
        return self.sources is None or source in self.sources

    def allows(self, tool: Tool) -> bool:
        return Limit(self.sources, self.write).allows(tool)

    def sees(self, other: "Access") -> bool:
        """Whether it may see a run that was started with `other`."""
        return self.owner is None or self.owner == (other.owner or "")


OPEN = Access()
