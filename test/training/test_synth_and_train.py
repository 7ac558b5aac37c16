import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from facs_au import Analyzer
from facs_au.aus import CHANNELS, MIRRORED
from facs_au.cli import main
from facs_au.common.crops import CLOSE_UP
from facs_au.common.graph import layers_in
from facs_au.datasets.rendered import load_rendered
from facs_au.features.extractor import FeatureExtractor
from facs_au.landmarks.descriptor import DEPTH_PROFILE, SEEN
from facs_au.model import Model, ModelInfo
from facs_au.results import DISTANCE_COUNT
from facs_au.settings import load_settings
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


@pytest.fixture(scope="module")
def samples(renders):
    pytest.importorskip("torch").set_num_threads(1)
    return track_all(load_rendered(renders), renders / "cache", jobs=1)


def fitted(samples, epochs, start, checkpoint):
    from facs_au.training.appearance import Plan, fit_appearance

    start = Model.load(start) if start else None
    return fit_appearance(samples, np.ones(len(samples), bool), Plan(epochs, faces_per_batch=4), 0, start, checkpoint)


def exported(network):
    from facs_au.training.layers import Layer

    encoder, part = network.exported([Layer((4, SEEN.stop), linear=True).stored()])
    part["displacement"] = np.zeros((len(CHANNELS), 204))
    return FeatureExtractor(Model(ModelInfo((), "mediapipe", "", encoder), {"features": part}), load_settings().neutral)


def lips_part_correlation(network, samples):
    observe, column = exported(network).observe, CHANNELS.index("25")
    grades = [observe(samples.landmarks(row)).activity[column] for row in range(len(samples))]
    return np.corrcoef(grades, samples.labels[:, column])[0, 1]


@pytest.fixture(scope="module")
def network(samples, tmp_path_factory):
    return fitted(samples, 4, None, tmp_path_factory.mktemp("network") / "checkpoint.npz")


def test_a_new_appearance_network_learns(network, samples):
    assert lips_part_correlation(network, samples) > 0.7


def test_the_exported_graphs_give_what_the_network_gives_in_training(network, samples):
    import torch

    from facs_au.training.augment import cut_patches, standardised
    from facs_au.training.network import PATCHES

    samples, extractor = samples[:40], exported(network)
    faces = standardised(torch.tensor(np.array(list(map(CLOSE_UP.of, samples.crop)), np.float32)))
    patches = cut_patches(faces, torch.tensor(samples.anchors(PATCHES.values())))
    descriptors = torch.tensor(samples.descriptor).float()
    with torch.no_grad():
        towers = network.towers(patches[None], ((descriptors[:, SEEN] - network.mean) * network.gain)[None])
        appearance = network(towers, descriptors[None, :, DEPTH_PROFILE]).appearance[0]
        features = network.compared(appearance, appearance.roll(1, 0)).numpy()
    states = [extractor.observe(samples.landmarks(row)).state for row in range(40)]
    compared = [extractor.compare(states[row], states[row - 1])[0][DISTANCE_COUNT:-1] for row in range(40)]
    for stored, trained in (([state.appearance for state in states], appearance.numpy()), (compared, features)):
        assert abs(np.array(stored) - trained).mean() < 0.05 * trained.std(0).mean()


def test_a_mirror_image_exchanges_the_sides_and_changes_no_au(network):
    import torch

    patches, scaled, depth = torch.randn(1, 6, 2, 2, 56, 56), torch.randn(1, 6, SEEN.stop), torch.zeros(1, 6, 24)
    with torch.no_grad():
        seen = (network(network.towers(each, scaled), depth).appearance for each in (patches, patches.flip(3)))
        plain, mirrored = (network.read(network.compared(each, 0 * each))[0] for each in seen)
    assert (plain - mirrored).abs().max() > 0.01
    np.testing.assert_allclose(plain, mirrored[..., MIRRORED], atol=1e-4)


RELEASED = Path(__file__).parents[1] / "released"


@pytest.mark.parametrize(
    ("model", "layer", "least"),
    [("default", "upper.0", 0.9), (RELEASED / "model-4.npz", "crop.0", 0.7), (RELEASED / "model-2.npz", "crop.0", 0.7)],
)
def test_a_network_goes_on_from_a_stored_one_and_from_its_own_checkpoint(samples, model, layer, least, tmp_path):
    first = fitted(samples, 4, model, tmp_path / "checkpoint.npz")
    assert lips_part_correlation(first, samples) > least
    stored = layers_in(Model.load(model).part("features")["encoder"])[layer]
    np.testing.assert_allclose(first.upper[0].stored().weight, stored.weight, atol=1e-4)
    again = fitted(replace(samples, labels=samples.labels / 2), 4, model, tmp_path / "checkpoint.npz")
    assert all((again.state_dict()[name] == value).all() for name, value in first.state_dict().items())


def test_only_a_model_with_a_network_can_be_the_start(renders, tmp_path, capsys):
    assert main(["train", str(renders), "--start", "geometry", "-o", str(tmp_path / "mine.npz")]) == 1
    assert "has no appearance network" in capsys.readouterr().err


def test_missing_data_gets_one_line(tmp_path, capsys):
    assert main(["synth", "--rigs", str(tmp_path), "--portraits", str(tmp_path), "-o", str(tmp_path / "out")]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "cannot read the rig" in line
