"""Takes in a run's files, reads them, and links them in the answer."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from typing import Any

from treecall.compression.formats.files import Unpacked, may_hold_files, unpacked
from treecall.errors import InvalidCall, RequestError
from treecall.isolation import TooHeavy, Workers
from treecall.parsing.sheets import Sheet, is_table, sheets_in
from treecall.runtime.log import file_rows
from treecall.runtime.log.events import FileAdded, WriteIntended
from treecall.runtime.log.journal import Journal
from treecall.runtime.log.report import FileReport
from treecall.tools import Catalog, Reply, Request
from treecall.tools.files import FILE_ID, Contents, File, files_in
from treecall.tools.formats.decoding import decode

MOST_FILES = 2000
MOST_BYTES = 2**30
_MOST_LINKS = 20
_FILE_SECONDS = 60
_SMALL_TEXT_BYTES = 2**20
_MENTION = re.compile(
    rf"\[[^\[\]\n]*\]\([^()\s]*?({FILE_ID.pattern})[^()\s]*\)|(?<![\w/])`?({FILE_ID.pattern})\b`?"
)


OnReply = Callable[[Reply, Callable[[], Any]], Awaitable[Any]]


class RunFiles:
    def __init__(self, journal: Journal, catalog: Catalog, on_reply: OnReply) -> None:
        self._on_reply = on_reply
        self._journal = journal
        self._catalog = catalog
        self._owner = journal.task.access.file_owner

    @property
    def known(self) -> Mapping[str, File]:
        return self._journal.state.files

    async def data(self, file: str, *, as_text: bool = False) -> bytes | None:
        await self._journal.stored()
        found = await self._journal.store.transact(lambda db: file_rows.contents(db, self._owner, file))
        if found and as_text:
            return (await asyncio.to_thread(decode, found.data, found.file.media_type) or "").encode()
        return found.data if found else None

    async def as_reply(self, file: str) -> Reply:
        """Gives a file as a redacted reply, for reading. Raises `InvalidCall` if there is no such file."""
        if file not in self.known or (data := await self.data(file)) is None:
            raise InvalidCall(
                f"There is no file {file[:40]!r}. The files are: {', '.join(self.known) or 'none'}."
            )
        return await self._catalog.redactor.reply(Reply(200, data, self.known[file].media_type))

    async def text(self, file: str, workers: Workers) -> str:
        """Gives a text file as it is, and a workbook's only table as CSV. Raises `InvalidCall`."""
        reply, known = await self.as_reply(file), self.known[file]
        if (text := await asyncio.to_thread(decode, reply.body, reply.content_type)) is not None:
            return text
        if not is_table(known.name, known.media_type):
            raise InvalidCall(f"{file} is not text. Pass its id on, without reading it.")
        try:
            sheet, *others = await sheets_of(known, reply, workers)
        except RequestError as error:
            raise InvalidCall(str(error)) from None
        if others:
            names = ", ".join(one.name for one in (sheet, *others))
            raise InvalidCall(
                f'{known.name} has several sheets: {names}. Use sql("SELECT * FROM <file>_<sheet>").'
            )
        for doubt in sheet.ambiguous.values():
            raise InvalidCall(self._catalog.redactor.text(f"{known.name} is ambiguous. {doubt}"))
        return await asyncio.to_thread(lambda: self._catalog.redactor.text(sheet.as_csv()))

    def add(self, contents: Contents, *, is_for_user: bool) -> bool:
        """Keeps a file with the run. Gives False if the run has no room for it."""
        if (file := contents.file).id not in self.known:
            size = sum(one.bytes for one in self.known.values())
            if len(self.known) >= MOST_FILES or size + file.bytes > MOST_BYTES:
                return False
            self._journal.keep_file(file_rows.FileUse(self._owner, file, contents.data))
            self._journal.record(FileAdded(file, is_for_user))
        return True

    async def taken_from(self, reply: Reply, request: Request, tool: str) -> tuple[Reply, File | None]:
        """Gives the reply with ids in place of its files, and the file that the whole reply is, if any."""
        known = self._catalog.tools.get(tool)
        declared = known.endpoint.base64_outputs if known else ()
        if not may_hold_files(reply, declared):
            return reply, None
        drop = self._catalog.field_lists(tool).drop
        try:
            found: Unpacked | None = await self._on_reply(
                reply, partial(unpacked, reply, request.url, declared, drop)
            )
        except TooHeavy:
            found = None
        if found is None:
            return reply, None
        files = [found.whole] if found.whole else found.inside
        if not all(self.add(one, is_for_user=one is found.whole or one in found.attached) for one in files):
            return reply, None
        # Line breaks in base64 may have hidden a secret.
        return await self._catalog.redactor.reply(found.reply), found.whole.file if found.whole else None


async def sheets_of(
    file: File, reply: Reply, workers: Workers, seconds: float = _FILE_SECONDS
) -> list[Sheet]:
    """Reads a file's tables. Raises `RequestError` if it has none, and `InvalidCall` if it is too large.

    A workbook can unpack to far more than its size, so a worker reads it.
    """
    work = partial(sheets_in, reply.body, file.name, partial(decode, reply.body, reply.content_type))
    try:
        if file.is_text and file.bytes < _SMALL_TEXT_BYTES:
            return await asyncio.to_thread(work)
        return await workers.run(work, seconds)
    except TooHeavy:
        raise InvalidCall(f"{file.name} takes too long, or too much memory, to read. Split it.") from None


def with_links(answer: str, journal: Journal) -> str:
    """Links the files that an answer names, and those that the run got or made and did not pass on."""
    known, events = journal.state.files, [entry.event for entry in journal.entries]
    if not known or journal.task.answer_schema is not None:
        return answer

    def link(file: File) -> str:
        name = re.sub(r"[\\\[\]<>`*&]", r"\\\g<0>", file.name)
        return f"[{name}]({FileReport.of(file, 'run', journal.task).url})"

    sent = {file for one in events if isinstance(one, WriteIntended) for file in files_in(one.request)}
    own = [one.file for one in events if isinstance(one, FileAdded) and one.is_for_user]
    rest = [link(file) for file in own if file.id not in sent and file.id not in answer]
    answer = _MENTION.sub(
        lambda found: link(known[file]) if (file := found[1] or found[2]) in known else found[0], answer
    )
    return "\n\n".join(filter(None, [answer, "\n".join(rest[-_MOST_LINKS:])]))
