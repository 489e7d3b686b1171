"""Stores files. Each function is one step of a transaction, and a caller reaches only their own files.

Each function is one step of a transaction, and all but the clean-up see one owner's. An owner is `NAME`, or
`NAME#HOLDER` for a caller who is known only by the credentials that they pass. Such a caller also has the
files of `NAME`. A caller who passes none reaches a holder's file only by its id.
"""

import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from treecall.runtime.log.database import file_uses, files
from treecall.tools.files import FILE_ID, Contents, File

_DESCRIPTION = [files.c[one.name] for one in fields(File)]


@dataclass(frozen=True, slots=True)
class FileUse:
    """Says that a run uses a file. Without `data`, the file is in the store already."""

    owner: str
    file: File
    data: bytes | None = None


def save(db: sa.Connection, owner: str, contents: Contents, *, is_upload: bool) -> None:
    times = dict.fromkeys(["touched", "uploaded"] if is_upload else ["touched"], time.time())
    insert = (sqlite if db.dialect.name == "sqlite" else postgresql).insert(files)
    row = {**asdict(contents.file), **times, "owner": owner, "data": contents.data}
    db.execute(insert.on_conflict_do_update(index_elements=["owner", "id"], set_=times), row)


def use(db: sa.Connection, run: str, one: FileUse) -> None:
    if one.data is not None:
        save(db, one.owner, Contents(one.file, one.data), is_upload=False)
    insert = (sqlite if db.dialect.name == "sqlite" else postgresql).insert(file_uses)
    db.execute(insert.on_conflict_do_nothing(), {"run": run, "file": one.file.id, "owner": _name(one.owner)})


def described(db: sa.Connection, owner: str, ids: Sequence[str]) -> list[tuple[File, float]]:
    """Describes the files with these ids, each with the time at which it was last saved."""
    query = sa.select(*_DESCRIPTION, files.c.touched).where(_among(owner, ids))
    return [(File(*row[:-1]), row.touched) for row in db.execute(query)]


def uploads(db: sa.Connection, owner: str, limit: int, after: str | None) -> list[tuple[File, float]]:
    query = sa.select(*_DESCRIPTION, files.c.touched).where(
        files.c.owner.in_([owner, _name(owner)]), files.c.uploaded.is_not(None)
    )
    if after is not None:
        query = query.where(
            files.c.uploaded
            < sa.select(sa.func.min(files.c.uploaded))
            .where(_among(owner, [after]))
            .correlate(None)
            .scalar_subquery()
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
    is_used = sa.exists().where(file_uses.c.file == files.c.id, _is_under(file_uses.c.owner))
    db.execute(files.delete().where(is_due, ~is_used, files.c.touched <= time.time()))


def _among(owner: str, ids: Sequence[str]) -> sa.ColumnElement[bool]:
    is_own = files.c.owner.in_([owner, _name(owner)]) if "#" in owner else _is_under(sa.literal(owner))
    return is_own & files.c.id.in_(list(filter(FILE_ID.fullmatch, ids)))


def _is_under(name: sa.ColumnElement[str]) -> sa.ColumnElement[bool]:
    """Matches the files of this name, and those of each of its holders."""
    return sa.func.substr(files.c.owner + "#", 1, sa.func.length(name) + 1) == name + "#"


def _name(owner: str) -> str:
    return owner.partition("#")[0]
