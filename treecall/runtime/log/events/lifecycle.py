"""Defines the events by which a run starts, resumes, waits for a sign-in and ends."""

from dataclasses import dataclass
from typing import Any, Literal

from treecall.runtime.log.events.tasks import SavedCall, Task
from treecall.runtime.tree import StopReason

Status = Literal[
    "running",
    "waiting_approval",
    "waiting_client",
    "waiting_sign_in",
    "completed",
    "incomplete",
    "failed",
    "cancelled",
]
UNENDED = ("running", "waiting_approval", "waiting_client", "waiting_sign_in")
Rating = Literal["good", "bad"]


@dataclass(frozen=True, slots=True)
class RunStarted:
    task: Task
    type: Literal["run_started"] = "run_started"


@dataclass(frozen=True, slots=True)
class RunResumed:
    """A process has picked the run up: from the queue, or after a stop or a crash."""

    crashes: int = 0
    """This many processes in a row have died while they were computing for the run."""
    type: Literal["run_resumed"] = "run_resumed"


@dataclass(frozen=True, slots=True)
class PlannerReplaced:
    """The run's own planner is gone, or has changed, so another goes on from the tree."""

    planner: str
    type: Literal["planner_replaced"] = "planner_replaced"


@dataclass(frozen=True, slots=True)
class SavedTaskMatched:
    """The task is the question of a saved one, which answers it with no model."""

    call: SavedCall
    type: Literal["saved_task_matched"] = "saved_task_matched"


@dataclass(frozen=True, slots=True)
class ResultTable:
    columns: list[str]
    rows: list[list[Any]]
    complete: bool = True
    """This is false if rows may be missing, and then `notes` says why."""
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class SignInAsked:
    source: str
    type: Literal["sign_in_asked"] = "sign_in_asked"


@dataclass(frozen=True, slots=True)
class SignedIn:
    source: str
    type: Literal["signed_in"] = "signed_in"


@dataclass(frozen=True, slots=True)
class RunFinished:
    status: Status
    stop_reason: StopReason | None = None
    answer: str | None = None
    node: int | None = None
    """The answer was given at this node."""
    error: str | None = None
    evidence: tuple[tuple[int, int], ...] = ()
    """The answer rests on these calls, each given by its node and index."""
    result: ResultTable | None = None
    caveat: str = ""
    """The reader has to be told this beside the answer: that nothing was changed, for example."""
    is_model_error: bool = False
    """The run failed because the model could not be reached or loaded, or refused a request."""
    type: Literal["run_finished"] = "run_finished"


@dataclass(frozen=True, slots=True)
class RunRated:
    """A person has rated a run that has ended. No other event follows the end."""

    rating: Rating | None
    status: Status
    type: Literal["run_rated"] = "run_rated"
