"""What a reply is wanted for."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

Likeness = Callable[[Sequence[str], Sequence[str]], Sequence[float]]
"""Given a question with its words, and some names: how like the question each name is. It may block."""


@dataclass(frozen=True, slots=True)
class Focus:
    task: str = ""
    thought: str = ""
    arguments: Mapping[str, object] = field(default_factory=dict)
    is_write: bool = False
    notes: Mapping[str, str] = field(default_factory=dict)
    """What the API's document says of the reply's fields, by their keys."""
