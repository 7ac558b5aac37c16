import os
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import settings

os.environ["SCIPY_ARRAY_API"] = "1"  # or scikit-learn skips one of its checks of our estimator
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).resolve().parents[1]


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail if any test is skipped, as CI does")


def skips(config):
    """How many tests, or whole files, were skipped for each reason."""
    reports = config.pluginmanager.get_plugin("terminalreporter").stats.get("skipped", [])
    return Counter(report.longrepr[2].removeprefix("Skipped: ") for report in reports)


def pytest_sessionfinish(session):
    if session.config.getoption("--no-skips") and skips(session.config) and session.exitstatus == pytest.ExitCode.OK:
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


def pytest_unconfigure(config):
    """The last line, after pytest's own: a run with skips must not look healthier than it is."""
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter and reporter.stats:
        reasons = "; ".join(f"{count} ({reason})" for reason, count in skips(config).most_common())
        verdict = "FAILED for skips" if config.getoption("--no-skips") else "Skipped, and so not checked"
        reporter.write_line(f"{verdict}: {reasons}" if reasons else "Nothing was skipped.")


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
