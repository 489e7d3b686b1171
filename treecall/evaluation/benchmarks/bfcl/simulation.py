"""Wraps the simulated services and the checker of the `bfcl-eval` package.

That package passes each call to `eval`, so only a `LiteralCall` may reach it. Its functions are run in a
worker process, since a literal such as `power(9, 10000000000)` still takes for ever.
"""

import ast
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, Literal, NewType

from treecall.errors import ConfigError

INSTALL = "pip install --no-deps bfcl-eval==2026.3.23 mpmath"
MAX_CALL_CHARS = 100_000

Service = Literal[
    "GorillaFileSystem",
    "MathAPI",
    "MessageAPI",
    "TicketAPI",
    "TradingBot",
    "TravelAPI",
    "TwitterAPI",
    "VehicleControlAPI",
]
"""These services live in memory. The package has others, which use the network and the disk."""

LiteralCall = NewType("LiteralCall", str)

_EXECUTOR = "eval_checker.multi_turn_eval.multi_turn_utils"
_CHECKER = "eval_checker.multi_turn_eval.multi_turn_checker"
_OWNER = "treecall"


def literal_call(text: str, functions: Collection[str]) -> LiteralCall | None:
    """Gives the text back if it is one call to one of the functions, with only literals as its arguments."""
    with suppress(SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        match len(text) <= MAX_CALL_CHARS and ast.parse(text, mode="eval").body:
            case ast.Call(ast.Name(name), given, named) if name in functions:
                for value in (*given, *(keyword.value for keyword in named)):
                    ast.literal_eval(value)
                # Written anew, it has no comment or odd quoting that the package's rewriting could undo.
                return LiteralCall(ast.unparse(ast.Call(ast.Name(name), given, named)))
    return None


def documents_of(service: Service, beside: Path) -> Path:
    """Finds the file describing a service's functions: the one beside the cases, or else the package's."""
    name: str = _module("constants.executable_backend_config").MULTI_TURN_FUNC_DOC_FILE_MAPPING[service]
    _module(_CHECKER)
    own = beside.parent / "multi_turn_func_doc" / name
    return own if own.exists() else Path(_module("data").__path__[0], "multi_turn_func_doc", name)


def functions_of(service: Service) -> set[str]:
    """Names a service's public methods. Any other name would be looked up among Python's built-ins."""
    path = _module("constants.executable_backend_config").CLASS_FILE_PATH_MAPPING[service]
    members = vars(getattr(_module(path.partition(".")[2]), service))
    return {name for name, member in members.items() if callable(member) and not name.startswith("_")}


def more_functions_message() -> str:
    """Gives what the user says in a turn that brings a function that was held back."""
    return str(_module("constants.default_prompts").DEFAULT_USER_PROMPT_FOR_ADDITIONAL_FUNCTION_FC)


@dataclass(frozen=True, slots=True)
class Scenario:
    """A scenario sets up a case's services. It keeps no state, so any worker can answer, or be stopped."""

    services: Sequence[Service]
    initial_config: Mapping[str, Any]
    long_context: bool

    def reply_to_last(self, calls: Sequence[LiteralCall]) -> str:
        with _fresh_services() as executor:
            replies, _ = executor.execute_multi_turn_func_call(
                calls, self.initial_config, self.services, _OWNER, "case", self.long_context
            )
        return str(replies[-1])

    def miss(
        self, made: Sequence[Sequence[LiteralCall]], gold: Sequence[Sequence[LiteralCall]]
    ) -> str | None:
        """Gives the checker's complaint about the calls of each turn, if it has one."""
        # The id becomes part of what is evaluated, and the checker reads only the category from it.
        name = "long_context_0" if self.long_context else "base_0"
        entry = {"id": name, "initial_config": self.initial_config, "involved_classes": self.services}
        with _fresh_services():
            steps = [[[call] for call in turn] for turn in made]
            verdict = _module(_CHECKER).multi_turn_checker(steps, gold, entry, "", _OWNER)
        return None if verdict["valid"] else str(verdict["error_message"])


@contextmanager
def _fresh_services() -> Iterator[ModuleType]:
    """Lends the executor, and then drops the services that it keeps among its globals and would use again."""
    executor = _module(_EXECUTOR)
    try:
        yield executor
    finally:
        for name in [name for name in vars(executor) if name.startswith(f"{_OWNER}_")]:
            delattr(executor, name)


def _module(name: str) -> ModuleType:
    try:
        return import_module(f"bfcl_eval.{name}")
    except ImportError as error:
        raise ConfigError(
            f"BFCL's multi-turn cases need its own services and checker ({error}); run `{INSTALL}`"
        ) from error
