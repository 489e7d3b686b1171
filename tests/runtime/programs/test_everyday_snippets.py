"""Everyday Python prints in the sandbox what it prints in CPython, or raises the same exception."""

import ast
import contextlib
import io
import re
import time
import warnings
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from treecall.runtime.programs.checking import check
from treecall.runtime.programs.rewriting import rewritten
from treecall.runtime.programs.sandbox import MODULES, Sandbox
from treecall.runtime.programs.source import Source

ZONE = "America/New_York"
SECTIONS = re.split(r"(?m)^# (.*)\n", Path(__file__).with_name("everyday_snippets.txt").read_text("utf-8"))
SNIPPETS = {title: lines.splitlines() for title, lines in zip(SECTIONS[3::2], SECTIONS[4::2], strict=True)}
GIVEN = {
    **{name: f"import {name}" for name in MODULES},
    **{name: f"from datetime import {name}" for name in ("date", "datetime", "timedelta", "timezone")},
    **{name: f"from collections import {name}" for name in ("Counter", "defaultdict")},
    "Decimal": "from decimal import Decimal",
    "dt": "import datetime as dt",
    "D": "import datetime as dt\nD = dt.date(2024, 3, 5)",
    "T": "import datetime as dt\nT = dt.datetime(2024, 3, 5, 14, 7, 9, 120000)",
}


class Host:
    now, is_rehearsing = None, False


@pytest.fixture
def local_zone():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", ZONE)
        time.tzset()
        yield ZoneInfo(ZONE)
    time.tzset()


def program_of(snippet):
    tree = ast.parse(snippet.replace(" ;; ", "\n"))
    names = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    if isinstance(last := tree.body[-1], ast.Expr):
        last.value = ast.Call(ast.Name("print"), [last.value], [])
    return "\n".join([*(line for name, line in GIVEN.items() if name in names), ast.unparse(tree)])


def in_cpython(code):
    with contextlib.redirect_stdout(io.StringIO()) as printed, warnings.catch_warnings(action="ignore"):
        try:
            exec(code, {})
        except re.error:
            return printed.getvalue(), "PatternError"
        except Exception as error:
            return printed.getvalue(), type(error).__name__
    return printed.getvalue(), ""


@pytest.mark.parametrize("section", SNIPPETS)
async def test_a_snippet_gives_what_cpython_gives(section, local_zone):
    ours, real = {}, {}
    async with contextlib.aclosing(Sandbox()) as sandbox:
        for snippet in SNIPPETS[section]:
            check(source := Source(program_of(snippet)), {}, (), ())
            async with sandbox.session(local_zone) as session:
                ending = await session.run(rewritten(source), {}, "seed", Host())
            ours[snippet] = ending.output, ending.error.partition(":")[0].rpartition(".")[2]
            real[snippet] = in_cpython(source.text)

    assert ours == real
