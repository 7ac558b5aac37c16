import shutil

import pytest

from facs_au.errors import ModelError
from facs_au.landmarks import weights


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(weights.fetch(), tmp_path / "facs_au")


def test_a_chosen_folder_serves_with_no_index(copy, monkeypatch):
    monkeypatch.setenv("FACS_AU_MODELS", str(copy))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    assert weights.fetch() == copy


def test_a_damaged_file_in_a_chosen_folder_is_named_and_left_alone(copy, monkeypatch):
    (copy / weights.MESH.name).write_bytes(b"damaged")
    monkeypatch.setenv("FACS_AU_MODELS", str(copy))
    with pytest.raises(ModelError, match=f"{weights.MESH.name} is missing or damaged"):
        weights.fetch()
    assert (copy / weights.MESH.name).read_bytes() == b"damaged"


def test_no_network_at_first_start_says_what_to_do(tmp_path, monkeypatch):
    monkeypatch.delenv("FACS_AU_MODELS", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    with pytest.raises(ModelError, match="connect once, or set FACS_AU_MODELS"):
        weights.fetch()
