"""Defines the type of a call's arguments, and other JSON values, as a user writes them in YAML."""

from typing import Annotated, Any

from pydantic import JsonValue, ValidatorFunctionWrapHandler, WrapValidator

from treecall.parsing import with_decimals
from treecall.tools.schema.numerals import read_float


def _with_numerals(value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    validate(value)  # Its copy would have lost the spelling.
    return with_decimals(value, read_float)


WrittenValue = Annotated[JsonValue, WrapValidator(_with_numerals)]
"""A bare 9.90 is a number that keeps its spelling, so a tool that takes text is still sent "9.90"."""
