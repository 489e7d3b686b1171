"""Turns messages into tokens, such that only the chat template can write a control token."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from tokenizers import Tokenizer

from treecall.models.engines.engine import Message, Prompt, ToolCall

# A Unicode noncharacter, which is reserved for a program's internal use.
_BREAK = "\ufdd0"


class TextEncoder:
    """Encodes text as text, even where it spells a control token. Threads may share it."""

    def __init__(self, tokenizer_json: str) -> None:
        self._tokenizer = Tokenizer.from_str(tokenizer_json)
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True

    def encode(self, text: str) -> list[int]:
        # Unlike `encode`, the batch call releases the GIL.
        (encoding,) = self._tokenizer.encode_batch_fast([_well_formed(text)], add_special_tokens=False)
        return list(encoding.ids)


class ChatEncoder:
    """Breaks up control tokens in what the template is given, and mends them as text in what it writes."""

    def __init__(self, tokenizer: Any) -> None:
        self._tokenizer = tokenizer
        self._text = TextEncoder(tokenizer.backend_tokenizer.to_str())
        added = tokenizer.added_tokens_decoder
        self._controls = {token.content: number for number, token in added.items() if token.special}
        spellings = "|".join(map(re.escape, sorted(self._controls, key=len, reverse=True))) or "(?!)"
        self._control = re.compile(f"({spellings})")
        self._control_start = re.compile(f"(?={spellings})(.)", re.DOTALL)

    def encode(self, prompt: Prompt, reply: Message | None = None) -> list[int]:
        messages = (*prompt.messages, reply) if reply else prompt.messages
        rendered = self._tokenizer.apply_chat_template(
            self._broken([template_message(message) for message in messages]),
            tools=self._broken(prompt.tools) or None,
            add_generation_prompt=reply is None,
            # A schema binds from the first token, which leaves no room to think.
            enable_thinking=False,
            tokenize=False,
        )
        if _BREAK not in rendered:
            # Some tokenizers treat the start of a text specially, so pieces are the exception.
            return list(self._tokenizer.encode(_well_formed(rendered), add_special_tokens=False))
        tokens: list[int] = []
        for piece in self._control.split(rendered):
            if piece in self._controls:
                tokens.append(self._controls[piece])
            else:
                tokens += self._text.encode(piece.replace(_BREAK, ""))
        return tokens

    def _broken(self, value: Any) -> Any:
        return each_text(value, lambda text: self._control_start.sub(rf"\1{_BREAK}", text))


def each_text(value: Any, change: Callable[[str], str]) -> Any:
    """Copies a JSON value, and applies `change` to every text in it, keys too."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, Mapping):
        return {each_text(key, change): each_text(item, change) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [each_text(item, change) for item in value]
    return value


def shared_length(left: Sequence[int], right: Sequence[int]) -> int:
    differences = (index for index, (a, b) in enumerate(zip(left, right, strict=False)) if a != b)
    return next(differences, min(len(left), len(right)))


def _well_formed(text: str) -> str:
    """Replaces any half of a surrogate pair, which JSON can carry but the tokenizer refuses."""
    return text.encode(errors="replace").decode()


def template_message(message: Message) -> dict[str, Any]:
    fields: dict[str, Any] = {"role": message.role, "content": message.content}
    if message.tool_calls:
        fields["tool_calls"] = [_call(call) for call in message.tool_calls]
    if message.tool_call_id is not None:
        fields["tool_call_id"] = message.tool_call_id
    return fields


def _call(call: ToolCall) -> dict[str, Any]:
    """Writes a tool call for a chat template, which takes the arguments as an object, not as JSON text."""
    try:
        arguments = json.loads(call.arguments)
    except ValueError:
        arguments = None
    function = {"name": call.name, "arguments": arguments if isinstance(arguments, dict) else {}}
    return {"id": call.id, "type": "function", "function": function}
