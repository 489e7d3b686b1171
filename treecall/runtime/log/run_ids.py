"""Makes a run's id from its idempotency key, so that the store itself refuses a second run."""

import hashlib

import sqlalchemy as sa

from treecall.runtime.access import Access
from treecall.runtime.log.database import runs

_HALF = 12


def id_for(key: str, access: Access) -> str:
    """Gives a run's id, whose first half depends only on the owner and the key.

    The second half takes any passed credentials too. Whoever has a run's id can read and approve it, so those
    who lack the credentials must not be able to work it out.
    """
    digest = _digest(access.owner or "", key)
    if access.holder:
        digest = digest[:_HALF] + _digest(access.owner or "", key, access.holder)[_HALF:]
    return f"run_{digest}"


def with_same_key(db: sa.Connection, run: str) -> str:
    """Gives this id, unless the store has only a run with the same key and other credentials."""
    start = run[:-_HALF]
    query = sa.select(runs.c.id).where(runs.c.id.between(start + "0" * _HALF, start + "f" * _HALF))
    found: list[str] = list(db.scalars(query))
    return run if run in found else next(iter(found), run)


def _digest(*parts: str) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[: 2 * _HALF]
