"""Reads the configuration file."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from treecall.config.section import explain
from treecall.config.settings import Config
from treecall.errors import ConfigError, SourceError
from treecall.parsing import parse, read_file

MAX_CONFIG_BYTES = 4 * 2**20

_VARIABLE = re.compile(r"\$\$\{|\$\{(\w+)(?::-([^}]*))?\}")


def load_config(path: Path, overrides: Mapping[str, Any] | None = None) -> Config:
    """Reads a YAML or JSON file. `${NAME}` takes a value from the environment; paths start at the file."""
    text = read_file(path, MAX_CONFIG_BYTES, "the config", ConfigError)
    try:
        values = _expand(parse(text, str(path), strict=True), path)
    except SourceError as error:
        raise ConfigError(str(error)) from error
    if values is None:
        raise ConfigError(f"{path} is empty; it needs at least `sources`")
    if isinstance(values, dict):
        for key, value in (overrides or {}).items():
            values[key] = values[key] | value if isinstance(values.get(key), dict) else value
    return parse_config(values, origin=str(path), folder=path.absolute().parent)


def parse_config(values: object, *, origin: str = "the configuration", folder: Path = Path()) -> Config:
    try:
        return Config.model_validate(values, context={"folder": folder})
    except ValidationError as error:
        raise ConfigError(f"{origin}: {explain(error)}") from None


def _expand(value: Any, path: Path) -> Any:
    """Fills in variables after parsing, so that the environment cannot change the file's structure."""

    def variable(match: re.Match[str]) -> str:
        name, default = match.groups()
        if name is None:
            return "${"
        found = os.environ.get(name) or default
        if found is None:
            raise ConfigError(f"{path} uses ${{{name}}}, which is empty or not set; export {name}")
        return found

    if isinstance(value, str) and "${" in value:
        return _VARIABLE.sub(variable, value)
    if isinstance(value, list):
        return [_expand(item, path) for item in value]
    if isinstance(value, dict):
        return {key: _expand(item, path) for key, item in value.items()}
    return value
