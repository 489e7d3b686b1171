"""Reads ToolBench's answer files as trees."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from treecall.errors import ConfigError, SourceError
from treecall.learning.data.trees import Tree
from treecall.models.dialects.call_markup import read_call
from treecall.models.dialects.dialect import Turn
from treecall.models.engines.engine import Message
from treecall.parsing import decoded, read_file
from treecall.runtime import Node, Result
from treecall.tools import Tool

MAX_FILE_BYTES = 256 * 2**20

# Its codes for a timeout, an API that does not work, a missing subscription or right, rate limits, no reply.
_OUTAGES = frozenset({5, 6, 7, 8, 9, 10, 12})
_MENTIONS_AN_ERROR = 11
_ERROR_WITHIN = 100
# How RapidAPI and most of its services complain. The reference keeps no HTTP status.
_BARE_MESSAGE = re.compile(r"""\{['"]message['"]: ?('[^']*'|"[^"]*")\}""")
_JSON_TYPES = ("string", "number", "integer", "boolean", "array", "object")


def toolbench_trees(place: Path) -> Iterator[Tree | None]:
    """Yields the trees of a file, or of all the JSON files under a folder. A file with no tree gives None."""
    files = sorted(place.rglob("*.json")) if place.is_dir() else [place]
    if not files:
        raise ConfigError(f"there are no *.json files under {place}; give a folder of ToolBench's answers")
    for file in files:
        try:
            yield _tree(json.loads(decoded(read_file(file, MAX_FILE_BYTES, "the tree"))))
        except SourceError as error:
            raise ConfigError(str(error)) from error
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            yield None


def _tree(record: Any) -> Tree:
    about = record["answer_generation"]
    functions = (entry.get("function", entry) for entry in about["function"])
    tools = tuple(_tool(function) for function in functions if function["name"] != "Finish")
    tree = Tree((Message("user", about["query"]),), tools)
    _descend(tree, tree.root, record["tree"]["tree"], "", "")
    return tree


def _descend(tree: Tree, parent: Node, recorded: Any, thought: str, action: str) -> None:
    """Adds the steps below a recorded node. ToolBench's turn is a chain of thought, name and arguments."""
    for child in recorded["children"]:
        kind, text = child["node_type"], child["description"] or ""
        if kind == "Thought":
            _descend(tree, parent, child, "\n".join(filter(None, [thought, text.strip()])), "")
        elif kind == "Action":
            _descend(tree, parent, child, thought, text)
        else:
            node = _step(tree, parent, child, thought, action)
            if node.answered:
                tree.ends.append(node)
            _descend(tree, node, child, "", "")


def _step(tree: Tree, parent: Node, recorded: Any, thought: str, action: str) -> Node:
    call = read_call(action, recorded["description"])
    if action == "Finish":
        answer, kind = call.arguments.get("final_answer"), call.arguments.get("return_type")
        if kind == "give_answer" and isinstance(answer, str) and answer.strip():
            return tree.grow(parent, Turn("answer", thought, text=answer))
        if kind == "give_up_and_restart":
            return tree.grow(parent, Turn("give_up", thought))
        return tree.grow(parent, Turn("malformed", thought, text="That was no way to finish."))
    code, (error, response) = recorded.get("observation_code"), _unwrapped(recorded.get("observation") or "")
    ok = code == 0 and not error
    if code == _MENTIONS_AN_ERROR:  # The reference says so even of a film about a terror.
        ok = "error" not in response[:_ERROR_WITHIN].lower()
    ok = ok and not _BARE_MESSAGE.fullmatch(response)
    status = 200 if ok else 503 if code in _OUTAGES else 400
    text = response if ok else " ".join(filter(None, ["Error:", error, response]))
    return tree.grow(parent, Turn("call", thought, (call,)), [Result(text, ok, status, origin="api")])


def _unwrapped(observation: str) -> tuple[str, str]:
    """Gives an observation's error and response, though ToolBench may have cut their JSON anywhere."""
    for ending in ("", '"}', 'n"}'):
        with suppress(ValueError, LookupError, TypeError):
            reply = json.loads(observation + ending)
            response = reply.get("response", "") if "error" in reply else reply["response"]
            return str(reply.get("error") or ""), response if isinstance(response, str) else json.dumps(
                response
            )
    return "", observation


def _tool(function: Any) -> Tool:
    given = function.get("parameters") or {}
    fields = {
        name: {"description": str(field.get("description") or "")}
        | ({"type": field["type"]} if field.get("type") in _JSON_TYPES else {})
        | ({"examples": [field["example_value"]]} if "example_value" in field else {})
        for name, field in (given.get("properties") or {}).items()
    }
    schema = {"type": "object", "properties": fields, "additionalProperties": False}
    # Each description opens with the same sentence about subfunctions, and quotes the real one after it.
    description = str(function.get("description") or "").rpartition("The description of this function is: ")[
        2
    ]
    return Tool(
        name=function["name"],
        source="toolbench",
        method="GET",
        path="",
        description=description.strip('"'),
        schema=schema | {"required": list(given.get("required") or ())},
    )
