"""Says when the model's own probabilities are too low to act on.

The bars were set on the development services.
"""

from treecall.models.dialects.dialect import Guided

_FOR_A_READ, _FOR_A_RETRY, _FOR_A_WRITE = 0.2, 0.4, 0.35
"""The least likely token of a statement needs at least this probability."""
_FOR_A_CHOICE, _FOR_A_DELETE = 0.4, 0.9
"""The choice of a write's table and verb needs at least this belief."""


def doubt(step: Guided, belief: float | None, *, is_retry: bool) -> str:
    """Says in a sentence why a statement is in doubt, or gives an empty text.

    An engine that tells no odds raises no doubt.
    """
    is_read = step.verb == "select"
    least = (_FOR_A_RETRY if is_retry else _FOR_A_READ) if is_read else _FOR_A_WRITE
    if step.odds is not None and step.odds < least:
        return "The model was unsure of its statement."
    if is_retry and step.verb not in ("select", "insert"):
        return "The model's first statement had a condition or a value that is not in the task."
    if (
        not is_read
        and belief is not None
        and belief < (_FOR_A_DELETE if step.verb == "delete" else _FOR_A_CHOICE)
    ):
        return f"The model was unsure that the task asks for {step.verb.upper()} on {step.table}."
    return ""
