"""Turns messages into tokens by the GGUF's own chat template, which alone may write a control token."""

import re
import secrets
from collections.abc import Sequence
from typing import Any

from treecall.models.engines.embedded.chat import each_text
from treecall.models.engines.embedded.llamacpp.server import Server
from treecall.models.engines.engine import Prompt
from treecall.models.engines.remote.chat_wire import write_message, write_tool


async def tokens_of(prompt: Prompt, server: Server) -> list[int]:
    # Where a vocabulary adds its own first token, llama.cpp takes that off what the template writes.
    first = (await server.ask("/tokenize", {"content": "", "add_special": True}))["tokens"][:1]
    return [*first, *await _by_template(prompt, server)]


async def _by_template(prompt: Prompt, server: Server) -> list[int]:
    """Renders a prompt by the chat template and tokenizes it, keeping control tokens in messages as text.

    llama.cpp's chat route would read an `<|im_end|>` in an API's reply as the end of the turn.
    """
    request: dict[str, Any] = {"messages": [write_message(message) for message in prompt.messages]}
    if prompt.tools:
        request["tools"] = [write_tool(tool) for tool in prompt.tools]
    texts: list[str] = []

    def noted(text: str) -> str:
        texts.append(text)
        return text

    each_text(request, noted)
    controls = await _controls_in("\n".join(texts), server)
    if not controls:
        return await _tokenized(await _rendered(request, server), server, controls=True)
    # While the template runs, a mark that nobody could foresee stands in for each.
    mark, spelled = secrets.token_hex(8), re.compile("|".join(map(re.escape, controls)))
    masked = each_text(
        request, lambda text: spelled.sub(lambda m: f"{mark}{controls.index(m[0])}{mark}", text)
    )
    plain = [await _tokenized(control, server, controls=False) for control in controls]
    tokens: list[int] = []
    for index, piece in enumerate((await _rendered(masked, server)).split(mark)):
        tokens += plain[int(piece)] if index % 2 else await _tokenized(piece, server, controls=True)
    return tokens


async def _rendered(request: dict[str, Any], server: Server) -> str:
    # A schema binds from the first token, which leaves no room to think.
    options = {"chat_template_kwargs": {"enable_thinking": False}}
    return str((await server.ask("/apply-template", request | options))["prompt"])


async def _tokenized(text: str, server: Server, *, controls: bool) -> list[int]:
    return list((await server.ask("/tokenize", {"content": text, "parse_special": controls}))["tokens"])


async def _controls_in(text: str, server: Server) -> Sequence[str]:
    """Gives the control tokens that a text spells, the longest first."""
    plain = set(await _tokenized(text, server, controls=False))
    tokens = (await server.ask("/tokenize", {"content": text, "with_pieces": True}))["tokens"]
    suspects = {one["piece"] for one in tokens if one["id"] not in plain and isinstance(one["piece"], str)}
    found = [
        piece
        for piece in suspects
        if await _tokenized(piece, server, controls=True) != await _tokenized(piece, server, controls=False)
    ]
    return sorted(found, key=len, reverse=True)
