import pytest

from facs_au.training import shape_prior


@pytest.fixture(scope="module", autouse=True)
def short_training():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(shape_prior, "UPDATES", 1500)
        yield
