"""Files that earlier releases wrote, by format. Format 1 has smaller crops, and a depth profile came with 3."""

from pathlib import Path

import numpy as np
import pytest

from facs_au import Analyzer
from facs_au.neutral.profile import NeutralProfile

HERE = Path(__file__).parent
FRAMES = (20, 50, 96)
each_profile = pytest.mark.parametrize("version", [1, 2, 3])


def profile(version):
    return HERE / f"profile-{version}.npz"


def intensities(analyzer, clip):
    return np.array([analyzer.process_frame(clip[frame])[0].intensities.intensity for frame in FRAMES])


@pytest.mark.parametrize("version", [1, 2, 3, 4])
def test_a_released_model_and_profile_give_what_they_gave(clip, version):
    analyzer = Analyzer(HERE / f"model-{version}.npz", neutral=profile(min(version, 3)), stills=True)
    then = np.loadtxt(HERE / f"intensities-{version}.csv", delimiter=",")
    np.testing.assert_allclose(np.c_[FRAMES, intensities(analyzer, clip)], then, atol=0.3)


@each_profile
def test_a_released_profile_serves_todays_model_as_a_new_one_does(clip, tmp_path, version):
    NeutralProfile.load(profile(version)).save(tmp_path / "again.npz")
    old, new = Analyzer(neutral=tmp_path / "again.npz", stills=True), Analyzer(stills=True)
    new.calibrate(clip[4:13:4])
    np.testing.assert_allclose(intensities(old, clip), intensities(new, clip), atol=0.4)


@each_profile
def test_a_released_profile_is_still_known_as_its_persons(clip, version):
    analyzer = Analyzer(neutral=profile(version))
    *_, (face,) = map(analyzer.process_frame, clip[:40])
    assert face.calibration.name == "FIXED"


@each_profile
def test_released_landmarks_pass_through_the_later_stages(clip, version):
    track, analyzer = NeutralProfile.load(profile(version)).samples[0], Analyzer(stills=True)
    (old,), (new,) = analyzer.process_tracks(0, [track]), analyzer.process_frame(clip[4])
    np.testing.assert_allclose(old.intensities.intensity, new.intensities.intensity, atol=0.4)
    np.testing.assert_allclose(old.activations.pixels, new.activations.pixels, atol=1.5)
