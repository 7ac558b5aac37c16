import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from sources.recordings import flat, save


def test_a_profile_gives_the_rows_that_its_image_gives(command, table, rgbd):
    done = command("calibrate", "rgb/050.jpg", *rgbd[1:], "-o", "person.npz")
    assert done.status == 0 and "from 1 frame; usable, but a longer recording" in done.out
    assert table(*rgbd, "--neutral", "person.npz") == table(*rgbd, "--neutral", "rgb/050.jpg")


def test_a_folder_is_used_whole(command, rgbd):
    assert "from 6 frames" in command("calibrate", *rgbd, "-o", "person.npz").out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("wall.png -o person.npz", "no face"),
        ("wall.png", "go together"),
        ("--capture -o person.npz", "go together"),
        ("wall.png -o person.png", "ends in .npz"),
        ("wall.png -o missing/person.npz", "no folder missing"),
    ],
)
def test_a_failure_leaves_the_earlier_profile(command, arguments, cause):
    save(Path("wall.png"), flat(128))
    Path("person.npz").write_text("earlier")
    done = command("calibrate", *arguments.split())
    assert done.status == 1 and len(done.err) == 1 and cause in done.err[0]
    assert Path("person.npz").read_text() == "earlier"


def test_actions_reach_the_pipeline_with_absolute_paths(command, tmp_path, monkeypatch):
    client = SimpleNamespace(calibrate=lambda action, path: f"{action}|{path}")
    monkeypatch.setitem(sys.modules, "facs_au.ros.client", client)
    assert command("calibrate", "--freeze").out == "freeze|\n"
    assert command("calibrate", "--save", "me.npz").out == f"save|{tmp_path}/me.npz\n"


def test_without_ros_it_says_what_to_source(command, monkeypatch):
    for module in ("client", "adapter"):
        monkeypatch.delitem(sys.modules, f"facs_au.ros.{module}", raising=False)
    monkeypatch.setitem(sys.modules, "rospy", None)
    done = command("calibrate", "--capture")
    assert done.status == 1 and len(done.err) == 1 and "setup.bash" in done.err[0]


def test_a_new_profile_is_private_and_a_replaced_one_keeps_its_mode_and_its_link(command, rgbd):
    profile, link = Path("person.npz"), Path("link.npz")
    assert command("calibrate", "rgb/050.jpg", "-o", profile).status == 0 and profile.stat().st_mode & 0o777 == 0o600
    link.symlink_to(profile)
    for mode in (0o600, 0o640):
        profile.chmod(mode)
        profile.write_bytes(profile.read_bytes()[:200])  # a damaged one may be made again
        assert command("calibrate", "rgb/050.jpg", "-o", link).status == 0
        assert link.is_symlink() and profile.stat().st_mode & 0o777 == mode and profile.stat().st_size > 200
