import numpy as np
import pytest

from treecall.retriever.beliefs import log_beliefs
from treecall.retriever.mix import FILE, KINDS, ApiMix, Mix, mix_of


def test_the_mix_of_an_earlier_release_opens(tmp_path):
    (tmp_path / FILE).write_text('{"meaning": 1.5, "words": 0.4, "group": 0.3, "route": 2.0}')
    mix = mix_of(str(tmp_path))
    assert (mix.meaning, mix.words, mix.gaps, mix.among_apis) == (1.5, 0.4, Mix().gaps, ApiMix())


def test_only_the_text_moves_belief_from_one_api_to_another():
    evidence = np.random.default_rng(0).random((2, 6, len(KINDS)), np.float32) / 10
    apis = np.array([7, 3, 7, 3, 3, 9])
    before = np.exp(log_beliefs(evidence, apis, Mix().weights))
    evidence[:, 0, [kind not in ApiMix.model_fields for kind in KINDS]] += 1

    after = np.exp(log_beliefs(evidence, apis, Mix().weights))

    assert after.sum(axis=1) == pytest.approx(1, abs=1e-5)
    assert (after[:, 0] > before[:, 0]).all()
    assert after[:, apis != 7] == pytest.approx(before[:, apis != 7], abs=1e-5)
