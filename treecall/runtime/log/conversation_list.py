"""Lists, searches and names conversations. A caller gets only what the runs that they may list say."""

from collections.abc import Iterator

import sqlalchemy as sa
from pydantic import BaseModel, Field

from treecall.config import Section
from treecall.errors import Forbidden, NotFound
from treecall.runtime.access import Access
from treecall.runtime.log.audit import Moment
from treecall.runtime.log.audit_entries import Via
from treecall.runtime.log.database import events, runs, searchable, title_of
from treecall.runtime.log.events import Rating, Status
from treecall.runtime.log.visibility import visible_to

_CONVERSATION = sa.func.coalesce(runs.c.conversation, runs.c.id)
_SEARCHED = ("input", "answer", "searched_name")


class ConversationFilter(Section):
    """A conversation is listed if one of its runs matches all that is given."""

    q: str | None = Field(None, max_length=500, description="Words of a task, an answer or a given title.")
    since: Moment = Field(None, description="A date, an ISO time or a Unix time.")
    until: Moment = Field(None, description="Runs from this moment on are left out.")
    via: Via | None = None
    status: Status | None = None
    rating: Rating | None = None


class Conversation(BaseModel):
    id: str = Field(description="The id of its first run.")
    title: str = Field(description="The title that it was given, or else the start of its first task.")
    person: str | None = Field(description="Who started it.")
    is_own: bool = Field(description="The caller started it, and is not just its reviewer.")
    via: Via = Field(description="How its first run was started.")
    runs: int
    status: Status = Field(description="That of its latest run.")
    updated: float = Field(description="The Unix time at which its latest run began.")
    run: str = Field(description="The id of its latest run that matches.")


def page(
    db: sa.Connection, wanted: ConversationFilter, access: Access, limit: int, offset: int
) -> tuple[list[Conversation], int]:
    """Gives conversations, the one with the latest matching run first, and how many there are in all."""
    where = sa.and_(visible_to(runs, access), *_conditions(wanted))
    total = db.execute(sa.select(sa.func.count(_CONVERSATION.distinct())).where(where)).scalar_one()
    return _listed(db, where, access, limit, offset), total


def find(db: sa.Connection, conversation: str, access: Access) -> Conversation:
    """Gives a conversation. Raises `NotFound` if there is none, or if it is another caller's."""
    is_an_id = conversation.isascii() and conversation.isprintable()
    where = visible_to(runs, access) & _is_in([conversation])
    if is_an_id and (found := _listed(db, where, access, 1, 0)) and found[0].id == conversation:
        return found[0]
    raise NotFound(f"There is no conversation {conversation[:80]!r}.", code="conversation_not_found")


def rename(db: sa.Connection, conversation: str, title: str, access: Access) -> Conversation:
    """Gives a conversation a title, or takes it away if `title` is empty.

    Raises `NotFound` or `Forbidden`.
    """
    if not find(db, conversation, access).is_own:
        raise Forbidden("Only the person who started a conversation can rename it.", code="not_the_owner")
    # A title may quote what was read with passed credentials, so it goes only on the runs that used those.
    own = visible_to(runs, access) & runs.c.holder.in_([access.holder, *access.former_holders])
    names = {"name": title_of(title) or None, "searched_name": searchable(title)}
    if not db.execute(runs.update().where(own, _is_in([conversation])).values(names)).rowcount:
        message = "That conversation was started without your own credentials; rename it without them."
        raise Forbidden(message, code="not_the_owner")
    return find(db, conversation, access)


def last_wait_began(db: sa.Connection, access: Access) -> float | None:
    """Gives the latest time at which one of the runs that now wait for approval began to wait."""
    last_event = sa.select(events.c.at).where(events.c.run == runs.c.id).order_by(events.c.seq.desc())
    query = sa.select(sa.func.max(last_event.limit(1).scalar_subquery())).select_from(runs)
    began: float | None = db.scalar(
        query.where(runs.c.status == "waiting_approval", visible_to(runs, access))
    )
    return began


def _listed(
    db: sa.Connection, where: sa.ColumnElement[bool], access: Access, limit: int, offset: int
) -> list[Conversation]:
    position = sa.func.max(runs.c.position)
    query = sa.select(_CONVERSATION, position).where(where).group_by(_CONVERSATION).order_by(position.desc())
    matches = {row[0]: row[1] for row in db.execute(query.limit(limit).offset(offset))}
    spans = db.execute(
        sa.select(
            _CONVERSATION.label("id"),
            sa.func.min(runs.c.position).label("first"),
            position.label("last"),
            sa.func.count().label("runs"),
            sa.func.max(sa.case((runs.c.name.is_not(None), runs.c.position))).label("named"),
        )
        .where(visible_to(runs, access), _is_in(list(matches)))
        .group_by(_CONVERSATION)
    ).all()
    needed = {span.id: {span.first, span.last, span.named or span.first, matches[span.id]} for span in spans}
    shown = (
        runs.c[name] for name in ("position", "id", "title", "name", "person", "via", "status", "created")
    )
    details = sa.select(*shown, _started_by(access).label("is_own"))
    positions = {one for some in needed.values() for one in some}
    rows = {row.position: row for row in db.execute(details.where(runs.c.position.in_(positions)))}
    # Another replica may have deleted a conversation between these queries.
    whole = (span for span in spans if rows.keys() >= needed[span.id])
    return [
        Conversation(
            id=span.id,
            title=rows[span.named or span.first].name or rows[span.first].title or "",
            person=rows[span.first].person,
            is_own=rows[span.first].is_own,
            via=rows[span.first].via or "task",
            runs=span.runs,
            status=rows[span.last].status,
            updated=rows[span.last].created,
            run=rows[matches[span.id]].id,
        )
        for span in sorted(whole, key=lambda span: -matches[span.id])
    ]


def _started_by(access: Access) -> sa.ColumnElement[bool]:
    """Matches the caller's own runs. A reviewer's key has the same owner as the runs that it reviews."""
    own: sa.ColumnElement[bool] = runs.c.holder.in_(["", access.holder, *access.former_holders])
    if access.owner is not None:
        own &= runs.c.owner == access.owner
    if access.guest_key:
        own &= (runs.c.account == access.guest_key) | (
            runs.c.account == f"{access.guest_key}#" + runs.c.holder
        )
    return own


def _is_in(conversations: list[str]) -> sa.ColumnElement[bool]:
    return runs.c.id.in_(conversations) | runs.c.conversation.in_(conversations)


def _conditions(wanted: ConversationFilter) -> Iterator[sa.ColumnElement[bool]]:
    for name in ("via", "status", "rating"):
        if value := getattr(wanted, name):
            yield runs.c[name] == value
    if wanted.since is not None:
        yield runs.c.created >= wanted.since
    if wanted.until is not None:
        yield runs.c.created < wanted.until
    for word in searchable(wanted.q or "").split():
        yield sa.or_(*(runs.c[name].contains(word, autoescape=True) for name in _SEARCHED))
