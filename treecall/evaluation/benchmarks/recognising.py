"""Tells from a file's first line, or from a folder's layout, which benchmark it holds."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from treecall.errors import ConfigError
from treecall.evaluation.benchmarks.api_bank.cases import LEVELS, read_api_bank
from treecall.evaluation.benchmarks.apibench.cases import read_apibench
from treecall.evaluation.benchmarks.bfcl.multi_turn import read_multi_turn
from treecall.evaluation.benchmarks.bfcl.single_turn import read_single_turn
from treecall.evaluation.benchmarks.case import Case


@dataclass(frozen=True, slots=True)
class _Format:
    read: Callable[[Sequence[Path]], Sequence[Case]]
    keys: tuple[str, ...]
    """The first record of such a file has all of these keys."""
    patterns: tuple[str, ...] = ()
    """These patterns find the format's files in a folder."""


_FORMATS = (
    _Format(
        read_multi_turn,
        ("question", "involved_classes"),
        ("BFCL_*multi_turn*.json", "data/BFCL_*multi_turn*.json"),
    ),
    _Format(lambda paths: read_single_turn(paths[0]), ("question", "function")),
    _Format(
        read_apibench,
        ("api_call", "api_data"),
        ("*_eval.json", "apibench/*_eval.json", "data/apibench/*_eval.json"),
    ),
    _Format(
        read_api_bank,
        ("role", "text"),
        (
            "*-level-*.jsonl",
            *(f"{above}{level}/*.jsonl" for above in ("", "lv1-lv2-samples/") for level in LEVELS),
        ),
    ),
)


def cases_in_file(path: Path, text: str) -> Sequence[Case] | None:
    """Reads a benchmark's cases from a file, or returns None if the file is no benchmark's."""
    line = re.split(r"[\r\n]", text.lstrip(), maxsplit=1)[0]
    if not line.startswith("{") or re.search(r'"tasks"\s*:\s*\[', line):
        return None
    known = (one for one in _FORMATS if all(re.search(rf'"{key}"\s*:', line) for key in one.keys))
    return next((one.read([path]) for one in known), None)


def cases_in_folder(folder: Path) -> Sequence[Case]:
    for one in _FORMATS:
        if paths := sorted(path for pattern in one.patterns for path in folder.glob(pattern)):
            return one.read(paths)
    raise ConfigError(
        f"{folder} is not a folder of API-Bank, APIBench or BFCL's multi-turn cases; name the suite's file"
    )
