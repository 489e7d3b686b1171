"""Checks that an optional part of the install is there, before anything imports it."""

import shlex
import sys
from importlib.util import find_spec
from typing import Literal

from treecall.errors import ConfigError

Extra = Literal["torch", "train"]

_MODULES = {
    "torch": ("torch", "transformers", "sentence_transformers"),
    "train": ("torch", "transformers", "sentence_transformers", "peft", "trl"),
}


def is_installed(extra: Extra) -> bool:
    return all(map(find_spec, _MODULES[extra]))


def install_command(extra: str) -> str:
    """Names this Python's own pip, since another would look for a package of treecall's name in its index."""
    return shlex.join([sys.executable, "-m", "pip", "install", f"treecall[{extra}]"])


def require(extra: Extra, purpose: str) -> None:
    """Raises `ConfigError` with the command that installs the extra. `purpose` begins its message."""
    if not is_installed(extra):
        raise ConfigError(f"{purpose} needs treecall's extra `{extra}`; run: {install_command(extra)}")
