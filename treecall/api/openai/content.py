"""Reads a message's content into its text and the files among its parts."""

from typing import Annotated, Any

from pydantic import BaseModel, Field

from treecall.api.routes.files import inline_file
from treecall.errors import RequestError
from treecall.runtime.attachments import Attached
from treecall.runtime.task_redaction import Cleaner

_UNREAD = "[An attachment that could not be read]"
_TEXT_PARTS = ("text", "input_text", "output_text", "refusal")
_FILE_PARTS = ("file", "input_file", "image_url", "input_image", "input_audio")


class Part(BaseModel):
    """This is one part of a message's content. Chat nests the fields that the responses API has flat."""

    type: str
    text: str = ""
    refusal: str = ""
    file: dict[str, Any] | None = None
    file_id: str | None = None
    file_data: str | None = None
    filename: str | None = None
    file_url: str | None = None
    image_url: str | dict[str, Any] | None = None
    input_audio: dict[str, Any] | None = None


Content = str | Annotated[list[Part], Field(fail_fast=True)] | None


def read_content(
    content: Content, param: str, clean: Cleaner, *, is_past: bool = False
) -> tuple[str, list[Attached]]:
    """Gives a message's text and files. An unreadable attachment is an error, unless it is in the past."""
    if not isinstance(content, list):
        return content or "", []
    texts, files = [], []
    for part in content:
        if part.type in _TEXT_PARTS:
            texts.append(part.text or part.refusal)
            continue
        try:
            files.append(attached := _attached(part, param, clean, is_past))
        except RequestError:
            if not is_past:
                raise
            texts.append(_UNREAD)
        else:
            file = attached.file
            texts.append(f"[{file}]" if isinstance(file, str) else f"[{file.file.name}: {file.file.id}]")
    return "\n".join(texts), files


def _attached(part: Part, param: str, clean: Cleaner, is_past: bool) -> Attached:
    if part.type not in _FILE_PARTS:
        raise RequestError(
            f"Content of type {part.type[:40]!r} is not supported; send text or a file.", param=param
        )
    given = part.model_dump(exclude_none=True) | (part.file or {})
    if file := given.get("file_id"):
        return Attached(str(file)[:64], is_past)
    audio = part.input_audio or {}
    url = part.image_url.get("url") if isinstance(part.image_url, dict) else part.image_url or part.file_url
    if not (data := given.get("file_data") or audio.get("data") or (str(url).startswith("data:") and url)):
        message = "An attachment is not fetched from a URL. Send its data in base64, or the id of an upload."
        raise RequestError(message, param=param)
    name = given.get("filename") or (
        f"audio.{audio.get('format')}" if audio else "image" if part.image_url else ""
    )
    return Attached(inline_file(str(data), clean.file_name(str(name)), "", param), is_past)
