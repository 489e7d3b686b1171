"""Reads and offers the commands by which a person decides in a chat.

No model sees them: they are matched as text.
"""

import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from treecall.api.plan_text import MOST_IN_FULL, PlanText, indented, undo_heading
from treecall.runtime.log.report import Run
from treecall.runtime.log.waiting import Pending, WaitingWrite

_COMMAND = re.compile(
    r"[\s`*\"'“”]*(approve|refuse|show|continue)\s+(run|write)-([0-9a-f]{8})(?:-([0-9a-f]{6}))?\b[\s`*\"'“”.!,:]*+(.*)",
    re.IGNORECASE | re.DOTALL,
)
_UNDO = re.compile(r"undo(?:\s+(run_[0-9a-f]+))?", re.IGNORECASE)
_EXCEPT = re.compile(r"except\b(.*)", re.IGNORECASE | re.DOTALL)
_DECORATION = " \t\r\n\u00a0`*\"'“”.!"
_SPELLED = re.compile(r"(?:approve write|continue run)-([0-9a-f]{8})")
_MOST_CHARS = 10_000
# Open WebUI puts these blocks before what the user has typed, once a chat has a file or a search in it.
_CONTEXT_TAGS = ("context", "source", "user_query", "attached_files")


@dataclass(frozen=True, slots=True)
class Command:
    verb: str
    run: str
    """This is the start of the run's id."""
    code: str
    reason: str
    rows: str | None = None
    """These are the rows to show or to leave out, as they were typed."""

    @classmethod
    def read(cls, text: str) -> Self | None:
        """Reads a message as a command, if it is one.

        An approval with words after it, other than `except`, may have a condition, and so is no command.
        """
        text = after_context(text)
        if len(text) > _MOST_CHARS or not (found := _COMMAND.fullmatch(text)):
            return None
        verb, kind, run, code = ((part or "").lower() for part in found.groups()[:4])
        if (kind, bool(code)) != (("run", False) if verb == "continue" else ("write", True)):
            return None
        name, code, rest = f"run_{run}", f"write-{run}-{code}", found[5].strip()
        if verb == "show":
            return cls(verb, name, code, "", rest.strip(_DECORATION))
        if verb != "continue" and (exception := _EXCEPT.fullmatch(rest)):
            return cls(verb, name, code, "", exception[1].strip(_DECORATION))
        return None if rest and verb != "refuse" else cls(verb, name, code, rest)

    def writes_in(self, run: Run) -> list[str]:
        """Gives the ids of the writes that the command names, if exactly these still wait."""
        batch = run.pending.batch if run.pending else []
        named = (some for some in (batch, *([one] for one in batch)) if code_for(run, some) == self.code)
        return [one.id for one in next(named, [])]


def undo_in(text: str) -> str | None:
    """Returns the run that a message asks to undo: "" for the latest, and None if it asks no such thing."""
    found = _UNDO.fullmatch(text.strip(_DECORATION))
    return (found[1] or "").lower() if found else None


def after_context(text: str) -> str:
    """Gives what the user has typed, without the blocks that a front end has put before it.

    Only what follows the last block is the user's, since a file may itself hold a closing tag.
    """
    start = 0
    for tag in _CONTEXT_TAGS:
        before, closing, _ = text.rpartition(f"</{tag}>")
        if f"<{tag}" in before:
            start = max(start, len(before) + len(closing))
    return text[start:]


def runs_named_in(reply: str) -> list[str]:
    """Gives the start of the id of the last run for which a reply spells out a command, if any."""
    return [f"run_{start}" for start in _SPELLED.findall(reply)[-1:]]


def short_id(run: Run) -> str:
    return run.id.removeprefix("run_")[:8]


def code_for(run: Run, writes: Sequence[WaitingWrite]) -> str:
    digest = hashlib.sha256(" ".join(one.id for one in writes).encode()).hexdigest()
    return f"write-{short_id(run)}-{digest[:6]}"


def how_to_approve(run: Run, pending: Pending, *, may_approve: bool, rows: Sequence[int] = ()) -> str:
    """Shows a plan, or only these `rows` of it, and says how to decide on it in a chat."""
    plan, batch, code = PlanText(pending), pending.batch, code_for(run, pending.batch)
    opening, them, more = "This write needs approval before it is sent.", "it", ""
    if batch[1:]:
        opening, them = f"These {len(batch):,} writes need approval before they are sent.", "them all"
        more = f" To leave rows out, name them, as in `approve {code} except 2`, or `except 2, 5-7`."
    lines = [undo_heading(run), opening]
    for heading, text, row in plan.parts(rows):
        own_code = f" (`{code_for(run, [batch[row - 1]])}`)" if row else ""
        is_alone = row and not batch[1:]
        lines += ["" if is_alone else f"{heading}{own_code}:", indented(text)]
    if plan.is_long:
        where = f"`show {code} 1-{MOST_IN_FULL}`, with any {MOST_IN_FULL} rows"
        lines.append(
            f"Not every row is shown in full. To read them, reply {where}, or open the run in the console."
        )
    if pending.may_ask_again:
        lines.append("More writes may follow, and would be shown first too.")
    if may_approve:
        each = " A write's own code decides that one alone." if batch[1:] else ""
        lines.append(
            f"Reply `approve {code}` to send {them}, or `refuse {code}` and, if you like, why.{more}{each}"
        )
    else:
        lines.append(
            f"You may not approve writes. Someone who may can reply `approve {code}`. "
            f"Then reply `continue run-{short_id(run)}` for the answer, or now `refuse {code}`."
        )
    lines.append(f"A program can POST {_approval_body(plan)} to `/v1/runs/{run.id}/approval`.")
    return "\n\n".join(filter(None, lines))


def how_to_sign_in(run: Run, source: str, url: str | None) -> str:
    where = (
        f"Sign in to {source} first: <{url}>" if url else f"Whoever started this has to sign in to {source}."
    )
    return f"{where}\n\nThen reply `continue run-{short_id(run)}`."


def _approval_body(plan: PlanText) -> str:
    ids = [write.id for write in plan.batch]
    if plan.is_long:
        return "the `ids` of `treecall.pending.batch`, and `approve`,"
    named: dict[str, object] = {"ids": ids} if ids[1:] else {"id": ids[0]}
    return f"`{json.dumps(named | {'approve': True})}`"
