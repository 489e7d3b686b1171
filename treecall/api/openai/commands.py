"""The replies by which a person decides in a chat. They are matched as text, and no model sees them."""

import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from treecall.runtime.log.report import Run
from treecall.runtime.log.waiting import Pending, WaitingWrite

_COMMAND = re.compile(
    r"[\s`*\"'“”]*(approve|refuse|continue)\s+(run|write)-([0-9a-f]{8})(?:-([0-9a-f]{6}))?\b[\s`*\"'“”.!,:]*+(.*)",
    re.IGNORECASE | re.DOTALL,
)
_SPELLED = re.compile(r"(?:approve write|continue run)-([0-9a-f]{8})")
_MOST_CHARS = 10_000
# Open WebUI puts these blocks before what the user has typed, once a chat has a file or a search in it.
_CONTEXT_TAGS = ("context", "source", "user_query", "attached_files")


@dataclass(frozen=True, slots=True)
class Command:
    verb: str
    run: str
    """The start of its id."""
    code: str
    reason: str

    @classmethod
    def read(cls, text: str) -> Self | None:
        """An approval with more words after it may have a condition, and is none."""
        text = _after_context(text)
        if len(text) > _MOST_CHARS or not (found := _COMMAND.fullmatch(text)):
            return None
        verb, kind, run, code = ((part or "").lower() for part in found.groups()[:4])
        if (kind, bool(code)) != (("run", False) if verb == "continue" else ("write", True)) or (
            found[5] and verb != "refuse"
        ):
            return None
        return cls(verb, f"run_{run}", f"write-{run}-{code}", found[5].strip())

    def writes_in(self, run: Run) -> list[str]:
        """Those that it names, if exactly these still wait."""
        batch = run.pending.batch if run.pending else []
        named = (some for some in (batch, *([one] for one in batch)) if code_for(run, some) == self.code)
        return [one.id for one in next(named, [])]


def _after_context(text: str) -> str:
    """Only what follows the last block is the user's, since a file may itself hold a closing tag."""
    start = 0
    for tag in _CONTEXT_TAGS:
        before, closing, _ = text.rpartition(f"</{tag}>")
        if f"<{tag}" in before:
            start = max(start, len(before) + len(closing))
    return text[start:]


def runs_named_in(reply: str) -> list[str]:
    """The start of the id of the last run for which it spells out a command."""
    return [f"run_{start}" for start in _SPELLED.findall(reply)[-1:]]


def short_id(run: Run) -> str:
    return run.id.removeprefix("run_")[:8]


def code_for(run: Run, writes: Sequence[WaitingWrite]) -> str:
    digest = hashlib.sha256(" ".join(one.id for one in writes).encode()).hexdigest()
    return f"write-{short_id(run)}-{digest[:6]}"


def how_to_approve(run: Run, pending: Pending, *, may_approve: bool) -> str:
    batch, code = pending.batch, code_for(run, pending.batch)
    if len(batch) == 1:
        lines, them = ["This write needs approval before it is sent.", _block(pending)], "it"
        decision: dict[str, object] = {"id": pending.id, "approve": True}
    else:
        lines, them = [f"These {len(batch)} writes need approval before they are sent."], "them all"
        for number, write in enumerate(batch, 1):
            lines += [f"Write {number} (`{code_for(run, [write])}`):", _block(write)]
        decision = {"ids": [write.id for write in batch], "approve": True}
    if pending.may_ask_again:
        lines.append("More writes may follow, and would be shown first too.")
    if may_approve:
        each = " A write's own code decides that one alone." if batch[1:] else ""
        lines.append(
            f"Reply `approve {code}` to send {them}, or `refuse {code}` and, if you like, why.{each}"
        )
    else:
        lines.append(
            f"You may not approve writes. Someone who may can reply `approve {code}`. "
            f"Then reply `continue run-{short_id(run)}` for the answer, or now `refuse {code}`."
        )
    return "\n\n".join(
        [*lines, f"A program can POST `{json.dumps(decision)}` to `/v1/runs/{run.id}/approval`."]
    )


def how_to_sign_in(run: Run, source: str, url: str | None) -> str:
    where = (
        f"Sign in to {source} first: <{url}>" if url else f"Whoever started this has to sign in to {source}."
    )
    return f"{where}\n\nThen reply `continue run-{short_id(run)}`."


def _block(write: WaitingWrite) -> str:
    """Indented, so that nothing in a request can end the block and pass for our words."""
    return "\n".join(f"    {line}" for line in f"{write.remarks}\n\n{write.text}".strip().splitlines())
