"""The ways in which users install the package, each into new environments outside the checkout."""

import csv
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image
from pillow_heif import register_heif_opener
from sources.recordings import raw, save, with_latin1_tags, write_bag, write_video
from uv import find_uv_bin

pytestmark = [pytest.mark.install, pytest.mark.timeout(900)]

ROOT = Path(__file__).resolve().parents[2]
BASE_PYTHON = Path(sys.executable).resolve()
NEWEST_PYTHON = (ROOT / ".python-version").read_text().strip()
SOURCED_BY_US = ("PYTHONPATH", "CMAKE_PREFIX_PATH", "ROS_PACKAGE_PATH", "PATH")
MAX_MEGABYTES = 600
UV = shlex.quote(find_uv_bin())
OTHER_SYSTEMS = ("aarch64-manylinux_2_28", "aarch64-apple-darwin", "x86_64-pc-windows-msvc")

# What the extras bring, tried as far as that needs no data.
USE_EXTRAS = """
import distributed, numpy as np
import facs_au.datasets.synth, facs_au.training.pipeline
from facs_au.intensity.rbf import RBFRegressor

x = np.random.default_rng(0).normal(size=(300, 2))
assert RBFRegressor().fit(x, 2 + np.sin(x[:, 0])).score(x, 2 + np.sin(x[:, 0])) > 0.9
"""

# A user's own subscriber, on a Python that has none of our dependencies.
COUNT_FACES = """
import sys, rospy
from facs_au.msg import AUIntensityArray
from launching import launch, private_ros

faces = []
with private_ros():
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


@pytest.fixture(scope="module")
def pythons():
    """The Pythons that we run on, oldest first, of the system's and pyenv's."""
    found = [*BASE_PYTHON.parent.glob("python3.1[1-9]"), *Path.home().glob(".pyenv/versions/*/bin/python3.1[1-9]")]
    return sorted((path for path in found if path.name <= f"python{NEWEST_PYTHON}"), key=lambda path: path.name)


@pytest.mark.parametrize("end", ["oldest", "newest"])
def test_both_ends_of_the_allowed_versions_read_every_kind_of_input(tmp_path, demo_frames, pythons, end):
    """In an environment without pip, with empty caches. The oldest finds uv on PATH to download with."""
    frames = demo_frames[:60:6]  # from rest into the smile
    images = [frame.image[..., ::-1] if frame.rgb else frame.image for frame in frames]
    entries = [("/camera/rgb/image_raw", index / 5, raw(image, "bgr8")) for index, image in enumerate(images)]
    inputs = {
        with_latin1_tags(write_video(tmp_path / "clip.mp4", [each[:, ::-1] for each in images], flips=["hflip"])): 10,
        write_video(tmp_path / "clip.flv", images, codec="flv"): 10,
        save(tmp_path / "smile.png", images[-1]): 1,
        heic(tmp_path / "smile.heic", images[-1]): 1,
        write_bag(tmp_path, "ros1-lz4", entries): 10,
        write_bag(tmp_path, "mcap-zstd", entries): 10,
        write_bag(tmp_path / "sqlite3", "sqlite3", entries): 10,
    }
    python, resolution = (pythons[0], "lowest-direct") if end == "oldest" else (pythons[-1], "highest")
    clone(tmp_path / "clone")
    shell(f"{UV} venv --python {python} venv", tmp_path)
    install = f"{UV} pip install --no-cache --python venv --only-binary :all: --no-binary facs_au"
    shell(f"{install} --resolution {resolution} -r clone/pyproject.toml --extra batch --extra train ./clone", tmp_path)
    print(shell("venv/bin/python -V && ls venv/lib/*/site-packages | grep dist-info", tmp_path))
    shell("! venv/bin/python -m pip", tmp_path)
    if end == "oldest":
        (tmp_path / "venv/bin/uv").symlink_to(find_uv_bin())
    run = f"env -u FACS_AU_MODELS XDG_CACHE_HOME={tmp_path}/cache PATH={tmp_path}/venv/bin:/usr/bin facs-au"
    for path, count in inputs.items():
        extras = "--video out.mp4 --plot out.png" * (path.suffix == ".mp4")
        rows = list(csv.DictReader(shell(f"{run} run {path} -o - {extras}", tmp_path).splitlines()))
        assert [row["success"] for row in rows] == ["1"] * count and float(rows[-1]["AU12_r"]) > 1.5, path
    shell(f"{run} calibrate clip.mp4 -o me.npz && {run} batch clip.mp4 --neutral me.npz -o out", tmp_path)
    shell(f"venv/bin/python -c {shlex.quote(USE_EXTRAS)}", tmp_path)


@pytest.mark.parametrize("python", ["3.11", NEWEST_PYTHON])
@pytest.mark.parametrize("system", OTHER_SYSTEMS)
def test_other_systems_need_no_compiler(system, python):
    wheels = f"--python-platform {system} --python-version {python} --only-binary :all:"
    shell(f"{UV} pip compile {wheels} --extra batch --extra train pyproject.toml", ROOT)


def heic(path, image):
    register_heif_opener()
    Image.fromarray(image[..., ::-1]).save(path)
    return path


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
