"""Reads a file of question and call templates, with pools of values to fill them from."""

import json
import random
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, ValidationError, model_validator

from treecall.config import Section, explain
from treecall.config.section import Several
from treecall.errors import ConfigError, SourceError
from treecall.parsing import parse, read_file
from treecall.tools.schema.numerals import exact_json
from treecall.tools.schema.written_values import WrittenValue

MAX_FILE_BYTES = 64 * 2**20

_SLOT = re.compile(r"\{\{|\}\}|\{([^\W\d][\w-]*(?:\.[\w-]+)*)\}")
_PATIENCE = 200
"""After this many draws in a row that bring nothing new, there is taken to be nothing new."""


class CallTemplate(Section):
    tool: str
    arguments: dict[str, WrittenValue] = Field(default_factory=dict)
    take: dict[str, str] = Field(default_factory=dict)
    """This names values of the reply, which it finds by their dotted paths."""


class Template(Section):
    tasks: Annotated[Several[Annotated[str, Field(min_length=1)]], Field(min_length=1)]
    calls: Annotated[Several[CallTemplate], Field(min_length=1, max_length=32)]
    answer: str = Field(min_length=1)


@dataclass(frozen=True, slots=True)
class Filling:
    """A filling is one phrasing of a template, with a value from each pool that it uses."""

    template: Template
    task: str
    values: Mapping[str, Any]


class Templates(Section):
    pools: dict[str, Annotated[list[WrittenValue], Field(min_length=1)]] = Field(default_factory=dict)
    templates: tuple[Template, ...] = Field(min_length=1)

    @model_validator(mode="after")
    def _every_slot_has_a_value(self) -> Self:
        for index, template in enumerate(self.templates):
            known = set(self.pools)
            steps = [(list(template.tasks), {}), *((c.arguments, c.take) for c in template.calls)]
            for text, taken in [*steps, (template.answer, {})]:
                for name in slots(text) - known:
                    fix = "add such a pool, `take` it from an earlier call, or write {{ and }} for braces"
                    raise ValueError(f"templates[{index}]: nothing fills {{{name}}}; {fix}")
                known |= taken.keys()
        return self

    def fillings(self, seed: int) -> Iterator[Filling]:
        """Yields fillings that all differ, with the templates taking turns."""
        draw, seen, idle = random.Random(seed), set(), 0
        while idle < _PATIENCE:
            idle += 1
            for template in self.templates:
                used = slots(
                    [list(template.tasks), template.answer, [call.arguments for call in template.calls]]
                )
                values = {name: draw.choice(self.pools[name]) for name in sorted(used & self.pools.keys())}
                if (task := text_of(fill(draw.choice(template.tasks), values))) not in seen:
                    seen.add(task)
                    idle = 0
                    yield Filling(template, task, values)

    def split(self, share: float, seed: int) -> tuple["Templates", "Templates"]:
        """Splits the templates into a part to train on, and one that shares no phrasing or value with it."""
        draw = random.Random(seed)
        is_held: dict[str, bool] = {}  # A value that two pools have is on the same side in both.

        def parts(items: list[Any], what: str) -> tuple[list[Any], list[Any]]:
            distinct = list({json.dumps(item, sort_keys=True): item for item in items}.items())
            if len(distinct) < 2:
                raise ConfigError(f"to hold some out, {what} needs at least two; add another")
            draw.shuffle(distinct)
            held = min(max(round(share * len(distinct)), 1), len(distinct) - 1)
            held -= sum(is_held.get(key, False) for key, _ in distinct)
            for at, key in enumerate([key for key, _ in distinct if key not in is_held]):
                is_held[key] = at < held
            training, testing = ([item for key, item in distinct if is_held[key] == side] for side in (0, 1))
            if not (training and testing):
                raise ConfigError(f"to hold some out, {what} needs two that stand nowhere else; add them")
            return training, testing

        pools = {name: parts(values, f"the pool `{name}`") for name, values in self.pools.items()}
        tasks = [parts(list(one.tasks), f"templates[{at}].tasks") for at, one in enumerate(self.templates)]

        def side(index: int) -> Templates:
            templates = (
                t.model_copy(update={"tasks": tuple(p[index])})
                for t, p in zip(self.templates, tasks, strict=True)
            )
            return self.model_copy(
                update={"pools": {n: p[index] for n, p in pools.items()}, "templates": tuple(templates)}
            )

        return side(0), side(1)


def read_templates(path: Path) -> Templates:
    if (templates := templates_in(path)) is None:
        raise ConfigError(f"{path} has no key `templates`; see docs/tuning.md for the format")
    return templates


def templates_in(path: Path) -> Templates | None:
    """Reads the templates in a file, or returns None if the file is of some other kind."""
    if path.suffix.lower() in (".jsonl", ".ndjson"):
        return None
    try:
        values = parse(read_file(path, MAX_FILE_BYTES, "the file"), str(path), strict=True)
        return Templates.model_validate(values) if isinstance(values, dict) else None
    except SourceError as error:
        raise ConfigError(str(error)) from error
    except ValidationError as error:
        raise ConfigError(f"{path}: {explain(error)}") from None


def paths(text: str) -> set[str]:
    return set(filter(None, _SLOT.findall(text)))


def slots(value: Any) -> set[str]:
    if isinstance(value, str):
        return {path.partition(".")[0] for path in paths(value)}
    members = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return {name for member in members for name in slots(member)}


def fill(template: Any, values: Mapping[str, Any]) -> Any:
    """Fills a template's slots. A text that is just one slot becomes that value, with its type."""
    if isinstance(template, dict):
        return {key: fill(member, values) for key, member in template.items()}
    if isinstance(template, list):
        return [fill(member, values) for member in template]
    if not isinstance(template, str):
        return template
    if (whole := _SLOT.fullmatch(template)) and whole[1]:
        return at_path(values, whole[1])
    return _SLOT.sub(lambda slot: text_of(at_path(values, slot[1])) if slot[1] else slot[0][0], template)


def at_path(value: Any, path: str) -> Any:
    for key in path.split(".") if path else ():
        try:
            value = value[int(key)] if isinstance(value, list) else value[key]
        except (LookupError, ValueError, TypeError):
            raise MissingValue(f"there is nothing at `{path}`; correct the template, or its pool") from None
    return value


def text_of(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(text_of, value))
    return value if isinstance(value, str) else exact_json(value)


class MissingValue(ConfigError):
    """A pool's value, or a reply, lacks a field that a template names."""
