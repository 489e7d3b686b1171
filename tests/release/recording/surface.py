"""Notes the Python names, the commands, the config keys and the routes."""

import json

from tests.release.surface import commands, config, python, replies, routes


async def record(release, scratch):
    folder = release / "surface"
    folder.mkdir(exist_ok=True)
    for name, value, levels in (
        ("python", python.describe(), 2),
        ("commands", commands.describe(), 2),
        ("config", config.describe(scratch), 2),
        ("routes", routes.describe(scratch), 3),
        ("replies", await replies.describe(scratch), 1),
    ):
        (folder / f"{name}.json").write_text(_text(value, levels) + "\n")


def _text(value, levels):
    """JSON whose outer levels have a line for each item."""
    if not levels or not value or not isinstance(value, dict | list):
        return json.dumps(value, separators=(",", ":"))
    if isinstance(value, list):
        return "[\n" + ",\n".join(_text(item, levels - 1) for item in value) + "\n]"
    return "{\n" + ",\n".join(f"{json.dumps(key)}:{_text(value[key], levels - 1)}" for key in value) + "\n}"
