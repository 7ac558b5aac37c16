"""replay_eval.launch gives the figures of `facs-au evaluate`."""

import json

import pytest
from launching import VERSION, launch
from ros_rig import PATIENCE_S, Listener, command, node, seconds

pytestmark = pytest.mark.usefixtures("ros")


def leaves(value):
    if isinstance(value, dict):
        return [leaf for each in value.values() for leaf in leaves(each)]
    return [leaf for each in value for leaf in leaves(each)] if isinstance(value, list) else [value]


def test_the_live_nodes_give_the_commands_figures_on_the_bags_clock(demo_bag, demo_frames, tmp_path):
    (tmp_path / "my labels.csv").write_text("start;end;AU12;AU25\n0;1,5;0;0\n1,5;3;D;A\n3;9;0;C\n")
    with (
        Listener("/clock", "rosgraph_msgs/Clock") as clock,
        launch("replay_eval.launch", cwd=tmp_path, bag=demo_bag, labels="my labels.csv") as process,
    ):
        assert process.popen.wait(3 * PATIENCE_S) == 0
        print(process.output)
        assert "no images" not in process.output
    command("evaluate", demo_bag, "--labels", tmp_path / "my labels.csv", "-o", tmp_path / "offline")
    live, offline = (json.loads((tmp_path / f"{name}.json").read_text()) for name in ("evaluation", "offline"))
    assert live["frames"] == live["labelled_frames"] == len(demo_frames)
    assert leaves(live["tools"]) == pytest.approx(leaves(offline["tools"]), abs=1e-4)
    assert (tmp_path / "evaluation.html").is_file()
    assert seconds(clock[-1].clock) == pytest.approx(demo_frames[-1].stamp, abs=1e-6, rel=0)
    assert VERSION == 2 or not node().parameters({"/use_sim_time": ""})


def test_bad_labels_end_the_launch_before_any_node_starts(demo_bag, tmp_path):
    (tmp_path / "labels.csv").write_text("frame,AU12\n1,F\n")
    with launch("replay_eval.launch", cwd=tmp_path, bag=demo_bag, labels="labels.csv") as process:
        assert process.popen.wait(PATIENCE_S) != 0
        assert "line 2, column AU12: 'F' is not an intensity" in process.output
        assert "process[" not in process.output
