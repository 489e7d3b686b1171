"""Validators for schemas that others wrote, which must not make us fetch a URL or read a file."""

from collections.abc import Callable, Mapping
from typing import Any, NoReturn

import jsonschema_rs

_MAX_REASON_CHARS = 300


def local_validator(
    schema: Mapping[str, Any],
    build: Callable[..., jsonschema_rs.Validator] = jsonschema_rs.validator_for,
    **options: Any,
) -> jsonschema_rs.Validator:
    """A schema that is broken, or refers outside itself, is a ValueError of one short line."""
    try:
        return build(dict(schema), retriever=_refuse, **options)
    except (ValueError, jsonschema_rs.ReferencingError) as error:
        raise ValueError(str(error).partition("\n")[0][:_MAX_REASON_CHARS]) from error


def _refuse(uri: str) -> NoReturn:
    raise LookupError("references have to stay inside the schema")
