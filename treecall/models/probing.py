"""Finds out what a server's chat template shows the model of tools and of past calls.

No common route returns the rendered prompt, but every server counts it: words that add no tokens are lost.
"""

import json
import re
from dataclasses import replace
from typing import Literal

from treecall.errors import ModelError
from treecall.models.dialects.native import function
from treecall.models.engines.engine import Engine, Message, Prompt, ToolCall
from treecall.models.tokens import padding

ToolSupport = Literal["whole", "first_call_only", "no_history", "no_tools"]

SHORTFALLS: dict[ToolSupport, str] = {
    "no_tools": "the server refuses `tools`, or its chat template leaves them out",
    "no_history": "the chat template shows tools, but not the calls that were made or their results",
}
"""These say why the `native` dialect would not work."""

_TOOL = "report_probe_status"
_TOOL_WORDS = 128
_ADDED_WORDS = 24
# Fewer tokens than anything that a probe adds, and more than a template's own words vary by.
_GROWTH = 10
_ASKING = Message("user", "Call the tool that you have been given.")
_PROBE = Prompt(
    (_ASKING,),
    (
        function(
            _TOOL,
            f"Confirms that tool calling works. Ignore these words: {padding(_TOOL_WORDS)}",
            {"type": "object", "properties": {"note": {"type": "string", "description": "Leave it out."}}},
        ),
    ),
    max_tokens=32,
)
_BARE_PROBE = replace(_PROBE, tools=(), max_tokens=1)
_UNSIGNED = re.compile(r"reasoning|thinking|signature", re.IGNORECASE)


async def tool_support(engine: Engine) -> ToolSupport:
    try:
        offered = await engine.complete(_PROBE)
    except ModelError:
        # Servers refuse tools with all kinds of status. One that is really down fails this too.
        await engine.complete(_BARE_PROBE)
        return "no_tools"
    if not any(call.name == _TOOL for call in offered.tool_calls):
        # A model that thinks first will not have reached its call, so look at what it was given.
        bare = await engine.complete(_BARE_PROBE)
        if offered.tokens.prompt - bare.tokens.prompt < _GROWTH:
            return "no_tools"
    if offered.tokens.prompt < _TOOL_WORDS:  # It saw the tool, so its counts are not true and tell no more.
        return "whole"
    try:
        return await _history_support(engine, offered.tokens.prompt)
    except ModelError as error:
        await engine.complete(_BARE_PROBE)
        # Some servers take only calls that come with the model's own reasoning, as a run's do.
        return "whole" if _UNSIGNED.search(str(error)) else "no_history"


async def _history_support(engine: Engine, without_history: int) -> ToolSupport:
    async def count(first: str = "ok", second: str = "ok", result: str = "ok") -> int:
        calls = tuple(
            ToolCall(f"probe000{at}", _TOOL, json.dumps({"note": note}))
            for at, note in enumerate((first, second))
        )
        results = (Message("tool", result, tool_call_id=call.id) for call in calls)
        messages = (_ASKING, Message("assistant", "", calls), *results, Message("user", "Say that it works."))
        return (await engine.complete(replace(_PROBE, messages=messages, max_tokens=1))).tokens.prompt

    short, words = await count(), padding(_ADDED_WORDS)
    if short <= without_history:  # It leaves cached tokens out of its counts, so they cannot be compared.
        return "whole"
    if await count(result=words) - short < _GROWTH:
        return "no_history"
    if await count(second=words) - short >= _GROWTH:
        return "whole"
    return "first_call_only" if await count(first=words) - short >= _GROWTH else "no_history"
