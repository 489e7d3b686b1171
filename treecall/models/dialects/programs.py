"""Defines the built-in tools `run_program` and `run_sql`, and tells a model of a program's functions."""

from collections.abc import Iterable

from treecall.models.dialects.dialect import Call, Transcript
from treecall.tools import Tool
from treecall.tools.schema.reply_types import ReplyTypes
from treecall.tools.schema.stubs import functions_of, parameters_of

RUN_PROGRAM = Tool(
    name="run_program",
    source="treecall",
    method="POST",
    path="",
    built_in=True,
    description=(
        "Run a short Python program, to count, compare or change many records in one step. You see only what "
        "it prints. Tools are plain functions in it, without await. They return parsed JSON, and raise on "
        "failure. A list gives all of its rows: pass no page, offset or cursor, and a limit only to get "
        "fewer. Variables last for later programs. sleep(seconds) waits, and parallel(function, [{argument: "
        "value}, ...]) makes many reads at once. read_file(id) gives a file's text, and new_file(name, text) "
        "the id of a new file. There is no disk and no network."
    ),
    schema={
        "type": "object",
        "properties": {"code": {"type": "string", "minLength": 1, "maxLength": 20_000}},
        "required": ["code"],
        "additionalProperties": False,
    },
)

RUN_SQL = Tool(
    name="run_sql",
    source="treecall",
    method="POST",
    path="",
    built_in=True,
    description=(
        "Run one SQLite statement on the APIs' records. Prefer it: it does ids, joins and paging. A column "
        "shown as column>table reads and is written as that record's name, and column_id has its key. A list "
        "equals what it holds. data->>'$.a[0]' reads nested data. Also: INSERT, DELETE, UPDATE t SET tags = "
        "list_add(tags, 'x') (or list_remove), CALL action(arg = 1) ON t WHERE ..., DESCRIBE t, SHOW TABLES."
    ),
    schema={
        "type": "object",
        "properties": {"sql": {"type": "string", "minLength": 1}},
        "required": ["sql"],
        "additionalProperties": False,
    },
)

CHOOSE_TABLE = Tool(
    name="choose_table",
    source="treecall",
    method="GET",
    path="",
    built_in=True,
    description="Look at the table that a small model has chosen. No model is offered this tool.",
    schema={"type": "object"},
)


def as_statement(text: str) -> Call:
    return Call(RUN_SQL.name, {"sql": text})


def as_call(code: str) -> Call:
    return Call(RUN_PROGRAM.name, {"code": code})


def functions_among(tools: Iterable[Tool]) -> dict[str, Tool]:
    """Gives the tools that a program can call: those with a path, and so no client's or `read_reply`."""
    return functions_of(tool for tool in tools if tool.path)


def program_description(transcript: Transcript) -> str:
    """Describes `run_program`, listing its functions briefly.

    The tools' own definitions have their arguments, and the brief ones have their tables.
    """
    functions = functions_among(transcript.all_tools)
    # A function whose name has had to change is still listed.
    functions = {name: tool for name, tool in functions.items() if name not in transcript.brief}
    types, lines = ReplyTypes(transcript.task, functions.values(), transcript.resources), []
    for name, tool in functions.items():
        required = tool.schema.get("required", ())
        parameters = parameters_of(tool)
        shown = [key for key, argument in parameters.items() if argument in required]
        returns = types.of(tool, transcript.shapes.get(tool.name, tool.returns))
        arguments = ", ".join(shown if len(shown) == len(parameters) else [*shown, "..."])
        lines.append(f"{name}({arguments}){f' -> {returns}' if returns else ''}")
    lines += ["sql(text) -> [dict]  # As run_sql."] if RUN_SQL in transcript.tools else []
    return "\n".join([RUN_PROGRAM.description, *lines, *types.records])
