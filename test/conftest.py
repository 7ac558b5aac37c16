from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).resolve().parents[1]


@pytest.fixture(scope="session")
def shared():
    """Other people's data, which lies beside the checkout and is never part of it."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the rigs and real faces in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def clip():
    """The demo's 180 frames at 30 fps: at rest to frame 30, smiling from 42 to 63, surprised from 87 to 105."""
    from facs_au.sources import open_source

    return list(open_source(ROOT / "demo" / "demo.bag"))


@pytest.fixture(scope="session")
def portraits(shared, tmp_path_factory):
    """A folder of four people who are not in training."""
    folder = tmp_path_factory.mktemp("portraits")
    for path in sorted((shared / "real" / "portraits" / "test").iterdir())[:8]:
        (folder / path.name).symlink_to(path)
    return folder


@pytest.fixture(scope="session")
def avatars(shared, portraits):
    import numpy as np

    from facs_au.datasets.render.studio import Studio

    studio = Studio(shared / "rigs", portraits)
    return [studio.likeness([portrait], np.random.default_rng(0)) for portrait in studio.portraits]
