"""Keeps the audit entry of a write that is called directly, and so has no run to give it one."""

import logging
import secrets
import time
from collections.abc import Callable
from functools import partial

from treecall.errors import StoreError
from treecall.runtime.access import Access
from treecall.runtime.log import audit
from treecall.runtime.log.audit_entries import Audited, new_entry
from treecall.runtime.log.effects import Outcome
from treecall.runtime.log.store import Store
from treecall.tools import Catalog, Reply, Request
from treecall.tools.auth.personal import SignInNeeded

logger = logging.getLogger(__name__)

_KEPT_OF_A_DENIED = 10_000
"""Only so much of a denied request is kept, so that a caller who may not write cannot fill the store."""


class DirectWrite:
    def __init__(
        self, store: Store, access: Access, tool: str, without_secrets: Callable[[str], str]
    ) -> None:
        self._store = store
        self._access = access
        self._without_secrets = without_secrets
        self._entry = new_entry(secrets.token_hex(12), time.time(), access, "direct_call", tool)

    async def deny(self, request: Request | None) -> None:
        self._entry.request = request and self._masked(request, _KEPT_OF_A_DENIED)
        await self._note("denied")

    async def reject_arguments(self) -> None:
        await self._note("failed")

    async def send(self, catalog: Catalog, request: Request) -> Reply:
        """Sends a write after storing its audit entry, so a crash or timeout leaves that as `unknown`."""
        self._entry.request = self._masked(request)
        await self._note("unknown")
        try:
            reply = await catalog.send(request, write=True)
        except SignInNeeded:
            await self._note("unsent")
            raise
        self._entry.status = reply.status
        try:
            await self._note(reply.effect if reply.sent else "unsent")
        except StoreError as error:  # An error would invite the caller to send the write again.
            logger.error("The outcome of %s was not stored: %s", self._entry.id, error)
        return reply

    def _masked(self, request: Request, most: int | None = None) -> Request:
        def masked(text: str) -> str:
            return self._without_secrets(text)[:most]

        headers = {name: masked(value) for name, value in request.headers.items()}
        body = request.body and masked(request.body)
        return request.model_copy(update={"url": masked(request.url), "headers": headers, "body": body})

    async def _note(self, effect: Outcome) -> None:
        entry = self._entry.model_copy(update={"effect": effect})
        await self._store.transact(partial(audit.note, news=[Audited(entry, self._access)]))
