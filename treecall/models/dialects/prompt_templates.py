"""Renders system prompts from Jinja templates that a user can replace.

Tools and tasks are only their data.
"""

import json
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Self

from treecall.errors import ConfigError
from treecall.parsing import decoded, read_file
from treecall.tools import Tool, slim_schema

MAX_BYTES = 256 * 1024

_SAMPLE = {
    "name": "sample_function",
    "description": "Shows whether a template works.",
    "parameters": {"type": "object", "properties": {}, "required": [], "optional": []},
}


class PromptTemplate:
    """Reads and tries a file at once, so that a mistake in it stops the start and not a run."""

    def __init__(self, path: Path, *, must_show_tools: bool = True) -> None:
        from jinja2 import StrictUndefined, TemplateSyntaxError
        from jinja2.sandbox import ImmutableSandboxedEnvironment

        self._path = path
        environment = ImmutableSandboxedEnvironment(undefined=StrictUndefined)
        # Jinja's own is for HTML: it sorts keys and escapes apostrophes.
        environment.filters["tojson"] = partial(json.dumps, ensure_ascii=False)
        try:
            self._template = environment.from_string(self._source())
        except TemplateSyntaxError as error:
            raise self._error(f"is not valid Jinja at line {error.lineno}: {error.message}") from error
        except (RecursionError, SyntaxError) as error:
            raise self._error("nests too deeply; simplify it") from error
        if str(_SAMPLE["name"]) not in self.render([_SAMPLE]) and must_show_tools:
            raise self._error("never shows the tools; put {{ functions }} where they belong")

    @classmethod
    def shipped(cls, dialect: str) -> Self:
        return cls(Path(__file__).parents[1] / f"{dialect}_prompt.jinja")

    def render(self, functions: Sequence[Mapping[str, Any]]) -> str:
        try:
            return self._template.render(functions=list(functions))
        except Exception as error:  # A template's expressions can raise anything.
            raise self._error(f"failed: {error}; its one variable is the list `functions`") from error

    def render_for(self, tools: Sequence[Tool]) -> str:
        """Renders the prompt for a dialect that has no format of its own for `functions`."""
        return self.render(
            [{"name": t.name, "description": t.description, "parameters": slim_schema(t)} for t in tools]
        )

    def _source(self) -> str:
        try:
            return decoded(read_file(self._path, MAX_BYTES, "the template", ConfigError))
        except ConfigError as error:
            raise ConfigError(f"model.prompt_template: {error}") from error

    def _error(self, problem: str) -> ConfigError:
        return ConfigError(f"model.prompt_template: {self._path} {' '.join(problem.split())}")
