"""Checks answers that have to follow a JSON Schema."""

import json
from collections.abc import Mapping
from functools import partial
from typing import Any

from treecall.errors import RequestError
from treecall.isolation import Workers
from treecall.models.dialects.call_markup import json_problem
from treecall.runtime.calls.client_schemas import check_usable, json_of, try_out, validating
from treecall.tools.schema.validators import local_validator

MAX_SCHEMA_CHARS = 100_000


class AnswerSchema:
    def __init__(self, schema: Mapping[str, Any], workers: Workers) -> None:
        self.schema = dict(schema)
        self.text = json_of(self.schema, MAX_SCHEMA_CHARS, "answer_schema", "answer_schema")
        self._workers = workers

    async def check(self) -> None:
        """Raises `RequestError` if the schema is broken, or costs too much whatever the answer."""
        try:
            await check_usable(try_out, self.schema, self._workers)
        except ValueError as error:
            raise RequestError(f"answer_schema cannot be used: {error}", param="answer_schema") from error

    async def problem(self, text: str) -> str | None:
        """Says why a text is not JSON of this shape, or gives None if it is. Raises `TooHeavy`."""
        try:
            value = json.loads(text)
        except (ValueError, RecursionError):
            return "it is not JSON"
        work = partial(_first_error, self.schema, value)
        return json_problem(value) or await validating(work, self.schema, len(text), self._workers)


def _first_error(schema: Mapping[str, Any], value: Any) -> str | None:
    validator = local_validator(schema)
    if validator.is_valid(value):  # It stops at the first branch that fits, and explaining does not.
        return None
    return next((error.message[:300] for error in validator.iter_errors(value)), None)
