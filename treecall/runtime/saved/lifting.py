"""Decides which of a run's values become arguments: those that its task gave, and dates that move."""

import re
from collections.abc import Mapping
from datetime import UTC, date, datetime
from typing import Any

from treecall.errors import RequestError
from treecall.runtime.grounding.phrases import Said
from treecall.runtime.saved.dates import day_of, relative_for
from treecall.runtime.saved.definition import ISO_DAY, MAX_ARGUMENTS, Argument, check_value

Scalar = str | int | float
FIXED = "fixed"

_DATE = re.compile(r"(?<![\d-])((?:19|20)\d\d)-(0[1-9]|1[0-2])(?:-([0-3]\d))?(?!\d)")
_SECONDS_NEAR = 400 * 86_400


class Lifter:
    """Collects the arguments of one run's steps. Its methods raise `RequestError` for an unclear date."""

    def __init__(
        self,
        task: str,
        today: date,
        dates: Mapping[str, str] | None = None,
        known: Mapping[str, tuple[Any, Argument]] | None = None,
    ) -> None:
        """Starts with no arguments lifted.

        `dates` says what dates stood for. `known` has arguments to keep, by name, with their values.
        """
        self.arguments: dict[str, Argument] = {}
        self.constants: list[Scalar] = []
        """These values stay as they are, although the task did not give them."""
        self._said = Said(task)
        self._today = today
        self._dates = dates or {}
        self._known = known or {}

    def has_date(self, text: str) -> bool:
        return _DATE.search(text) is not None

    def is_said(self, value: Scalar) -> bool:
        return self._said.has(str(value))

    def argument_for(
        self, value: Scalar, hint: str, *, is_setting: bool = False, may_be_text: bool = True
    ) -> str | None:
        """Gives the argument's name, or None if the value stays. A setting, such as a limit, is no fact."""
        may_lift = may_be_text or not isinstance(value, str)
        for name, (known, argument) in self._known.items():
            if known == value and (may_lift or argument.relative):
                self.arguments[name] = argument
                return name
        if moving := self._moving(value):
            return self._named(moving, hint)
        if self.is_said(value):
            try:
                return self._named(Argument(default=check_value(value)), hint) if may_lift else None
            except ValueError:  # It is too long for an argument.
                return None
        if not is_setting:
            self.note_constant(value)
        return None

    def note_constant(self, value: Scalar) -> None:
        text = str(value)
        if any(map(str.isalnum, text)) and not self.has_date(text) and not self.is_said(value):
            self.constants.append(value)

    def date_for(self, text: str, hint: str) -> str | None:
        """Gives an argument for a text only if it holds a date that moves."""
        return self.argument_for(text, hint) if self._moving(text) else None

    def _moving(self, value: Scalar) -> Argument | None:
        text = str(value)
        if self._dates.get(text) == FIXED:
            return None
        self._refuse_timestamp(value)
        if text.isdecimal() and len(text) == 4 and abs(int(text) - self._today.year) <= 1:
            if self.is_said(text) or not (text in self._dates or self._said.has("year")):
                return None
            relative = self._relative(text, date(int(text), 1, 1))
            return Argument(relative=relative, format="%Y", as_number=isinstance(value, int))
        found = [one for one in _DATE.finditer(text) if not self._is_fixed(one)]
        if not found:
            return None
        if len({one[0] for one in found}) > 1:
            raise _unclear(found[0][0], f"{text[:80]!r} has several dates in one text", "fixed")
        year, month, day = found[0].groups()
        try:
            meant = date(int(year), int(month), int(day or 1))
        except ValueError:
            return None
        form = text.replace("%", "%%").replace(found[0][0], ISO_DAY if day else "%Y-%m")
        return Argument(relative=self._relative(found[0][0], meant), format=form)

    def _is_fixed(self, found: re.Match[str]) -> bool:
        if found[0] in self._dates:
            return self._dates[found[0]] == FIXED
        return self.is_said(found[1]) or found[0] in self._said.days

    def _relative(self, written: str, day: date) -> str:
        if (given := self._dates.get(written)) is None:
            if relative := relative_for(day, self._today, self._said.text):
                return relative
            raise _unclear(written, f"it is not clear what the date {written} stood for", "start of week")
        try:
            meant = day_of(given, self._today)
        except ValueError as error:
            raise RequestError(f"For {written}, {error}, or `fixed`.", param="dates") from None
        if not meant.isoformat().startswith(written):
            raise RequestError(f"On the day of the run, `{given}` was {meant}, not {written}.", param="dates")
        return given

    def _refuse_timestamp(self, value: Scalar) -> None:
        if not isinstance(value, int) or self.is_said(value):
            return
        now = datetime(*self._today.timetuple()[:3], tzinfo=UTC).timestamp()
        if any(abs(seconds - int(now)) < _SECONDS_NEAR for seconds in (value, value // 1000)):
            raise _unclear(str(value), f"{value} looks like a time, which would not move", "fixed")

    def _named(self, argument: Argument, hint: str) -> str | None:
        base = re.sub(r"[^a-z0-9]+", "_", hint.lower()).strip("_0123456789")[:50] or "value"
        for name in (base, *(f"{base}_{number}" for number in range(2, MAX_ARGUMENTS))):
            if name not in self._known and self.arguments.setdefault(name, argument) == argument:
                return name
        return None


def _unclear(written: str, cause: str, example: str) -> RequestError:
    fix = f'Say so in `dates`, as in {{"{written}": "{example}"}}, or with --date "{written}={example}".'
    return RequestError(f"The run cannot be saved yet: {cause}. {fix}", param="dates", code="unclear_date")
