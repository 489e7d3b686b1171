"""How well the tools fit a task, told by the first letters of the words that they share with it."""

import re

from treecall.models.dialects.dialect import Transcript
from treecall.tools import Tool, slim_schema
from treecall.tools.schema.slim import first_sentence
from treecall.tools.tool import per_tool

WORD = re.compile(r"[^\W_]{3,}")
HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_COMMON = (
    " about all and any are calculate can could did does find for from get give has have how like many much "
    "need not please tell than that the their there this want was were what when where which who will with "
    "would you "
)
_MATERIAL = re.compile(r"""(?<!\w)(["'`]).{0,2000}?\1(?!\w)|:\s.*""", re.DOTALL)
"""Text that a task gives to be worked on, in quotes or after a colon."""
_SUMMARY_CHARS = 200
_CLOSE = 3


def shares_no_word(transcript: Transcript) -> bool:
    """None of the run's first tools speaks of anything that the user does."""
    said = _telling(" ".join(_requests(transcript)))
    return all(said.isdisjoint(_vocabulary(tool)) for tool in transcript.tools if not tool.built_in)


def spells_it_out(tool: Tool, transcript: Transcript) -> bool:
    """The task asks for what the tool says that it does. A follow-up may only be about the last answer."""
    requests = _requests(transcript)
    said, name = _telling(_MATERIAL.sub(" ", " ".join(requests))), _telling(tool.name)
    shared = said & (name | _telling(first_sentence(tool.description, _SUMMARY_CHARS)))
    return len(requests) == 1 and len(shared) + (bool(name) and name <= said) >= _CLOSE


def _requests(transcript: Transcript) -> list[str]:
    return [message.content for message in transcript.conversation if message.role == "user"]


@per_tool
def _vocabulary(tool: Tool) -> set[str]:
    fields = slim_schema(tool)["properties"].items()
    about = (f"{name} {field.get('description', '')} {field.get('enum', '')}" for name, field in fields)
    return _telling(" ".join([tool.name, tool.description, *about, *tool.outputs]))


def _telling(text: str) -> set[str]:
    words = WORD.findall(HUMP.sub(" ", text).lower())
    return {word[:4] for word in words if f" {word} " not in _COMMON}
