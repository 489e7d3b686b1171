"""A result is what came of one task under one variant, and is one line of the results file."""

from pydantic import BaseModel, ConfigDict

from treecall.runtime.log.report import Usage


class Unscorable(Exception):
    """A task cannot be scored, since what went wrong says nothing about the variant."""


class Result(BaseModel):
    model_config = ConfigDict(frozen=True)

    task: str
    variant: str
    key: str = ""
    """The key changes when the task or the variant does."""
    basis: str = ""
    """The basis changes with the tools, the examples and the version. Older releases left it empty."""
    error: str | None = None
    """This says why the task could not be scored. It is then run again next time."""
    misses: tuple[str, ...] = ()
    status: str = ""
    answer: str = ""
    steps: tuple[str, ...] = ()
    """This lists every call that the model made, with the start of what it saw."""
    usage: Usage = Usage()
    seconds: float = 0
    invented_tools: int = 0
    invalid_arguments: int = 0
    duplicated_writes: int = 0
    run: str | None = None
    stray_writes: int | None = None
    """This counts the records that changed although the task did not order it. Only a harness can tell."""
    measures: dict[str, bool] = {}
    """This is what a benchmark counts beside success."""

    @property
    def solved(self) -> bool:
        return self.error is None and not self.misses

    @property
    def wrongly_completed(self) -> bool:
        """Says whether the run completed but missed. That is the worst miss, as nothing warns the user."""
        return self.status == "completed" and bool(self.misses)

    @property
    def tokens(self) -> int:
        return self.usage.prompt_tokens - self.usage.cached_tokens + self.usage.completion_tokens
