"""Train the gaze network, on renders and on real people who look into the lens."""

from typing import NamedTuple

import numpy as np
import torch
from torch import nn
from torch.nn.functional import dropout

from facs_au.aus import CHANNELS, EYES_CLOSED
from facs_au.common.rigid import rotation
from facs_au.datasets.real_sets import CLOSURE
from facs_au.landmarks.learned import EYE_PATCH, TrackingNetworks, eye_patches, gaze_context
from facs_au.training.samples import Samples
from facs_au.training.tracking.towers import Arrays, Standardise, optimise, stored

EPOCHS, BATCH = 12, 128
EYE_WIDTH, CONTEXT_WIDTH, WIDTH = 64, 48, 96
FRONTAL_DEGREES, HALF_SHUT = 15, 2.5
SHARP_EYES_PX, SHARP_TURN, SHARP_REPEATS = 55, 30, 3  # between the outer corners. Most renders show far less of an eye
CONTEXT_DROPOUT = 0.15


class GazeSamples(NamedTuple):
    patches: np.ndarray  # (N, 2, *EYE_PATCH)
    context: np.ndarray
    truth: np.ndarray  # (N, 3) in the tracked head's frame; NaN where it is not known or the eyes cannot show it
    group: np.ndarray  # (N,) rendered, portrait, down, open, or nothing
    held_out: np.ndarray
    sharp: np.ndarray


def gaze_samples(samples: Samples) -> GazeSamples:
    turns = np.array([rotation(angles) for angles in samples.angles])
    from_camera, truth = (np.einsum("ni,nij->nj", each, turns) for each in (samples.position_m, samples.true_gaze))
    context = np.array(list(map(gaze_context, samples.descriptor, from_camera)))
    patches = np.array(list(map(eye_patches, samples.crop, samples.crop_from_image, samples.pixels)), np.float16)

    closure, is_photograph = samples.labels[:, CHANNELS.index(str(EYES_CLOSED))], np.char.endswith(samples.face, ".jpg")
    groups = {
        "rendered": np.isfinite(truth[:, 0]) & (closure < HALF_SHUT),
        "portrait": np.char.startswith(samples.face, "portraits/") & (samples.turn < FRONTAL_DEGREES),
        **{eyes: is_photograph & np.isclose(closure, np.mean(CLOSURE[eyes])) for eyes in ("down", "open")},
    }
    truth[~groups["rendered"]] = np.nan
    truth[groups["portrait"]] = -context[groups["portrait"], -3:]
    eyes_px = np.linalg.norm(samples.pixels[:, 36] - samples.pixels[:, 45], axis=1)
    sharp = (eyes_px > SHARP_EYES_PX) & (samples.turn < SHARP_TURN)
    group = np.select(list(groups.values()), list(groups), "")
    return GazeSamples(patches, context, truth, group, samples.held_out, sharp)


class _ChannelsLast(nn.Module):
    def forward(self, values: torch.Tensor) -> torch.Tensor:
        return values.permute(0, 2, 3, 1).flatten(1)


def fit_gaze(samples: GazeSamples) -> Arrays:
    def convolution(inputs: int, outputs: int, side: int, stride: int) -> list[nn.Module]:
        return [nn.Conv2d(inputs, outputs, side, stride), nn.BatchNorm2d(outputs), nn.ReLU()]

    known = np.isfinite(samples.truth[:, 0]) & ~samples.held_out
    convolutions = [*convolution(1, 16, 4, 2), *convolution(16, 24, 3, 1), *convolution(24, 32, 3, 2)]
    standardise = Standardise(samples.context[known])
    towers = {
        "eye": nn.Sequential(*convolutions, _ChannelsLast(), nn.Linear(3 * 6 * 32, EYE_WIDTH)),
        "context": nn.Sequential(standardise, nn.Linear(samples.context.shape[1], CONTEXT_WIDTH)),
        "gaze": nn.Sequential(nn.Linear(2 * EYE_WIDTH + CONTEXT_WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, 3)),
    }
    network = nn.ModuleDict(towers)
    patches, context, truth = (torch.tensor(each) for each in (samples.patches, samples.context, samples.truth))

    def loss(rows: torch.Tensor) -> torch.Tensor:
        eyes = towers["eye"](patches[rows].float().reshape(-1, *EYE_PATCH, 1).permute(0, 3, 1, 2))
        around = towers["context"][1](dropout(standardise(context[rows]), CONTEXT_DROPOUT))
        hidden = torch.cat([eyes.reshape(len(rows), -1), around], 1).relu()
        return (towers["gaze"](hidden) - truth[rows].float()).norm(dim=1).mean()

    rows = np.repeat(np.arange(len(known)), known * np.where(samples.sharp, SHARP_REPEATS, 1))
    optimise(network, loss, rows, epochs=EPOCHS, batch=BATCH, rate=4e-3, decay=0.1)
    return {key: array for name, tower in towers.items() for key, array in stored(name, tower).items()}


def gaze_figures(networks: TrackingNetworks, samples: GazeSamples) -> dict[str, float]:
    """On the people held out."""
    patches, context, truth, group, _, sharp = (each[samples.held_out] for each in samples)
    gaze = np.array(list(map(networks.gaze, patches.astype(np.float32), context)))
    errors, rendered = np.degrees(np.arccos((gaze * truth).sum(1).clip(-1, 1))), group == "rendered"
    below_lens = np.degrees(np.arcsin(gaze[:, 1]) + np.arcsin(context[:, -2]))
    return {
        **{f"degrees off, {name}": errors[group == name].mean() for name in ("rendered", "portrait")},
        "degrees off, rendered and sharp": errors[rendered & sharp].mean(),
        "share of the vertical movement, rendered": np.polyfit(truth[rendered, 1], gaze[rendered, 1], 1)[0],
        **{f"degrees below the lens, eyes {name}": np.median(below_lens[group == name]) for name in ("down", "open")},
    }
