"""Whatever a release's user docs showed, a program can still use. Additions are fine."""

from pathlib import Path

import pytest

import treecall.models
from tests.release.releases import recorded_surface
from tests.release.surface import commands, config, python, replies, routes


def test_python_names_and_signatures(release):
    found = python.breaks(recorded_surface(release, "python"), python.describe())
    assert not found, "\n".join(found)


@pytest.mark.parametrize("name", ["toolllama_chat.jinja", "toolace_chat.jinja"])
def test_a_chat_template_is_where_the_docs_tell_vllm_to_find_it(name):
    assert (Path(treecall.models.__path__[0]) / name).is_file()


def test_commands_arguments_and_flags(release):
    found = commands.breaks(recorded_surface(release, "commands"), commands.describe())
    assert not found, "\n".join(found)


def test_config_keys(release, tmp_path):
    found = config.breaks(recorded_surface(release, "config"), config.describe(tmp_path))
    assert not found, "\n".join(found)


def test_routes_with_their_parameters_and_fields(release, tmp_path):
    found = routes.breaks(recorded_surface(release, "routes"), routes.describe(tmp_path))
    assert not found, "\n".join(found)


async def test_replies_that_the_openapi_document_does_not_describe(release, tmp_path):
    found = replies.breaks(recorded_surface(release, "replies"), await replies.describe(tmp_path))
    assert not found, "\n".join(found)
