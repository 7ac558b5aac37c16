"""Files that release 0.1.0 wrote. Its crops, in profiles and in messages, are smaller than today's."""

from pathlib import Path

import numpy as np

from facs_au import Analyzer
from facs_au.features.profile import NeutralProfile

HERE = Path(__file__).parent
MODEL, PROFILE = HERE / "model-1.npz", HERE / "profile-1.npz"
THEN = np.loadtxt(HERE / "intensities.csv", delimiter=",")


def intensities(analyzer, clip):
    return np.array([analyzer.process_frame(clip[int(frame)])[0].intensities.intensity for frame in THEN[:, 0]])


def test_a_released_model_and_profile_give_what_they_gave(clip):
    np.testing.assert_allclose(intensities(Analyzer(MODEL, neutral=PROFILE, stills=True), clip), THEN[:, 1:], atol=0.3)


def test_a_released_profile_serves_todays_model_as_a_new_one_does(clip, tmp_path):
    NeutralProfile.load(PROFILE).save(tmp_path / "again.npz")
    old, new = Analyzer(neutral=tmp_path / "again.npz", stills=True), Analyzer(stills=True)
    new.calibrate(clip[4:13:4])
    np.testing.assert_allclose(intensities(old, clip), intensities(new, clip), atol=0.4)


def test_a_released_profile_is_still_known_as_its_persons(clip):
    analyzer = Analyzer(neutral=PROFILE)
    *_, (face,) = map(analyzer.process_frame, clip[:40])
    assert face.calibration.name == "FIXED"


def test_released_landmarks_pass_through_the_later_stages(clip):
    track, analyzer = NeutralProfile.load(PROFILE).samples[0], Analyzer(stills=True)
    (old,), (new,) = analyzer.process_tracks(0, [track]), analyzer.process_frame(clip[4])
    np.testing.assert_allclose(old.intensities.intensity, new.intensities.intensity, atol=0.4)
    np.testing.assert_allclose(old.activations.pixels, new.activations.pixels, atol=1.5)
