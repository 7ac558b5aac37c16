from types import SimpleNamespace

import numpy as np

from facs_au.output.summary import SUMMARY_COLUMNS, RecordingSummary


def face(id, smile):
    return SimpleNamespace(id=id, intensity={12: smile}, active={12: smile > 1})


def rows(frames, **options):
    summary = RecordingSummary(**options)
    for stamp, faces in frames:
        summary.add(stamp, faces)
    wanted = ("face_id", "frames", "time_in_view", "mean_au12", "share_active_au12", "episodes_au12", "mean_au01")
    return [[row[SUMMARY_COLUMNS.index(name)] for name in wanted] for row in summary.rows()]


def test_hidden_frames_count_as_time_in_view_and_neither_lower_a_mean_nor_split_an_episode():
    smiles = [0, 2, np.nan, 2, 0, 4]
    frames = [(index / 2, [face(3, smile)] + [face(1, 0)] * (index == 4)) for index, smile in enumerate(smiles)]
    assert rows(frames) == [
        ["1", "1", "0.500", "0.0000", "0.0000", "0", ""],
        ["3", "6", "3.000", "1.6000", "0.6000", "2", ""],
    ]


def test_time_out_of_view_does_not_count():
    assert rows([(stamp, [face(0, 0)] * (stamp in (0, 1, 8, 9))) for stamp in range(10)])[0][1:3] == ["4", "4.000"]


def test_stills_have_no_time_and_no_episodes():
    assert rows([(0, [face(0, 2)]), (1, [face(0, 0)])], stills=True) == [["0", "2", "", "1.0000", "0.5000", "", ""]]
