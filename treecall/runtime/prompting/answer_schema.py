"""Answers that have to follow a JSON Schema."""

import json
from collections.abc import Mapping
from typing import Any

from treecall.errors import RequestError
from treecall.models.dialects.call_markup import json_problem
from treecall.tools.schema.validators import local_validator

MAX_SCHEMA_CHARS = 100_000


class AnswerSchema:
    def __init__(self, schema: Mapping[str, Any]) -> None:
        self.schema = schema
        self.text = json.dumps(schema, ensure_ascii=False)
        try:
            if len(self.text) > MAX_SCHEMA_CHARS:
                raise ValueError(f"it is over the limit of {MAX_SCHEMA_CHARS:,} characters")
            self._validator = local_validator(schema)
        except ValueError as error:
            raise RequestError(f"answer_schema cannot be used: {error}", param="answer_schema") from error

    def problem(self, text: str) -> str | None:
        """Why a text is not JSON of this shape."""
        try:
            value = json.loads(text)
        except (ValueError, RecursionError):
            return "it is not JSON"
        errors = (error.message[:300] for error in self._validator.iter_errors(value))
        return json_problem(value) or next(errors, None)
