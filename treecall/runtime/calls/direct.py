"""Makes one call outside any run, to try a tool."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from treecall.compression import Focus
from treecall.errors import Forbidden, InvalidCall, NobodyToAsk, NotFound
from treecall.runtime.access import Access
from treecall.runtime.calls.direct_replies import KeptReplies
from treecall.runtime.calls.direct_writes import DirectWrite
from treecall.runtime.calls.observer import Observer
from treecall.runtime.calls.writes.gate import MAY_HAVE_HAPPENED
from treecall.runtime.log.store import Kept
from treecall.tools import Catalog, Tool


@dataclass(frozen=True, slots=True)
class DirectResult:
    ok: bool
    status: int | None
    observation: str


async def call_directly(
    catalog: Catalog,
    observer: Observer,
    access: Access,
    write: DirectWrite,
    name: str,
    arguments: Mapping[str, Any],
    question: str,
    limit: int,
    kept_replies: KeptReplies | None = None,
) -> DirectResult:
    """Calls one tool and gives what a model would see of its reply.

    There is nobody to ask, so a write needs `writes: allow`. `write` puts one in the audit log.
    """
    tool = catalog.tools.get(name)
    if tool is None or not access.reaches(tool.source):
        raise NotFound(f"There is no tool {name!r}; list the tools for their names.", code="tool_not_found")
    denial = _denial(catalog, access, tool)
    try:
        request = catalog.prepare(tool, arguments)
    except InvalidCall as error:
        request, problem = None, f"Not sent. {error}"
    if denial:
        if tool.is_write:
            await write.deny(request)
        raise denial
    if request is None:
        if tool.is_write:
            await write.reject_arguments()
        return DirectResult(False, None, await observer.fit(problem, limit=limit))
    reply = await (write.send(catalog, request) if tool.is_write else catalog.send(request, write=False))
    focus = Focus(question, arguments=arguments).on(tool, catalog.tables(access.allows, access.scope))
    fields, handle = catalog.field_lists(name), kept_replies.new_handle() if kept_replies else None
    seen = await observer.observe(reply, limit=limit, focus=focus, fields=fields, handle=handle)
    if kept_replies and handle and not seen.whole:
        kept_replies.put(access, Kept(handle, reply, fields.drop), focus.for_rest_of(seen.text))
    if tool.is_write and reply.effect == "unknown":
        return DirectResult(
            False, reply.status, await observer.fit(MAY_HAVE_HAPPENED + seen.text, limit=limit)
        )
    return DirectResult(reply.ok, reply.status, seen.text)


def _denial(catalog: Catalog, access: Access, tool: Tool) -> Forbidden | None:
    """Gives the error for a tool that the caller may not call directly."""
    code = "write_not_allowed"
    if not access.allows(tool) and not tool.is_write:
        return Forbidden(f"This API key's `write_rules` keep {tool.name} from it.", code=code)
    if not access.allows(tool):
        return Forbidden(f"{tool.name} is a write, and this API key may only read.", code=code)
    if tool.is_write and catalog.policy(tool.name, access.write_rules) != "allow":
        return NobodyToAsk(
            f"{tool.name} is a write; a direct call needs `writes: allow` on the source {tool.source}, "
            "and no stricter rule for it in `write_rules`.",
            code=code,
        )
    return None
