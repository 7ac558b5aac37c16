import numpy as np

from facs_au.aus import AUS
from facs_au.live.steps.monitor import Monitor, bars
from facs_au.results import Calibration, Intensities


def face(**values):
    intensity = np.float32([values.get(f"au{au}", 0) for au in AUS])
    return Intensities(0, AUS, intensity, np.ones(len(AUS)), (), np.empty(0), np.empty(0), Calibration.LEARNED)


def test_all_aus_fit_a_small_terminal():
    lines = bars(face(au1=5, au12=2.5, au45=np.nan), 80)
    assert len(lines) < 23
    assert max(map(len, lines)) < 80
    assert "5.0 ███████ " in lines[0]
    assert "AU12 lip corner puller    2.5 ███▌ " in "".join(lines)
    assert "hidden" in "".join(lines)


def test_a_pipe_gets_a_few_plain_lines(capsys):
    monitor = Monitor()
    for stamp, faces in [(10, [face()]), (10.03, [face()]), (10.5, [face(au6=1.5, au12=3, au1=np.nan)]), (11, [])]:
        monitor.show(stamp, faces)
    assert capsys.readouterr().out.splitlines() == [
        "  0.00 s  at rest",
        "  0.50 s  AU12 lip corner puller 3.0, AU06 cheek raiser 1.5",
        "  1.00 s  no face",
    ]
