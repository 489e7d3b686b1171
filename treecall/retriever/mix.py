"""Defines how much each kind of evidence counts. A trained encoder's folder may hold a mix of its own."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, ValidationError

from treecall.errors import ConfigError

FILE = "treecall_mix.json"


class ApiMix(BaseModel):
    """Holds the log odds by which a request chooses among APIs. Each field is explained in `Mix`.

    Only the match of the text counts here. That a tool is one of its API's main operations, or has the
    right method, says nothing about whether its API is the right one.
    """

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    meaning: float = 0.91
    words: float = 1.95
    fields: float = 0.34
    group_words: float = 2.87


class Mix(BaseModel):
    """Holds the log odds by which a request chooses among the tools of one API.

    `python -m benchmarks.retrieval.mix` fits the defaults.
    """

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    meaning: float = 1.12
    """This weight counts per standard deviation by which a tool's meaning is closer than the catalog's."""
    words: float = 2.83
    """This weight counts for a good BM25 score over the tool's name and description."""
    fields: float = 1.48
    """This weight counts for a good BM25 score over arguments, their values, and the fields of replies."""
    group_words: float = 2.03
    """This weight counts for a good BM25 score over all the tools of the API that have the same tags."""
    abbreviations: float = 5.2
    """This weight counts for a tool whose words are those that the request abbreviates."""
    route: float = 2.47
    """This weight counts when the tool's role on its resource suits the kind of action that is asked for."""
    reading: float = 4.43
    """This weight counts when a reading tool meets a question, or a writing tool meets an order."""
    action: float = 4.44
    """This weight counts when the tool's own text reads like the kind of action that is asked for."""
    values: float = 0.73
    """This weight counts for each placeholder in the path that the request has a value for."""
    gaps: float = -0.8
    """This weight counts for each placeholder that the request has no value for."""
    depth: float = -0.2
    """This weight counts for each word of the path."""
    breadth: float = 0.25
    """This weight counts for the logarithm of the number of arguments. Main operations have the most."""
    company: float = 0.43
    """This weight counts for the logarithm of the number of operations on resources with the same tags."""
    references: float = 0.3
    """This weight counts for the logarithm of the number of resources whose records refer to the tool's."""
    creates: float = 1.0
    """This weight counts for a tool that creates a record."""
    among_apis: ApiMix = ApiMix()

    @property
    def weights(self) -> NDArray[np.float32]:
        """Gives the weights in the order of `KINDS`: a row for the choice within an API, one among APIs."""
        rows = [[getattr(mix, kind, 0) for kind in KINDS] for mix in (self, self.among_apis)]
        return np.array(rows, np.float32)


KINDS = tuple(name for name in Mix.model_fields if name != "among_apis")


def mix_of(encoder: str) -> Mix:
    file = Path(encoder, FILE)
    try:
        return Mix.model_validate_json(file.read_bytes()) if file.is_file() else Mix()
    except (OSError, ValidationError) as error:
        raise ConfigError(f"Cannot read {file}: delete it, or train the encoder again.") from error
