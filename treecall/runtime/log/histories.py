"""Stores a conversation once, although each of its runs has all the messages before its own.

A list is a chain of segments, each named by a digest of the list up to its end. A run adds one segment, for
what is new. Segments belong to no run, so any run of a conversation can expire.
"""

import hashlib
import json
from collections.abc import Sequence
from itertools import takewhile
from typing import Any

import sqlalchemy as sa
from pydantic import TypeAdapter

from treecall.models.engines.engine import Message
from treecall.runtime.log.database import insert_into, segment_uses, segments
from treecall.runtime.log.events import Task

_MESSAGE = TypeAdapter(Message)
_MESSAGES = TypeAdapter(tuple[Message, ...])
_MOST_NEW = 500
"""A stored start of a list is looked for at most this many items from the list's end."""


def stow(db: sa.Connection, run: str, task: Task) -> Task:
    """Stores a task's messages as segments, and returns what is left of the task.

    Its instructions stay in it, since they may differ from run to run.
    """
    own = tuple(takewhile(lambda message: message.role == "system", task.conversation))
    shared = task.conversation[len(own) :]
    lists = {
        "conversation": [_MESSAGE.dump_json(one, exclude_defaults=True).decode() for one in shared],
        "said": [json.dumps(text, ensure_ascii=False) for text in task.said or ()],
    }
    for name, items in lists.items():
        if items:
            last = _add(db, task.first_run or run, items)
            db.execute(segment_uses.insert(), {"run": run, "list": name, "segment": last})
    return task.model_copy(update={"conversation": own, "said": task.said and ()})


def restore(db: sa.Connection, run: str, task: Task) -> Task:
    """Gives the task as it was before `stow`. One that was stored whole stays as it is."""
    uses = sa.select(
        segment_uses.c.list, segment_uses.c.segment, sa.literal_column("0", sa.Integer).label("back")
    )
    chain = uses.where(segment_uses.c.run == run).cte(recursive=True)
    on_chain = segments.c.id == chain.c.segment
    chain = chain.union_all(sa.select(chain.c.list, segments.c.parent, chain.c.back + 1).where(on_chain))
    query = sa.select(chain.c.list, segments.c.data).where(segments.c.id == chain.c.segment)
    rows = db.execute(query.order_by(chain.c.back.desc())).all()
    messages, said = (
        f"[{','.join(row.data for row in rows if row.list == name)}]" for name in ("conversation", "said")
    )
    conversation = (*task.conversation, *_MESSAGES.validate_json(messages))
    return task.model_copy(
        update={"conversation": conversation, "said": tuple(json.loads(said)) or task.said}
    )


def used_by(db: sa.Connection, runs: Sequence[str] | sa.Select[Any]) -> set[str]:
    return set(db.scalars(sa.select(segment_uses.c.segment).where(segment_uses.c.run.in_(runs))))


def delete_unused(db: sa.Connection, ends: set[str]) -> None:
    """Deletes these segments and those before them, as far as no run needs them."""
    later = segments.alias()
    unused = sa.select(segments.c.id, segments.c.parent).where(
        ~sa.exists().where(segment_uses.c.segment == segments.c.id),
        ~sa.exists().where(later.c.parent == segments.c.id),
    )
    # A segment that is locked is just being continued by another replica.
    unused = unused.with_for_update(skip_locked=True)
    while ends and (rows := db.execute(unused.where(segments.c.id.in_(ends))).all()):
        db.execute(segments.delete().where(segments.c.id.in_([row.id for row in rows])))
        ends = {row.parent for row in rows if row.parent}


def _add(db: sa.Connection, conversation: str, items: Sequence[str]) -> str:
    digest, ids = hashlib.sha256(conversation.encode()), []
    for item in items:
        digest.update(item.encode())
        ids.append(digest.hexdigest()[:32])
    query = sa.select(segments.c.id).where(segments.c.id.in_(ids[-_MOST_NEW:]))
    stored = set(db.scalars(query.with_for_update(read=True, key_share=True)))
    known = max((count for count, name in enumerate(ids, 1) if name in stored), default=0)
    if new := items[known:]:
        row = {"id": ids[-1], "parent": ids[known - 1] if known else None, "data": ",".join(new)}
        db.execute(insert_into(db, segments).on_conflict_do_nothing(), row)
    return ids[-1]
