import pytest

from facs_au.errors import SettingsError
from facs_au.settings import load_settings


def test_a_file_changes_only_what_it_names(tmp_path):
    (tmp_path / "mine.yaml").write_text("landmarks:\n  max_faces: 1\nneutral:\n  # adapt: false\n")
    mine, defaults = load_settings(tmp_path / "mine.yaml"), load_settings()
    assert (mine.landmarks.max_faces, defaults.landmarks.max_faces) == (1, None)
    assert (mine.landmarks.keep_id_s, mine.neutral) == (defaults.landmarks.keep_id_s, defaults.neutral)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("landmarks: {max_face: 1}", "max_face"),
        ("landmarks: {max_faces: 0}", "landmarks.max_faces"),
        ("intensity: {smoothing_s: .nan}", "intensity.smoothing_s"),
        ("neutral: {adapt: perhaps}", "neutral.adapt"),
        ("landmarks: [", "not valid YAML"),
        ("driver: {min_fps: 1}\nrobot:\ndriver: {degraded_after_s: 2}", "`driver` is repeated, in lines 1 and 3"),
        ("landmarks: {max_faces: 1, 'max_faces': 2}", "`max_faces` is repeated"),
        ("just words", "Expected `object`"),
    ],
)
def test_a_bad_setting_gets_one_line_that_names_it(tmp_path, text, cause):
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(SettingsError, match=f"^.*mine.yaml.*{cause}.*$"):
        load_settings(tmp_path / "mine.yaml")
