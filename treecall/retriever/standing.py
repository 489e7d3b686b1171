"""Measures what makes a tool one of its API's main operations, whatever the request is."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from treecall.retriever.encoder import Floats
from treecall.retriever.text import arguments, resource_words
from treecall.tools import Tool
from treecall.tools.resources.index import Resources
from treecall.tools.resources.resource import Resource


def standing(
    tools: Sequence[Tool], resources: Resources, apis: NDArray[np.intp], groups: NDArray[np.intp]
) -> dict[str, Floats]:
    """Gives each measure under its name in `Mix`, as the difference from what is usual in the tool's API."""
    uses = [resources.use_of(tool) for tool in tools]
    referrers = Counter[Resource | None]()
    for resource in {use.resource for use in uses if use}:
        fields = resource.record.keys() | resource.details.keys()
        referrers.update({resources.referred_to(field, resource) for field in fields})
    measures = {
        "depth": np.array([len(resource_words(tool)) for tool in tools]),
        "breadth": np.log1p([len(arguments(tool)) for tool in tools]),
        "company": np.log(np.maximum(np.bincount(groups, [use is not None for use in uses]), 1))[groups],
        "references": np.log1p([referrers[use.resource] if use else 0 for use in uses]),
        "creates": np.array([use is not None and use.role == "create" for use in uses], np.float32),
    }
    return {
        name: np.asarray(values - (np.bincount(apis, values) / np.bincount(apis))[apis], np.float32)
        for name, values in measures.items()
    }
