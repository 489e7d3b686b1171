import json

from tests.release.searching import best_tools


async def test_an_encoder_that_the_release_trained_still_knows_its_made_up_words(release, tmp_path):
    folder = release / "retriever"
    learnt = json.loads((folder / "learnt.json").read_text())

    assert await best_tools(folder / "api.json", folder / "encoder", learnt, tmp_path) == learnt
