"""Reports that the store has failed under a run which has written, so that a retry would write again."""

from collections.abc import Sequence

from treecall.errors import StoreError
from treecall.runtime.log.effects import WriteEffect


class UnrecordedWrites(StoreError):
    def __init__(self, cause: StoreError, run: str, effects: Sequence[WriteEffect] = ()) -> None:
        """Words the error. With no `effects`, it is not known whether the run wrote."""
        sent = f"has already sent {'; '.join(map(str, effects[:5]))}" if effects else "may have sent writes"
        more = f"; and {len(effects) - 5} more" if effects[5:] else ""
        super().__init__(
            f"{cause}. Warning: run {run} {sent}{more}. "
            "Do not send the task again before you have checked the API."
        )
        self.run = run
        self.effects = effects
