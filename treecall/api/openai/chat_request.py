"""Reads OpenAI's chat request into a dialog and the options of a run."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from treecall.api.openai.content import Content
from treecall.api.openai.replies import Cut
from treecall.api.openai.requests import (
    MAX_CLIENT_TOOLS,
    MAX_MESSAGES,
    Asking,
    Dialog,
    Function,
)
from treecall.runtime.access import Access
from treecall.runtime.task_redaction import Cleaner
from treecall.runtime.tasks import Options

_Stop = Annotated[str, Field(max_length=1000)]


class CalledFunction(BaseModel):
    name: str
    arguments: str = ""


class ChatToolCall(BaseModel):
    id: str
    function: CalledFunction


class ChatMessage(BaseModel):
    role: Literal["system", "developer", "user", "assistant", "tool"]
    content: Content = None
    tool_calls: Annotated[list[ChatToolCall], Field(fail_fast=True)] | None = None
    tool_call_id: str | None = None


class ChatTool(BaseModel):
    type: Literal["function"] = "function"
    function: Function


class StreamOptions(BaseModel):
    include_usage: bool | None = None


class ChatRequest(Asking):
    messages: list[ChatMessage] = Field(min_length=1, max_length=MAX_MESSAGES, fail_fast=True)
    stream_options: StreamOptions | None = None
    n: Literal[1] | None = None
    tools: list[ChatTool] | None = Field(None, max_length=MAX_CLIENT_TOOLS)
    response_format: dict[str, Any] | None = None
    stop: _Stop | Annotated[list[_Stop], Field(max_length=64)] | None = None
    max_tokens: int | None = None
    max_completion_tokens: int | None = None

    def dialog(self, clean: Cleaner) -> Dialog:
        dialog = Dialog(clean)
        last = max((at for at, message in enumerate(self.messages) if message.role == "user"), default=0)
        for at, message in enumerate(self.messages):
            text = dialog.text_of(message.content, "messages", is_past=at < last)
            if message.role == "tool":
                dialog.result(message.tool_call_id or "", text)
                continue
            dialog.say(message.role, text)
            for call in message.tool_calls or ():
                dialog.call(call.id, call.function.name, call.function.arguments)
        return dialog

    def run_options(self, access: Access) -> Options:
        form = dict(self.response_format or {})
        if isinstance(inner := form.get("json_schema"), dict):
            form["schema"] = inner.get("schema")
        return self.options([tool.function for tool in self.tools or ()], form, access)

    def cut(self) -> Cut:
        stops = [self.stop] if isinstance(self.stop, str) else self.stop or []
        most = self.max_completion_tokens or self.max_tokens or 0
        # Some clients send -1 for no limit.
        return Cut([stop for stop in stops if stop], most if most > 0 else None)
