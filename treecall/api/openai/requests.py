"""Reads what a chat request and a responses request have in common."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import BaseModel, Field

from treecall.api.inputs import Storable
from treecall.api.openai.commands import Command, after_context
from treecall.api.openai.content import Content, read_content
from treecall.api.openai.models import options_of
from treecall.errors import RequestError
from treecall.models.engines.engine import Message
from treecall.runtime.access import Access
from treecall.runtime.attachments import Attached
from treecall.runtime.log.events import ClientTool
from treecall.runtime.task_limits import MAX_TEXT
from treecall.runtime.task_redaction import Cleaner
from treecall.runtime.tasks import Options

MAX_CLIENT_TOOLS = 128
MAX_MESSAGES = 10_000

_SAMPLING = {"temperature", "top_p", "seed", "presence_penalty", "frequency_penalty"}


class Function(BaseModel):
    name: str = Field(pattern=r"^[A-Za-z0-9_.-]{1,64}$")
    description: str | None = None
    parameters: dict[str, Any] | None = None


class Asking(Storable):
    """Holds the fields that both kinds of request have. Unknown keys are ignored, as clients expect."""

    model: str = "treecall"
    stream: bool | None = None
    temperature: float | None = Field(None, ge=0, le=2)
    top_p: float | None = Field(None, ge=0, le=1)
    seed: int | None = Field(None, ge=-(2**63), lt=2**63)
    presence_penalty: float | None = Field(None, ge=-2, le=2)
    frequency_penalty: float | None = Field(None, ge=-2, le=2)
    reasoning_effort: Any = None
    reasoning: Any = None
    tool_choice: Literal["auto", "none", "required"] | dict[str, Any] | None = None

    def options(
        self, functions: Sequence[Function], form: Mapping[str, Any] | None, access: Access
    ) -> Options:
        """Gives the run's options. `form` has the `type` of the answer, and perhaps a `schema`."""
        options = options_of(self.model)
        choice = self.tool_choice
        if isinstance(choice, dict):
            choice, names = _chosen(choice)
            functions = [function for function in functions if function.name in names]
        if choice == "none":
            options["tools"] = ()
        elif choice not in (None, "auto"):
            if not functions:
                raise RequestError("`tool_choice` has to name a function in `tools`.", param="tool_choice")
            options["must_call"], options["tools"] = True, ()
        tools = [ClientTool(one.name, one.description or "", one.parameters or {}) for one in functions]
        options["client_tools"] = [] if choice == "none" else tools
        options["sampling"] = sampling = self.model_dump(include=_SAMPLING, exclude_none=True)
        if self.top_p == 0:  # It means the likeliest token alone, and vLLM refuses it.
            sampling.update(top_p=1, temperature=0)
        effort = self.reasoning.get("effort") if isinstance(self.reasoning, dict) else self.reasoning_effort
        if isinstance(effort, str):
            sampling["reasoning_effort"] = effort
        options["answer_schema"] = _answer_schema(form or {})
        options["streams"], options["access"] = bool(self.stream), access
        return options


def _chosen(choice: dict[str, Any]) -> tuple[Literal["auto", "required"], list[object]]:
    """Reads the mode and the functions' names from a `tool_choice`, nested as in chat or flat."""

    def inner(value: Any, key: str) -> dict[str, Any]:
        value = value if isinstance(value, dict) else {}
        return dict(value[key] if isinstance(value.get(key), dict) else value)

    if choice.get("type") != "allowed_tools":
        return "required", [inner(choice, "function").get("name")]
    allowed = inner(choice, "allowed_tools")
    if not isinstance(tools := allowed.get("tools"), list):
        raise RequestError("`allowed_tools` needs a list of `tools`.", param="tool_choice")
    return "required" if allowed.get("mode") == "required" else "auto", [
        inner(one, "function").get("name") for one in tools
    ]


def _answer_schema(form: Mapping[str, Any]) -> Mapping[str, Any] | None:
    kind, schema = form.get("type", "text"), form.get("schema") or {"type": "object"}
    if kind not in ("text", "json_object", "json_schema") or not isinstance(schema, dict):
        message = "The answer's format has to be text, json_object, or json_schema with a schema."
        raise RequestError(message, param="response_format")
    return None if kind == "text" else schema


@dataclass(frozen=True, slots=True)
class Exchange:
    said: str
    """These are the user's own words."""
    replies: list[str] = field(default_factory=list)


@dataclass(slots=True)
class Dialog:
    """Collects a request's conversation, with the client's earlier tool calls and their results as text."""

    clean: Cleaner
    """This masks a file's name before that is cut at a slash, which a secret may hold."""
    messages: list[Message] = field(default_factory=list)
    last_results: dict[str, str] = field(default_factory=dict)
    """By call id, these are the tool results with which the dialog ends, if it ends with any."""
    turns: list[Exchange] = field(default_factory=list)
    command: Command | None = None
    """This is the command with which the dialog ends, if it ends with one."""
    files: list[Attached] = field(default_factory=list)
    _calls: dict[str, str] = field(default_factory=dict)

    @property
    def typed(self) -> str:
        """Gives what the user has typed, if the dialog ends with their message, and otherwise ""."""
        if not self.turns or self.turns[-1].replies or self.last_results:
            return ""
        return after_context(self.turns[-1].said)

    def text_of(self, content: Content, param: str, *, is_past: bool) -> str:
        """Gives a message's text, and adds its files to the dialog's."""
        text, files = read_content(content, param, self.clean, is_past=is_past)
        self.files += files
        return text

    def say(self, role: Literal["system", "developer", "user", "assistant"], text: str) -> None:
        if role in ("system", "developer"):
            self.messages.append(Message("system", text))
        elif role == "user" and (command := Command.read(text)):
            # For a model, the task was simply answered: it sees neither the asking nor the deciding.
            self.command = command
            self.last_results.clear()
            if self.messages and self.messages[-1].role == "assistant":
                self.messages.pop()
        elif text or role == "user":
            self.command = None
            self.last_results.clear()
            if role == "user":
                self.turns.append(Exchange(text))
            elif self.turns:
                self.turns[-1].replies.append(text)
            self.messages.append(Message("user" if role == "user" else "assistant", text))

    def call(self, call_id: str, name: str, arguments: str) -> None:
        self._calls[call_id] = f"{name}({arguments})"
        self.last_results.clear()

    def result(self, call_id: str, text: str) -> None:
        self.last_results[call_id], self.command = text, None
        self.add(f"The result of {self._calls.pop(call_id, 'a tool call')}:\n{text}")

    def add(self, text: str) -> None:
        """Adds text to the user's last message, since some chat templates refuse two in a row."""
        if self.messages and self.messages[-1].role == "user":
            if len(self.messages[-1].content) > MAX_TEXT:
                return  # It will be refused or give way, and each addition would copy it.
            text = f"{self.messages.pop().content}\n\n{text}"
        self.messages.append(Message("user", text))

    def digest(self) -> str:
        return hashlib.sha256(ascii(self.messages).encode()).hexdigest()
