"""These tests run on whichever ROS is sourced, apart from test_ros1.py and test_ros2.py."""

import importlib.util
import logging
from contextlib import ExitStack
from pathlib import Path

import pytest
from launching import VERSION, private_ros

from facs_au.settings import CONFIG
from facs_au.sources import open_source

DEMO_BAG = Path(__file__).resolve().parents[2] / "demo" / "demo.bag"
WITHOUT_ROS = ("test_install.py",)
collect_ignore = [f"test_ros{3 - VERSION}.py"]


class NeedsWorkspace(pytest.Module):
    def collect(self):
        pytest.skip("needs ROS and the built messages: `make setup`, then source .catkin/devel/setup.bash")


def pytest_pycollect_makemodule(module_path, parent):
    if module_path.name not in WITHOUT_ROS and not importlib.util.find_spec("facs_au.msg"):
        return NeedsWorkspace.from_parent(parent, path=module_path)
    return None


@pytest.fixture(scope="session")
def ros():
    """A ROS of our own, with this process as a node. There is one per session, since rospy starts only once."""
    from ros_rig import node

    root = logging.getLogger()
    handlers, level = root.handlers[:], root.level
    with private_ros():
        with pytest.MonkeyPatch.context() as patch:  # as a camera's driver on ROS 2 is best started
            patch.setenv("FASTRTPS_DEFAULT_PROFILES_FILE", str(CONFIG / "fastdds.xml"))
            node()
        root.handlers, root.level = handlers, level  # rospy takes over all logging
        yield node()
        node().close()


@pytest.fixture
def listen(ros):
    from ros_rig import Listener

    with ExitStack() as stack:
        yield lambda topic, kind: stack.enter_context(Listener(topic, kind))


@pytest.fixture(scope="session")
def demo_bag():
    return DEMO_BAG


@pytest.fixture(scope="session")
def demo_frames():
    return list(open_source(DEMO_BAG))
