import pytest

from treecall.models.engines.embedded.files import gguf_file


@pytest.mark.parametrize(
    ("model", "beside"),
    [
        ("tiny-Q4_K_M.gguf", ["mtp-tiny-Q4_K_M.gguf", "eagle3-tiny-Q4_K_M.gguf", "dflash-tiny-Q4_K_M.gguf"]),
        ("tiny-Q8_0.gguf", ["MTP/tiny-Q4_K_M.gguf", "tiny-draft-Q4_0.gguf"]),
        ("tiny-IQ3_M.gguf", ["imatrix.gguf", "tiny.imatrix.gguf", "tiny-MMPROJ-f16.gguf"]),
        ("tiny-MTP-Q8_0.gguf", ["mtp-tiny-Q4_K_M.gguf", "imatrix_tiny.gguf"]),
        ("tiny-Q4_K_M-imatrix.gguf", ["tiny-f16.gguf"]),
    ],
)
def test_the_model_is_chosen_from_among_its_helpers(tmp_path, model, beside):
    for name in (model, *beside):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert gguf_file(str(tmp_path), "auto") == tmp_path / model
