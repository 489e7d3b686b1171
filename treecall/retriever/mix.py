"""How much each kind of evidence counts. A trained encoder's folder may hold a mix of its own."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict, ValidationError

from treecall.errors import ConfigError

FILE = "treecall_mix.json"


class Mix(BaseModel):
    """In log odds. `python -m benchmarks.retrieval.mix` fits the defaults."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    meaning: float = 0.86
    """For each standard deviation by which a tool's meaning is closer than the catalog's."""
    words: float = 2.94
    """For a good BM25 score over its name and description."""
    fields: float = 1.21
    """The same over arguments, their values, and the fields of replies."""
    group: float = 0.42
    """For the best match among the tools of the same API with the same tags."""
    route: float = 2.19
    """Its method and path suit the kind of action that is asked for."""
    reading: float = 1.98
    """It reads and the request asks, or it writes and the request orders."""
    action: float = 2.3
    """Its own text reads like that kind of action."""
    depth: float = -0.26
    """For each word by which its path is longer than is usual in its API."""
    breadth: float = 0.42
    """For the logarithm of its number of arguments. An API's main operations have the most."""
    values: float = 0.74
    """For each placeholder in its path that the request has a value for."""


def mix_of(encoder: str) -> Mix:
    file = Path(encoder, FILE)
    try:
        return Mix.model_validate_json(file.read_bytes()) if file.is_file() else Mix()
    except (OSError, ValidationError) as error:
        raise ConfigError(f"Cannot read {file}: delete it, or train the encoder again.") from error
