import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from facs_au import Analyzer
from facs_au.aus import CHANNELS
from facs_au.cli import main
from facs_au.common.crops import CLOSE_UP
from facs_au.datasets.rendered import load_rendered
from facs_au.features.appearance import AppearanceNetwork
from facs_au.features.comparison import Comparison
from facs_au.landmarks.descriptor import SEEN
from facs_au.model import Model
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


def test_photographs_are_real_frames_with_their_smiles_labelled_and_no_truth(synth, tmp_path):
    assert synth(tmp_path, "--photographs", "--frames", 4) == 0
    recordings = load_rendered(tmp_path)
    assert {(example.frame.camera, example.truth) for example in recordings[0].read()} == {(None, None)}
    samples = track_all(recordings, tmp_path / "cache", jobs=1)
    assert samples.at_rest.tolist() == [True, False] * 8
    assert (samples.labels[1::2, CHANNELS.index("12")] >= 0.9).all()
    assert np.isnan(samples.labels[1::2, CHANNELS.index("25")]).all()


def test_a_model_from_four_people_reads_a_strangers_mouth(renders, clip, tmp_path):
    arguments = [renders, "--geometry", "--jobs", 1, "--cache", renders / "cache", "-o", tmp_path / "mine.npz"]
    assert main(["train", *map(str, arguments)]) == 0
    analyzer = Analyzer(tmp_path / "mine.npz", stills=True)
    analyzer.calibrate(clip[0])
    (resting,), (surprised,) = (analyzer.process_frame(clip[index]) for index in (5, 96))
    assert resting.intensity[26] < 1 < 2.5 < surprised.intensity[26]


def outputs_of(part, samples):
    network = AppearanceNetwork(part)
    return np.array([np.concatenate(network(*seen)) for seen in zip(samples.crop, samples.descriptor, strict=True)])


@pytest.fixture(scope="module")
def samples(renders):
    pytest.importorskip("torch").set_num_threads(1)
    return track_all(load_rendered(renders), renders / "cache", jobs=1)


def test_a_new_appearance_network_learns(samples):
    from facs_au.training.appearance import Plan, fit_appearance

    part, lips_part = fit_appearance(samples, Plan(4, faces_per_batch=4), 0, {}), CHANNELS.index("25")
    assert np.corrcoef(outputs_of(part, samples)[:, lips_part], samples.labels[:, lips_part])[0, 1] > 0.7


def test_a_network_in_training_reads_what_it_reads_when_stored(samples):
    import torch

    from facs_au.training.augment import standardised
    from facs_au.training.network import Network

    part, descriptors = Model.load().part("features"), torch.tensor(samples.descriptor[None]).float()
    seen = (descriptors[..., SEEN] - torch.tensor(part["descriptor.mean"])) * torch.tensor(part["descriptor.gain"])
    network, crops = Network.from_part(part), np.array([list(map(CLOSE_UP.of, samples.crop))], np.float32)
    with torch.no_grad():
        outputs, embedding = network(network.towers(standardised(torch.tensor(crops)), seen))
        looks = torch.cat([embedding, descriptors[..., SEEN.stop :]], -1)[0]
        corrections = network.compared(looks, looks.roll(1, 0)).numpy()
    in_training = torch.cat([outputs, embedding], -1)[0].numpy()
    for stored in (part, part | network.to_part()):
        assert abs(outputs_of(stored, samples) - in_training).mean() < 0.05 * abs(in_training).mean()
        compared = list(map(Comparison(stored), looks.numpy(), looks.roll(1, 0).numpy()))
        assert abs(compared - corrections).mean() < 0.2 * abs(corrections).mean()


@pytest.mark.parametrize("model", ["default", Path(__file__).parents[1] / "released" / "model-2.npz"])
def test_a_network_that_is_trained_further_learns_the_new_labels(samples, model):
    from facs_au.training.appearance import Plan, fit_appearance

    start, halved = Model.load(model).part("features"), replace(samples, labels=samples.labels / 2)

    def error(part):
        evidence, at_rest = np.split(outputs_of(part, samples)[:, : 2 * len(CHANNELS)], 2, axis=1)
        return np.square(np.maximum(evidence - at_rest, 0) - halved.labels).mean()

    assert error(fit_appearance(halved, Plan(3, faces_per_batch=4), 0, start)) < 0.5 * error(start)


def test_only_a_model_with_a_network_can_be_the_start(renders, tmp_path, capsys):
    assert main(["train", str(renders), "--start", "geometry", "-o", str(tmp_path / "mine.npz")]) == 1
    assert "has no appearance network" in capsys.readouterr().err


def test_missing_data_gets_one_line(tmp_path, capsys):
    assert main(["synth", "--rigs", str(tmp_path), "--portraits", str(tmp_path), "-o", str(tmp_path / "out")]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "cannot read the rig" in line
