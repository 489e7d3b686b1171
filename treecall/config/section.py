"""Defines what all groups of settings share: strict keys, URLs, paths, and errors that fit on a line."""

import difflib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from treecall.parsing import with_decimals

T = TypeVar("T")


def is_url(location: str) -> bool:
    return location.lower().startswith(("http://", "https://"))


def _http_url(url: str) -> str:
    parts = urlsplit(url)
    if not is_url(url) or not parts.hostname or parts.port == 0:
        raise ValueError("write a full URL, such as http://127.0.0.1:8000")
    if parts.username is not None:
        raise ValueError("take the credentials out of the URL and give them as `auth` or `api_key`")
    return url


def _base(url: str) -> str:
    if "?" in url or "#" in url:
        raise ValueError("paths are added to this URL, so it cannot have a query; a key goes in auth.api_key")
    return url.rstrip("/")


def beside_config(location: str, info: ValidationInfo) -> str:
    if is_url(location):
        return location
    folder: Path = (info.context or {}).get("folder", Path())
    return str(folder / Path(location).expanduser())


def _listed(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


Several = Annotated[tuple[T, ...], BeforeValidator(_listed)]
"""This is a list, for which a single item may stand."""
Numeric = Annotated[T, BeforeValidator(lambda value: with_decimals(value))]
"""Among these free-form values, a bare 0.90 is a number."""
HttpUrl = Annotated[str, AfterValidator(_http_url)]
BaseUrl = Annotated[HttpUrl, AfterValidator(_base)]
Location = Annotated[str, Field(min_length=1), AfterValidator(beside_config)]


class Section(BaseModel):
    """Holds a group of settings. An unknown key is an error, since it is probably a typing slip."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        hide_input_in_errors=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, values: Any) -> Any:
        if not isinstance(values, Mapping):
            return values
        if cls.model_config.get("extra") != "allow":
            known = [field.alias or name for name, field in cls.model_fields.items()]
            for key in values:
                if key not in known:
                    close = difflib.get_close_matches(str(key), known, n=1)
                    fix = (
                        f"did you mean `{close[0]}`?"
                        if close
                        else f"the keys are {', '.join(known) or 'none'}"
                    )
                    name = str(key).encode(errors="replace").decode()
                    raise ValueError(f"unknown key `{name}`; {fix}")
        # A key with nothing after it, as when its lines are commented out, means the default.
        # The exception is a setting that is on by default, and that null turns off.
        turned_off = {
            field.alias or name
            for name, field in cls.model_fields.items()
            if field.default is not None and type(None) in get_args(field.annotation)
        }
        return {key: value for key, value in values.items() if value is not None or key in turned_off}


def explain(error: ValidationError) -> str:
    return describe_problem(error.errors()[0])


def describe_problem(problem: Mapping[str, Any]) -> str:
    """Words one of pydantic's errors as a line: where it is, then what is wrong, but never the value."""
    place = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in problem["loc"])
    message: str = {
        "missing": "this key is required",
        "model_type": "expected keys and values, such as {key: value}",
        "tuple_type": "expected a list",
    }.get(problem["type"], problem["msg"].removeprefix("Value error, "))
    return f"{place.lstrip('.')}: {message}" if place else message
