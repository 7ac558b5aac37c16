import shutil

import numpy as np
import pytest

from facs_au import Analyzer
from facs_au.cli import main
from facs_au.datasets.rendered import load_rendered
from facs_au.features.appearance import AppearanceNetwork
from facs_au.training.samples import track_all


@pytest.fixture(scope="module")
def synth(shared, portraits):
    def run(output, *options):
        data = "--rigs", shared / "rigs", "--portraits", portraits, "--people", 4, "--frames", 80, "--kinect"
        return main(["synth", *map(str, (*data, "--as-photographed", "--jobs", 1, "-o", output, *options))])

    return run


@pytest.fixture(scope="module")
def renders(synth, tmp_path_factory):
    folder = tmp_path_factory.mktemp("renders")
    assert synth(folder) == 0
    return folder


def test_a_stopped_render_resumes_to_the_same_bytes_and_other_options_are_refused(synth, renders, tmp_path, capsys):
    copy = shutil.copytree(renders, tmp_path / "copy")
    for name in ("person.json", "images/00007.jpg"):
        (copy / "00002" / name).unlink()
    assert len(load_rendered(copy)) == 3
    assert synth(copy) == 0
    for name in ("labels.csv", "images/00007.jpg"):
        assert (copy / "00002" / name).read_bytes() == (renders / "00002" / name).read_bytes()
    assert synth(copy, "--seed", 5) == 1
    assert "other options" in capsys.readouterr().err


def test_a_model_from_four_people_reads_a_strangers_mouth(renders, clip, tmp_path):
    arguments = [renders, "--geometry", "--jobs", 1, "--cache", renders / "cache", "-o", tmp_path / "mine.npz"]
    assert main(["train", *map(str, arguments)]) == 0
    analyzer = Analyzer(tmp_path / "mine.npz", stills=True)
    analyzer.calibrate(clip[0])
    (resting,), (surprised,) = (analyzer.process_frame(clip[index]) for index in (5, 96))
    assert resting.intensity[26] < 1 < 2.5 < surprised.intensity[26]


def test_the_appearance_network_learns_and_runs_as_it_was_trained(renders, monkeypatch):
    torch = pytest.importorskip("torch")
    from facs_au.training import appearance, augment

    trained, export = [], appearance._exported
    monkeypatch.setattr(appearance, "_exported", lambda network: trained.append(network) or export(network))
    samples = track_all(load_rendered(renders), renders / "cache", jobs=1)
    torch.set_num_threads(1)
    part = appearance.fit_appearance(
        samples, appearance.Plan(12, ((8, 8, 8), (16, 3, 2)), width=64, faces_per_batch=4), 0
    )
    network, faces = AppearanceNetwork(part), map(samples.landmarks, range(len(samples)))
    outputs = np.array([np.concatenate(network(face.crop, face.descriptor)) for face in faces])

    descriptors = torch.tensor((samples.descriptor - part["descriptor.mean"]) * part["descriptor.gain"])
    crops = augment.standardised(torch.tensor(samples.crop).float())[:, None]
    np.testing.assert_allclose(outputs, trained[0](crops, descriptors, torch.ones(1, 2)).detach(), atol=0.1)
    lips_part = 19
    assert np.corrcoef(outputs[:, lips_part], samples.labels[:, lips_part])[0, 1] > 0.7


def test_missing_data_gets_one_line(tmp_path, capsys):
    assert main(["synth", "--rigs", str(tmp_path), "--portraits", str(tmp_path), "-o", str(tmp_path / "out")]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "cannot read the rig" in line
