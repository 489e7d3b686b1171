"""Works out which arguments take a file, and in which form."""

import re
from typing import Literal

from treecall.tools.schema.json_schema import Schema, types_of

FileForm = Literal["bytes", "base64", "base64url"]

HOW_TO_GIVE: dict[FileForm, str] = {
    "bytes": "give a file's id, or text",
    **dict.fromkeys(("base64", "base64url"), "give a file's id, or `text:` and text: it is encoded for you"),
}
# Most documents say so in words alone. One that offers a choice, such as "a URL or base64", is not meant.
_IN_WORDS = re.compile(
    r"base[ -]?64(url)?[ -]encod|encoded (?:in|as|with|using) base[ -]?64(url)?", re.IGNORECASE
)
# In "the new or old content, it must be base64 encoded", the choice is of something else.
_A_CHOICE = re.compile(r"\b(?:or(?!.*\bmust be base)|if|when|either|unless)\b", re.IGNORECASE | re.DOTALL)
_NOT_BY_US = re.compile(r"\b(?:not|never|without|will|automatically)\b|n't", re.IGNORECASE)
_WORDS_READ = 200


def file_form(flat: Schema) -> FileForm | None:
    if "string" not in types_of(flat) or "enum" in flat:
        return None
    declared = {str(flat.get(keyword)).lower() for keyword in ("format", "contentEncoding")}
    if "base64url" in declared:
        return "base64url"
    if declared & {"byte", "base64"}:
        return "base64"
    if "binary" in declared or "contentMediaType" in flat:
        return "bytes"
    start = re.split(r"\.\s", str(flat.get("description", ""))[:_WORDS_READ])[0]
    if (said := _IN_WORDS.search(start)) and not (_A_CHOICE.search(start) or _NOT_BY_US.search(start)):
        return "base64url" if any(said.groups()) else "base64"
    return None
