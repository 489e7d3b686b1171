"""Shows a plan at the terminal, and asks which of its rows to send."""

import signal
import sys
from collections.abc import Iterable

from rich.console import Console
from rich.prompt import Confirm
from rich.text import Text

from treecall.api.decisions import Decision
from treecall.api.plan_text import PlanSection, PlanText, indented
from treecall.api.row_numbers import UnclearRows, read_rows
from treecall.cli.drawing import printable
from treecall.runtime.log.waiting import Pending

_ANSWERS = (
    "Answer y, n, `except 2, 5-7` to leave those rows out, or `first` to send one and be asked again. "
    "`show 2, 5-7` or `show all` prints rows in full."
)


def ask_about(pending: Pending, console: Console) -> Decision | None:
    """Shows a plan and gives the user's decision, or None if the input ends before an answer.

    It blocks the event loop, on which nothing else is running, and takes Ctrl-C back from it.
    """
    plan = PlanText(pending)
    _print(plan.parts(), console)
    if pending.may_ask_again:
        console.print("\nThe program may go on to more writes, and would then ask again.", style="dim")
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        if pending.batch[1:]:
            return _ask_about_several(plan, console)
        if Confirm.ask("Send it?", console=console, default=False):
            return Decision.approving(pending.batch)
        return Decision.refusing(pending.batch)
    except EOFError:
        console.line()
        return None
    finally:
        signal.signal(signal.SIGINT, handler)


def _ask_about_several(plan: PlanText, console: Console) -> Decision:
    batch, count = plan.batch, len(plan.batch)
    while True:
        console.print(Text(f"\n{_ANSWERS}", style="dim"))
        try:
            match console.input(Text(f"Send all {count:,}? (n): ")).lower().split():
                case ["y" | "yes" | "all"]:
                    return Decision.approving(batch)
                case [] | ["n" | "no" | "none"]:
                    return Decision.refusing(batch)
                case ["first"]:
                    return Decision.approving(batch[:1])
                case ["except", *rows] | ["y" | "yes" | "all", "except", *rows]:
                    return Decision.approving(batch, read_rows(" ".join(rows), count))
                case ["show"] | ["show", "all"]:
                    _print(map(plan.in_full, range(1, count + 1)), console)
                case ["show", *rows]:
                    _print(map(plan.in_full, read_rows(" ".join(rows), count)), console)
        except UnclearRows as error:
            console.print(Text(str(error), style="red"))


def _print(parts: Iterable[PlanSection], console: Console) -> None:
    for heading, text, _ in parts:
        console.print(Text(f"\n{heading}:", style="bold yellow"))
        print(indented(printable(text)), file=sys.stderr)
