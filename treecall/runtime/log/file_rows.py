"""Files in the store. Each function is one step of a transaction, and sees only one owner's files."""

import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from treecall.runtime.log.database import file_uses, files
from treecall.tools.files import FILE_ID, Contents, File

_DESCRIPTION = [files.c[one.name] for one in fields(File)]
_IS_USED = sa.exists().where(file_uses.c.file == files.c.id, file_uses.c.owner == files.c.owner)


@dataclass(frozen=True, slots=True)
class Use:
    """A run has a file. Without `data`, that is in the store already."""

    owner: str
    file: File
    data: bytes | None = None


def save(db: sa.Connection, owner: str, contents: Contents, *, is_upload: bool) -> None:
    times = dict.fromkeys(["touched", "uploaded"] if is_upload else ["touched"], time.time())
    insert = (sqlite if db.dialect.name == "sqlite" else postgresql).insert(files)
    row = {**asdict(contents.file), **times, "owner": owner, "data": contents.data}
    db.execute(insert.on_conflict_do_update(index_elements=["owner", "id"], set_=times), row)


def use(db: sa.Connection, run: str, one: Use) -> None:
    if one.data is not None:
        save(db, one.owner, Contents(one.file, one.data), is_upload=False)
    insert = (sqlite if db.dialect.name == "sqlite" else postgresql).insert(file_uses)
    db.execute(insert.on_conflict_do_nothing(), {"run": run, "file": one.file.id, "owner": one.owner})


def described(db: sa.Connection, owner: str, ids: Sequence[str]) -> list[tuple[File, float]]:
    """Each with the time at which it last came."""
    query = sa.select(*_DESCRIPTION, files.c.touched).where(_among(owner, ids))
    return [(File(*row[:-1]), row.touched) for row in db.execute(query)]


def uploads(db: sa.Connection, owner: str, limit: int, after: str | None) -> list[tuple[File, float]]:
    query = sa.select(*_DESCRIPTION, files.c.touched).where(
        files.c.owner == owner, files.c.uploaded.is_not(None)
    )
    if after is not None:
        query = query.where(
            files.c.uploaded
            < sa.select(files.c.uploaded).where(_among(owner, [after])).correlate(None).scalar_subquery()
        )
    return [
        (File(*row[:-1]), row.touched)
        for row in db.execute(query.order_by(files.c.uploaded.desc()).limit(limit))
    ]


def contents(db: sa.Connection, owner: str, file: str) -> Contents | None:
    row = db.execute(sa.select(*_DESCRIPTION, files.c.data).where(_among(owner, [file]))).first()
    return None if row is None else Contents(File(*row[:-1]), row.data)


def delete(db: sa.Connection, owner: str, file: str) -> bool:
    return db.execute(files.delete().where(_among(owner, [file]))).rowcount > 0


def delete_unused(db: sa.Connection, uploaded_before: float = 0) -> None:
    # By `touched`, one that another replica is just giving to a new run is seen to be in use.
    is_due = sa.func.coalesce(files.c.uploaded, -1) < uploaded_before
    db.execute(files.delete().where(is_due, ~_IS_USED, files.c.touched <= time.time()))


def _among(owner: str, ids: Sequence[str]) -> sa.ColumnElement[bool]:
    return (files.c.owner == owner) & files.c.id.in_(list(filter(FILE_ID.fullmatch, ids)))
