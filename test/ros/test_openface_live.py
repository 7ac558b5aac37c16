"""`landmarks:=openface`, on a CSV that grows."""

import pytest
from ros_rig import Pipeline, assert_equals_rows, run_rows

pytestmark = pytest.mark.usefixtures("ros")


@pytest.fixture
def sample(shared):
    return shared / "real" / "other" / "openface_2x_expressions.csv"


def connected(pipeline):
    return all(each.link.connections for each in (pipeline.intensity, pipeline.activation))


def test_a_csv_that_is_being_written_gives_the_commands_values(sample, tmp_path):
    header, *lines = sample.read_text().splitlines(keepends=True)
    lines = lines[:1] + lines[220:260]
    with Pipeline(cwd=tmp_path, landmarks="openface", openface="live.csv") as pipeline:
        pipeline.wait(lambda: connected(pipeline), "the nodes")
        with (tmp_path / "live.csv").open("w") as file:
            file.write(header)
            for count, line in enumerate(lines, 1):
                print(f"{count},{line.partition(',')[2]}", end="", file=file, flush=True)
                pipeline.wait(lambda count=count: len(pipeline.activation) == len(pipeline.intensity) == count, "a row")
    assert_equals_rows(pipeline, run_rows(tmp_path / "live.csv"))


def test_a_model_for_other_landmarks_ends_the_launch():
    with Pipeline(landmarks="openface", model="default") as pipeline:
        assert pipeline.finish() != 0
        assert "the model is for mediapipe landmarks" in pipeline.process.output
