"""Adds a source to a config file as text, so that everything else in the file stays as it was written."""

import json
import shutil
import tempfile
import textwrap
from pathlib import Path
from typing import Any

from treecall.errors import ConfigError, SourceError

_MOST_SHOWN = 4000


def add_source(config: Path, source: str) -> None:
    """Adds `source`, one commented item of a YAML list, to a config. Raises `ConfigError` and `OSError`."""
    import yaml

    from treecall.config.loading import MAX_CONFIG_BYTES
    from treecall.parsing import read_file

    try:
        before = read_file(config, MAX_CONFIG_BYTES, "the config", ConfigError).decode()
    except UnicodeDecodeError:
        raise ConfigError(f"{config} is not in UTF-8; save it so, or pass --out FILE") from None
    source = textwrap.dedent(source)
    values, (new,) = _values(before, config) or {}, _values(source, config)
    if not isinstance(values, dict) or not isinstance(known := values.get("sources") or [], list):
        raise ConfigError(f"{config} is already there, and is no config; move it, or pass --out FILE")
    if any(isinstance(one, dict) and one.get("name") == new["name"] for one in known):
        raise ConfigError(f"a source `{new['name']}` is already there in {config}; pass --name for another")
    text = before.removeprefix("\ufeff")
    try:
        after = before.removesuffix(text) + _with_source(text, source, new)
        is_right = _values(after, config) == values | {"sources": [*known, new]}
    except (ConfigError, yaml.YAMLError):
        is_right = False
    if not is_right:
        raise ConfigError(f"cannot edit {config} safely; add this to its `sources`:\n{source[:_MOST_SHOWN]}")
    _replace(config.resolve(), after)


def _values(text: str, config: Path) -> Any:
    from treecall.parsing import parse

    try:
        return parse(text.encode(), str(config), strict=True)
    except SourceError as error:
        raise ConfigError(str(error)) from error


def _with_source(text: str, source: str, values: dict[str, Any]) -> str:
    import yaml

    newline = "\r\n" if "\r\n" in text else "\n"

    def with_lines(front: str, lines: str, back: str) -> str:
        ending = newline if front and not front.endswith("\n") else ""
        return front + ending + f"{lines}\n".replace("\n", newline) + back

    whole_section = f"sources:\n{textwrap.indent(source, '  ')}"
    root = yaml.compose(text, yaml.SafeLoader)
    if not isinstance(root, yaml.MappingNode):
        return with_lines(text, whole_section, "")
    key, sources = next((pair for pair in root.value if pair[0].value == "sources"), (None, None))
    in_json = json.dumps(values, ensure_ascii=False)
    if key is None or sources is None:
        if root.flow_style:
            at = root.start_mark.index + 1
            return f'{text[:at]}"sources": [{in_json}], {text[at:]}'
        return with_lines(text, whole_section, "")
    start, end = sources.start_mark.index, sources.end_mark.index
    if root.flow_style or (sources.value and getattr(sources, "flow_style", False)):
        if isinstance(sources, yaml.SequenceNode) and sources.value:
            at = sources.value[-1].end_mark.index
            return f"{text[:at]}, {in_json}{text[at:]}"
        return f"{text[:start]}[{in_json}]{text[end:]}"
    if not isinstance(sources, yaml.SequenceNode) or not sources.value:
        line_end = text.find("\n", end) + 1 or len(text)
        front = text[:start].rstrip(" ") + text[end:line_end]
        return with_lines(front, textwrap.indent(source, " " * (key.start_mark.column + 2)), text[line_end:])
    # The list's node reaches to the next key, and so takes in the comments that belong to that key.
    indent, lines = sources.start_mark.column, text[:end].splitlines(keepends=True)
    while not lines[-1].strip() or "#" in lines[-1][: indent + 1]:
        lines.pop()
    front = "".join(lines)
    return with_lines(front, textwrap.indent(source, " " * indent), text[len(front) :])


def _replace(file: Path, text: str) -> None:
    """Replaces a file's text, and leaves the old file whole if the new one cannot be written."""
    with tempfile.TemporaryDirectory(dir=file.parent) as folder:
        draft = Path(folder, file.name)
        draft.write_bytes(text.encode())
        shutil.copymode(file, draft)
        draft.replace(file)
