"""Shows how far a long job has come: a bar on a terminal, log lines otherwise."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

logger = logging.getLogger(__name__)

T = TypeVar("T")

STDERR = Console(stderr=True, highlight=False)
"""A bar can be drawn below another live display only if the two share their console."""
_LOG_SECONDS = 10


@contextmanager
def showing_progress(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """Gives a function that takes the number done so far."""
    if STDERR.file.isatty():
        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        with Progress(*columns, console=STDERR, transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(label, total=total)
            yield lambda done: bar.update(task, completed=done)
        return
    logged = time.monotonic()

    def log(done: int) -> None:
        nonlocal logged
        if done == total or time.monotonic() - logged >= _LOG_SECONDS:
            logged = time.monotonic()
            logger.info("%s: %d of %d", label, done, total)

    yield log


def tracked(items: Sequence[T], label: str) -> Iterator[T]:
    with showing_progress(label, len(items)) as show:
        for done, item in enumerate(items, 1):
            yield item
            show(done)
