"""Writes OpenAI's chat format strictly, and reads it as loosely as the servers that copy it write it."""

import re
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from treecall.config import ModelConfig
from treecall.errors import ModelError
from treecall.models.engines.engine import Completion, Message, Prompt, Tokens, ToolCall
from treecall.models.engines.gbnf import with_plain_escapes
from treecall.models.tokens import estimate_tokens
from treecall.parsing import wire

TOP_TOKENS = 20
REASONING = ("reasoning", "reasoning_content")
# OpenRouter, LiteLLM and Gemini sign a turn's reasoning in these, and refuse a history without the signature.
HANDED_BACK = (*REASONING, "reasoning_details", "thinking_blocks", "extra_content")
GRAMMAR_OPTIONS = {"vllm": "structured_outputs", "llamacpp": "grammar", "sglang": "ebnf"}
"""These options take a GBNF grammar, by the `owned_by` that a server lists its models with."""
_END_OF_TURN = re.compile(r"(<.+>)?")
_BROKEN_OFF = ("abort", "error", "insufficient_system_resource")
_TOOL_OPTIONS = ("tools", "tool_choice", "parallel_tool_calls")
_OVERFLOW = re.compile(
    r"context[ _](length|size|window)|max_model_len|maximum model length|(prompt|input) is too long"
    r"|`inputs` (tokens|must have less than)|max_tokens must be at least 1, got -|max_tokens'? is too large"
    r"|exceeds the maximum allowed length",
    re.IGNORECASE,
)
_TEMPLATE = re.compile(
    r"jinja|chat template|roles must alternate|unexpected role|single tool-calls|system role", re.IGNORECASE
)
_OUTPUT = re.compile(r"max_(new_|completion_)?tokens|output tokens|(in|for) the completion")


class Garbled(Exception):
    """A server's reply is not what the protocol promises."""


@dataclass(frozen=True, slots=True)
class Complaint:
    """Holds what a server said about a request that it did not serve."""

    message: str
    param: str = ""
    code: str = ""
    status: int = 0
    """This is the HTTP status that the error itself states, as one inside a 200 does, or else 0."""

    @classmethod
    def read(cls, body: bytes) -> Self:
        try:
            error = wire.load(body)
        except ValueError:
            error = None
        if isinstance(error, dict):
            error = error.get("error") or error
        if not isinstance(error, dict):
            return cls(error if isinstance(error, str) else body.decode(errors="replace"))
        message = error.get("message") or error.get("detail") or error
        code = f"{error.get('code')} {error.get('type')}"
        return cls(str(message), str(error.get("param")), code, _status_in(error))

    def names(self, option: str) -> bool:
        """Says whether the complaint is about this option. A short name counts only in quotes."""
        if len(option) <= len("stop"):
            return self.param == option or bool(re.search(rf"['\"`]{re.escape(option)}['\"`]", self.message))
        return self.param == option or bool(
            re.search(rf"\b{re.escape(option)}\b", self.message, re.IGNORECASE)
        )

    @property
    def overflow(self) -> bool:
        return self.param in ("input_tokens", "input_text") or bool(
            _OVERFLOW.search(f"{self.message} {self.code}")
        )

    @property
    def is_from_template(self) -> bool:
        return bool(_TEMPLATE.search(self.message))

    @property
    def counts_output(self) -> bool:
        """Says whether the server counted the room kept for the output, so that the prompt alone may fit."""
        return self.param == "max_tokens" or bool(_OUTPUT.search(self.message))


def _status_in(error: Mapping[str, Any]) -> int:
    for name in ("code", "status", "status_code", "http_status_code"):
        if re.fullmatch(r"[45]\d\d", str(error.get(name))):
            return int(error[name])
    return 400 if error.get("type") in ("invalid_request_error", "BadRequestError") else 0


def write_request(prompt: Prompt, model: str, config: ModelConfig, owner: str = "") -> dict[str, Any]:
    """Writes a prompt as a chat request. `owner` is the `owned_by` of the model in the server's list."""
    request = {"max_tokens": config.max_tokens, **config.sampling, **prompt.sampling}
    takes_grammar = bool(prompt.grammar) and owner in GRAMMAR_OPTIONS
    if config.thinking is not None or takes_grammar:  # Templates know the switch by one of two names.
        switch = dict.fromkeys(("enable_thinking", "thinking"), bool(config.thinking))
        request["chat_template_kwargs"] = switch | request.get("chat_template_kwargs", {})
    # vLLM and SGLang apply a grammar after the thinking. llama.cpp would hold the thinking to it too.
    if takes_grammar and (owner != "llamacpp" or is_thinking_off(request)):
        grammar = with_plain_escapes(prompt.grammar)
        request[GRAMMAR_OPTIONS[owner]] = {"grammar": grammar} if owner == "vllm" else grammar
    request.update(
        model=model, messages=[write_message(message) for message in prompt.messages], stream=False
    )
    if prompt.on_text:
        request.update(stream=True, stream_options={"include_usage": True})
    if prompt.wants_odds:
        request.update(logprobs=True, top_logprobs=TOP_TOKENS)
    if prompt.max_tokens is not None:
        request["max_tokens"] = prompt.max_tokens
    if prompt.tools:
        request["tools"] = [write_tool(tool) for tool in prompt.tools]
        if not prompt.may_call:
            request["tool_choice"] = "none"
    else:
        for option in _TOOL_OPTIONS:
            request.pop(option, None)
    if prompt.schema is not None:
        schema = {"name": "reply", "schema": prompt.schema}
        request["response_format"] = {"type": "json_schema", "json_schema": schema}
    return request


def is_thinking_off(request: Mapping[str, Any]) -> bool:
    switches = request.get("chat_template_kwargs", {})
    return switches.get("enable_thinking") is False and not switches.get("thinking")


def write_tool(tool: Mapping[str, Any]) -> Mapping[str, Any]:
    return tool if "function" in tool else {"type": "function", "function": tool}


def write_message(message: Message) -> dict[str, Any]:
    written: dict[str, Any] = {"role": message.role, "content": message.content}
    if message.tool_calls:
        written["tool_calls"] = list(map(_write_call, message.tool_calls))
    if message.tool_call_id is not None:
        written["tool_call_id"] = message.tool_call_id
    return written | dict(wire.load(message.handed_back)) if message.handed_back else written


def _write_call(call: ToolCall) -> dict[str, Any]:
    written = {
        "id": call.id,
        "type": "function",
        "function": {"name": call.name, "arguments": call.arguments},
    }
    return written | dict(wire.load(call.handed_back)) if call.handed_back else written


def read_models(body: bytes) -> list[dict[str, Any]]:
    """Gives the entries of a model list, or none if the body is something else."""
    try:
        listing = wire.load(body)
        models = listing if isinstance(listing, list) else listing["data"]
        return [model for model in models if isinstance(model["id"], str)]
    except (ValueError, LookupError, TypeError):
        return []


def _read_choice(choice: Any) -> Completion:
    message = choice["message"]
    if (ending := choice.get("finish_reason")) in _BROKEN_OFF:
        raise Garbled(f"a reply that ended with `{ending}`")
    if ending == "content_filter":
        raise ModelError("the model server's content filter stopped the reply; reword the task")
    text = read_text(message.get("content") or message.get("refusal"))
    written = logprobs.get("content") if isinstance(logprobs := choice.get("logprobs"), dict) else ()
    return Completion(
        text,
        tool_calls=tuple(_read_call(call) for call in message.get("tool_calls") or ()),
        reasoning=read_reasoning(message),
        handed_back=_handed_back(message),
        cut_off=ending in ("length", "model_length", "repetition"),
        first_tokens=read_first_tokens(written),
        odds=read_odds(written, text),
    )


def read_first_tokens(written: Any) -> tuple[tuple[str, float], ...]:
    try:
        return _read_tokens(written[0]["top_logprobs"])
    except (LookupError, TypeError):
        return ()


def read_odds(written: Any, text: str) -> tuple[tuple[str, float], ...]:
    """Gives each written token with its log probability.

    Some servers list the token that ends the turn, by its name or as an empty text, and that is left out.
    """
    odds = _read_tokens(written)
    if odds and _END_OF_TURN.fullmatch(last := odds[-1][0]) and not (last and text.endswith(last)):
        return odds[:-1]
    return odds


def _read_tokens(tokens: Any) -> tuple[tuple[str, float], ...]:
    try:
        return tuple((str(one["token"]), float(one["logprob"])) for one in tokens)
    except (LookupError, TypeError, ValueError):
        return ()


def read_completion(body: bytes, request: Mapping[str, Any]) -> Completion:
    try:
        reply = wire.load(body)
        first, *others = map(_read_choice, reply["choices"])
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise Garbled from error
    usage = reply.get("usage")
    prompt_tokens, completion_tokens = _count(usage, "prompt_tokens"), _count(usage, "completion_tokens")
    if not prompt_tokens:
        prompt_tokens = estimate_tokens(wire.dump([request["messages"], request.get("tools")]).decode())
    if not completion_tokens:
        completion_tokens = sum(
            estimate_tokens(one.reasoning + one.text + "".join(c.name + c.arguments for c in one.tool_calls))
            for one in (first, *others)
        )
    tokens = Tokens(prompt_tokens, _count(usage, "prompt_tokens_details", "cached_tokens"), completion_tokens)
    return replace(first, tokens=tokens, others=tuple(others))


def read_reasoning(message: Mapping[str, Any]) -> str:
    """Gives a message's reasoning, which Mistral has among the parts of the content."""
    parts = content if isinstance(content := message.get("content"), list) else []
    inline = (
        part.get("thinking") for part in parts if isinstance(part, dict) and part.get("type") == "thinking"
    )
    return read_text(message.get("reasoning") or message.get("reasoning_content")) or "".join(
        map(read_text, inline)
    )


def _handed_back(fields: Mapping[str, Any]) -> str:
    kept = {name: fields[name] for name in HANDED_BACK if fields.get(name) is not None}
    return wire.dump(kept).decode() if kept else ""


def read_text(content: Any) -> str:
    if isinstance(content, str):
        return content
    return "".join(
        part if isinstance(part, str) else part.get("text") or ""
        for part in content or ()
        if isinstance(part, str) or part.get("type", "text") in ("text", "output_text")
    )


def _read_call(call: Any) -> ToolCall:
    function = call.get("function") or call
    arguments = function.get("arguments") or ""
    if not isinstance(arguments, str):
        arguments = wire.dump(arguments).decode()
    return ToolCall(
        # Nine letters and digits is the one form of id that every chat template accepts.
        id=str(call.get("id") or secrets.token_hex(5)[:9]),
        name=str(function.get("name") or ""),
        arguments="{}" if arguments.strip() in ("", "null") else arguments,
        handed_back=_handed_back(call),
    )


def _count(value: Any, *path: str) -> int:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return max(value, 0) if isinstance(value, int) else 0
