"""Makes the reads of tables that the runtime needs for itself, outside any call of the model's."""

from collections.abc import Mapping
from copy import copy
from typing import Any

from treecall.compression import Focus
from treecall.models.dialects.dialect import Call
from treecall.runtime.calls.results import Place
from treecall.runtime.log.events import Looked
from treecall.runtime.programs.requests import Requests
from treecall.runtime.programs.statements import StatementReads
from treecall.runtime.tables.masks import MasksRead
from treecall.runtime.tables.requests import Pages, WantsMore
from treecall.tools import Request, Tool
from treecall.tools.auth.personal import SignInNeeded
from treecall.tools.http.paging.walk import Listing

_NOWHERE = Place(0, 0, Call(""), Focus(""), (), repeated_turn=False)
_UNAUTHORIZED = 401


class OwnReads(StatementReads):
    """Makes the runtime's own reads: validated, counted and redacted as usual, and logged as `Looked`."""

    def __init__(self, requests: Requests, *, asks_to_sign_in: bool = False) -> None:
        async def log(place: Place, listing: Listing, sent: list[Request]) -> str:
            requests.journal.record(Looked(place.call, listing.reply.status, len(sent)))
            return listing.reply.error or f"HTTP {listing.reply.status}"

        masks, own = MasksRead(requests.tables, requests.catalog.resources), copy(requests)
        own.are_own = True
        self._asks_to_sign_in = asks_to_sign_in
        super().__init__(own, _NOWHERE, masks, log)

    async def read(
        self, tool: Tool, arguments: Mapping[str, Any], wants_more: WantsMore | None = None
    ) -> Pages:
        try:
            return await super().read(tool, arguments, wants_more)
        except SignInNeeded:  # Only a call that the task needs may make a person sign in.
            if self._asks_to_sign_in:
                raise
            return Pages(status=_UNAUTHORIZED, error="The person has not signed in.")
