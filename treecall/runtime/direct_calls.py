"""Makes a call outside any run, with the caller's credentials and within the server's budget."""

import asyncio
from collections.abc import Mapping
from typing import Any

from treecall.errors import Forbidden
from treecall.isolation import on_behalf_of
from treecall.runtime.access import Access
from treecall.runtime.calls.direct import DirectResult, call_directly
from treecall.runtime.calls.direct_replies import KeptReplies
from treecall.runtime.calls.direct_writes import DirectWrite
from treecall.runtime.calls.writes.gate import MAY_HAVE_HAPPENED
from treecall.runtime.log.store import Store
from treecall.runtime.runner import Runner
from treecall.runtime.task_redaction import Cleaner
from treecall.tools.auth.personal import SignInNeeded


async def call_as(
    access: Access,
    runner: Runner,
    store: Store,
    name: str,
    arguments: Mapping[str, Any],
    question: str,
    kept_replies: KeptReplies | None,
    *,
    limit: int,
    seconds: float | None,
) -> DirectResult:
    on_behalf_of.set(access.scope)
    try:
        async with (
            asyncio.timeout(seconds) as deadline,
            runner.accounts.acting(runner.catalog, access) as own,
        ):
            asked = name, arguments, question, limit, kept_replies
            write = DirectWrite(store, access, name, lambda text: Cleaner(own, access).text(text))
            return await call_directly(own, runner.observer, access, write, *asked)
    except SignInNeeded as needed:
        link = runner.accounts.link(access, needed.source)
        raise Forbidden(f"Sign in to {needed.source} first: {link}", code="sign_in_needed") from None
    except TimeoutError:
        if not deadline.expired():
            raise
        doubt = MAY_HAVE_HAPPENED if (tool := runner.catalog.tools.get(name)) and tool.is_write else ""
        return DirectResult(False, None, f"{doubt}No result within this service's limit of {seconds:g} s.")
