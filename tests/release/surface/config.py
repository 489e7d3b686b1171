"""The config's keys."""

from tests.release.surface.schemas import fields_of, input_breaks
from treecall.config import load_config


def default_config(folder):
    (folder / "empty.yaml").write_text("sources: []")
    return load_config(folder / "empty.yaml")


def describe(folder):
    return type(default_config(folder)).model_json_schema()


def breaks(then, now):
    found = input_breaks(fields_of(then, then), fields_of(now, now))
    return sorted(line.removeprefix(".") for line in found)
