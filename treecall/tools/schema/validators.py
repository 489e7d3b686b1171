"""Makes validators for schemas that others wrote, which must not make us fetch a URL or read a file."""

from collections.abc import Callable, Mapping
from typing import Any, NoReturn

import jsonschema_rs

from treecall.tools.schema.expansion import check_expansion

_MAX_REASON_CHARS = 300
_MOST_SUBSCHEMAS = 1_000_000


def local_validator(
    schema: Mapping[str, Any],
    build: Callable[..., jsonschema_rs.Validator] = jsonschema_rs.validator_for,
    **options: Any,
) -> jsonschema_rs.Validator:
    """Makes a validator.

    A schema that is broken, explodes or refers outside itself is a one-line `ValueError`.
    """
    try:
        check_expansion(schema, _MOST_SUBSCHEMAS, may_loop=True)
        return build(dict(schema), retriever=_refuse, **options)
    except (ValueError, jsonschema_rs.ReferencingError) as error:
        raise ValueError(str(error).partition("\n")[0][:_MAX_REASON_CHARS]) from error


def _refuse(uri: str) -> NoReturn:
    raise LookupError("references have to stay inside the schema")
