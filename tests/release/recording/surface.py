"""Notes the Python names, commands, config keys and routes that the release's user docs show."""

import json
from pathlib import Path

import yaml

import treecall
from tests.release.surface import commands, config, documented, python, replies, routes

_LEVELS = {"python": 2, "commands": 2, "config": 2, "routes": 3, "replies": 1}


async def record(release, scratch):
    surface = {
        "python": python.describe(),
        "commands": commands.describe(),
        "config": config.describe(scratch),
        "routes": routes.describe(scratch),
        "replies": await replies.describe(scratch),
    }
    write_documented(surface, release / "surface", checkout=Path(treecall.__file__).parents[1])


def write_documented(surface, folder, checkout):
    surface = documented.cut_down(surface, yaml.safe_load((folder / "documented.yaml").read_text()))
    unshown = documented.not_in_docs(surface, documented.words_in_docs(checkout))
    assert not unshown, f"the release's docs do not show these, so they may not be guarded: {unshown}"
    for name, levels in _LEVELS.items():
        (folder / f"{name}.json").write_text(_text(surface[name], levels) + "\n")


def _text(value, levels):
    """JSON whose outer levels have a line for each item."""
    if not levels or not value or not isinstance(value, dict | list):
        return json.dumps(value, separators=(",", ":"))
    if isinstance(value, list):
        return "[\n" + ",\n".join(_text(item, levels - 1) for item in value) + "\n]"
    return "{\n" + ",\n".join(f"{json.dumps(key)}:{_text(value[key], levels - 1)}" for key in value) + "\n}"
