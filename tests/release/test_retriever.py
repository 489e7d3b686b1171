import json

import pytest

from tests.release.releases import RELEASES
from tests.release.searching import best_tools

WITH_AN_ENCODER = [release for release in RELEASES if (release / "retriever").is_dir()]


@pytest.mark.parametrize("release", WITH_AN_ENCODER, ids=lambda folder: folder.name)
async def test_an_encoder_that_the_release_trained_still_knows_its_made_up_words(release, tmp_path):
    folder = release / "retriever"
    learnt = json.loads((folder / "learnt.json").read_text())

    assert await best_tools(folder / "api.json", folder / "encoder", learnt, tmp_path) == learnt
