import importlib.util
import logging
from pathlib import Path

import pytest

from facs_au.sources import open_source

DEMO_BAG = Path(__file__).resolve().parents[2] / "demo" / "demo.bag"
WITHOUT_ROS = ("test_install.py",)


class NeedsWorkspace(pytest.Module):
    def collect(self):
        pytest.skip("needs ROS and the built messages: `make setup`, then source .catkin/devel/setup.bash")


def pytest_pycollect_makemodule(module_path, parent):
    if module_path.name not in WITHOUT_ROS and not importlib.util.find_spec("facs_au.msg"):
        return NeedsWorkspace.from_parent(parent, path=module_path)
    return None


@pytest.fixture(scope="session")
def master():
    """A master of our own, with this process as a node. There is one per session, since rospy starts only once."""
    import rospy
    from launching import private_master

    root = logging.getLogger()
    handlers, level = root.handlers[:], root.level
    with private_master():
        rospy.init_node("tests", argv=[], disable_signals=True, disable_rosout=True)
        root.handlers, root.level = handlers, level  # rospy takes over all logging
        yield
        rospy.signal_shutdown("the tests are over")


@pytest.fixture(scope="session")
def demo_bag():
    return DEMO_BAG


@pytest.fixture(scope="session")
def demo_frames():
    return list(open_source(DEMO_BAG))
