import numpy as np
import pytest

from facs_au import Analyzer
from facs_au.common.files import replacing, write_archive
from facs_au.errors import InputError, ModelError
from facs_au.model import BUNDLED, Model


def test_the_default_model_is_small_and_credits_its_data():
    assert (BUNDLED / "default.npz").stat().st_size < 20e6
    assert "DeBruine" in Model.load().info.data


def test_a_saved_model_is_whole(tmp_path):
    model = Model.load("geometry")
    model.save(tmp_path / "copy.npz")
    copy = Model.load(tmp_path / "copy.npz")
    assert copy.info == model.info
    np.testing.assert_equal(copy.parts, model.parts)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "No such file"),
        (lambda path: path.touch(), "damaged"),
        (lambda path: path.write_bytes((BUNDLED / "default.npz").read_bytes()[:99_999]), "damaged"),
        (lambda path: np.savez(path, header=np.array({}, object)), "damaged"),
        (lambda path: write_archive(path, "neutral profile", 1, {}, {}), "is a neutral profile, not a model"),
        (lambda path: write_archive(path, "model", 99, {}, {}), "format 99"),
        (lambda path: Model(Model.load().info, {"features": {}}).save(path), "no features part"),
        (lambda path: Model(Model.load().info, {"features": {"displacement": np.ones(3)}}).save(path), "damaged"),
    ],
)
def test_a_wrong_model_file_is_refused_with_its_cause(tmp_path, make, cause):
    make(tmp_path / "model.npz")
    with pytest.raises(ModelError, match=cause):
        Analyzer(tmp_path / "model.npz")


def test_a_write_that_fails_keeps_the_good_file_and_leaves_nothing_behind(tmp_path):
    good = tmp_path / "model.npz"
    good.write_text("good")
    with pytest.raises(InputError, match="No space"), replacing(good) as scratch:
        scratch.write_text("half")
        raise OSError(28, "No space left on device")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["good"]
