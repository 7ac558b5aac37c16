"""The ways in which users install the package, each into new environments outside the checkout."""

import csv
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = [pytest.mark.install, pytest.mark.timeout(900)]

ROOT = Path(__file__).resolve().parents[2]
BASE_PYTHON = Path(sys.executable).resolve()
SOURCED_BY_US = ("PYTHONPATH", "CMAKE_PREFIX_PATH", "ROS_PACKAGE_PATH", "PATH")
MAX_MEGABYTES = 600

# A user's own subscriber, on a Python that has none of our dependencies.
COUNT_FACES = """
import sys, rospy
from facs_au.msg import AUIntensityArray
from launching import launch, private_master

faces = []
with private_master():
    rospy.init_node("user", disable_signals=True)
    rospy.Subscriber("au_intensity", AUIntensityArray, lambda message: faces.extend(message.faces))
    with launch("pipeline.launch", bag=sys.argv[1], speed=0) as pipeline:
        pipeline.popen.wait(120)
    rospy.signal_shutdown("done")
    print(pipeline.output, len(faces), sep="\\n")
"""


def shell(script, folder):
    """Run in a shell that knows nothing of this checkout."""
    environment = dict(os.environ)
    for name in set(SOURCED_BY_US) & set(environment):
        environment[name] = ":".join(part for part in environment[name].split(":") if not part.startswith(str(ROOT)))
    done = subprocess.run(["bash", "-c", script], cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


def clone(target):
    """A repository of the files as they are now, committed or not."""
    for name in shell("git ls-files -z --cached --others --exclude-standard", ROOT).split("\0")[:-1]:
        if os.path.lexists(ROOT / name):
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, target / name, follow_symlinks=False)
    shell("git init -q && git add . && git -c user.name=test -c user.email=test@example.invalid commit -qm all", target)


def test_pip_installs_a_command_that_needs_no_ros(tmp_path, demo_bag, demo_frames):
    clone(tmp_path / "clone")
    shell(f"{BASE_PYTHON} -m venv venv && venv/bin/pip wheel -q --no-deps ./clone", tmp_path)
    for source in ("facs_au-*.whl", f"--force-reinstall --no-deps git+file://{tmp_path}/clone"):
        shell(f"venv/bin/pip install -q {source}", tmp_path)
        shell(f"rm -f out.csv && venv/bin/facs-au run {shlex.quote(str(demo_bag))} -o out.csv", tmp_path)
        with (tmp_path / "out.csv").open() as file:
            assert [row["success"] for row in csv.DictReader(file)] == ["1"] * len(demo_frames)
    installed = {line.partition("==")[0] for line in shell("venv/bin/pip list --format=freeze", tmp_path).split()}
    assert not installed & {"rospy", "torch", "scikit-learn", "numba"}
    assert int(shell("du -sm venv", tmp_path).split()[0]) < MAX_MEGABYTES


def test_a_clone_in_a_catkin_workspace_launches_from_both_spaces(tmp_path, demo_bag, demo_frames):
    clone(tmp_path / "src" / "facs_au")
    (tmp_path / "count_faces.py").write_text(COUNT_FACES)
    shutil.copy(ROOT / "scripts" / "launching.py", tmp_path)
    shell(f"catkin_make install -DPYTHON_EXECUTABLE={BASE_PYTHON}", tmp_path)
    for space in ("devel", "install"):
        script = f"source {space}/setup.bash && facs-au --help && {BASE_PYTHON} count_faces.py"
        output = shell(f"{script} {shlex.quote(str(demo_bag))}", tmp_path)
        assert output.split()[-1] == str(len(demo_frames)), output
        shell("rm -rf src build devel", tmp_path)  # the install space stands alone
