"""Stores the facts that one caller has asked to have remembered. No method reaches anybody else's."""

import hashlib
import time

import sqlalchemy as sa
from pydantic import BaseModel, Field

from treecall.errors import Conflict, RequestError
from treecall.runtime.access import Access
from treecall.runtime.log.database import metadata
from treecall.runtime.log.store import Store

MAX_FACTS = 200
MAX_FACT_CHARS = 1000

_rows = sa.Table(
    "facts",
    metadata,
    sa.Column("owner", sa.String(192), primary_key=True),
    sa.Column("id", sa.String(32), primary_key=True),
    sa.Column("text", sa.Text, nullable=False),
    sa.Column("source", sa.String(64)),
    sa.Column("created", sa.Double, nullable=False),
)


class Fact(BaseModel):
    id: str
    text: str
    source: str | None = Field(description="If set, `text` is the caller's user name at this source.")
    created: float

    def __str__(self) -> str:
        return f"At {self.source}, I am {self.text}." if self.source else self.text

    @property
    def in_an_answer(self) -> str:
        from treecall.runtime.guide.answers import inert  # The SQL parser is slow to import.

        return inert(str(self))


def are_shared(access: Access) -> bool:
    """Says whether the caller's facts are those of everybody who uses their key."""
    return access.owner is not None and access.person is None and not access.holder


class CallerFacts:
    def __init__(self, store: Store, access: Access) -> None:
        self._store = store
        self._owner = access.account
        self._is_own = _rows.c.owner == access.account

    async def all(self) -> list[Fact]:
        """Gives the caller's facts, oldest first."""
        query = sa.select(_rows).where(self._is_own).order_by(_rows.c.created, _rows.c.id)
        rows = await self._store.transact(lambda db: db.execute(query).all())
        return [Fact(id=one.id, text=one.text, source=one.source, created=one.created) for one in rows]

    async def add(self, text: str, source: str | None = None) -> Fact:
        """Stores a fact in place of one with the same words, or of the user name at the same source."""
        text = " ".join("".join(one for one in text if one.isprintable() or one.isspace()).split())
        if not 0 < len(text) <= MAX_FACT_CHARS:
            message = f"A fact has from 1 to {MAX_FACT_CHARS:,} characters, and this one has {len(text):,}."
            raise RequestError(f"{message} Say it in a sentence or two.", param="text")
        # The id follows from the fact, so a run that resumes cannot store it twice.
        identity = ascii((self._owner, source, "" if source else text.casefold().rstrip(".")))
        fact_id = f"fact_{hashlib.sha256(identity.encode()).hexdigest()[:16]}"
        fact = Fact(id=fact_id, text=text, source=source, created=time.time())

        def add(db: sa.Connection) -> None:
            db.execute(_rows.delete().where(self._is_own, _rows.c.id == fact.id))
            count = db.execute(sa.select(sa.func.count()).select_from(_rows).where(self._is_own)).scalar_one()
            if count >= MAX_FACTS:
                message = f"You have {MAX_FACTS} facts, which is the limit. Have one forgotten first."
                raise RequestError(message, code="too_many_facts")
            db.execute(_rows.insert(), {"owner": self._owner, **fact.model_dump()})

        try:
            await self._store.transact(add)
        except Conflict:  # Another replica has just stored the same one.
            await self._store.transact(add)
        return fact

    async def forget(self, *ids: str) -> int:
        """Erases the facts with these ids, and returns how many there were."""
        known = [one for one in ids if one.isascii() and one.isprintable()]
        query = _rows.delete().where(self._is_own, _rows.c.id.in_(known))
        if count := await self._store.transact(lambda db: db.execute(query).rowcount):
            await self._store.scrub()
        return count
