"""Train the gaze network, on renders and on real people who look into the lens."""

from typing import NamedTuple

import numpy as np
import torch
from torch import nn
from torch.nn.functional import affine_grid, dropout, grid_sample

from facs_au.aus import CHANNELS, EYES_CLOSED
from facs_au.common.crops import evened
from facs_au.common.rigid import rotation
from facs_au.datasets.real_sets import CLOSURE
from facs_au.landmarks.learned import EYE_CONTRAST, EYE_PATCH, TrackingNetworks, eye_patches, gaze_context
from facs_au.training.samples import Samples
from facs_au.training.tracking.towers import Arrays, Standardise, optimise, stored

EPOCHS, BATCH = 16, 128
CHANNEL_COUNTS, EYE_WIDTH, CONTEXT_WIDTH, WIDTH = (16, 32, 48), 96, 48, 128
FRONTAL_DEGREES, HALF_SHUT = 15, 2.5
SHARP_EYES_PX, SHARP_TURN, SHARP_REPEATS = 50, 35, 4  # between the outer corners. Most renders show far less of an eye
CONTEXT_DROPOUT = 0.3
JITTER = (0.04, 0.04, 0.04)  # of a patch's stretch, shear and shift


class GazeSamples(NamedTuple):
    patches: np.ndarray  # (N, 2, *EYE_PATCH)
    from_camera: np.ndarray  # (N, 3) in the tracked head's frame
    truth: np.ndarray  # (N, 3) in the same; NaN where it is not known or the eyes cannot show it
    group: np.ndarray  # (N,) rendered, portrait, down, open, or nothing
    sharp: np.ndarray


def gaze_samples(samples: Samples) -> GazeSamples:
    turns = np.array([rotation(angles) for angles in samples.angles])
    from_camera, truth = (np.einsum("ni,nij->nj", each, turns) for each in (samples.position_m, samples.true_gaze))
    from_camera /= np.linalg.norm(from_camera, axis=1, keepdims=True)
    patches = np.array(list(map(eye_patches, samples.crop, samples.crop_from_image, samples.pixels)))

    closure, is_photograph = samples.labels[:, CHANNELS.index(str(EYES_CLOSED))], np.char.endswith(samples.face, ".jpg")
    groups = {
        "rendered": np.isfinite(truth[:, 0]) & (closure < HALF_SHUT),
        "portrait": np.char.startswith(samples.face, "portraits/") & (samples.turn < FRONTAL_DEGREES),
        **{eyes: is_photograph & np.isclose(closure, np.mean(CLOSURE[eyes])) for eyes in ("down", "open")},
    }
    truth[~groups["rendered"]] = np.nan
    truth[groups["portrait"]] = -from_camera[groups["portrait"]]
    eyes_px = np.linalg.norm(samples.pixels[:, 36] - samples.pixels[:, 45], axis=1)
    sharp = (eyes_px > SHARP_EYES_PX) & (samples.turn < SHARP_TURN)
    return GazeSamples(patches, from_camera, truth, np.select(list(groups.values()), list(groups), ""), sharp)


class _ChannelsLast(nn.Module):
    def forward(self, values: torch.Tensor) -> torch.Tensor:
        return values.permute(0, 2, 3, 1).flatten(1)


def fit_gaze(samples: Samples) -> Arrays:
    def convolution(inputs: int, outputs: int, side: int, stride: int) -> list[nn.Module]:
        return [nn.Conv2d(inputs, outputs, side, stride), nn.BatchNorm2d(outputs), nn.ReLU()]

    eyes, (first, second, third) = gaze_samples(samples), CHANNEL_COUNTS
    known = np.flatnonzero(np.isfinite(eyes.truth[:, 0]) & ~samples.held_out)
    patches = evened(eyes.patches[known].reshape(-1, *EYE_PATCH), EYE_CONTRAST).reshape(-1, 2, *EYE_PATCH)
    context = np.array([gaze_context(samples.descriptor[row], eyes.from_camera[row]) for row in known], np.float32)
    convolutions = [*convolution(1, first, 4, 2), *convolution(first, second, 3, 1), *convolution(second, third, 3, 2)]
    standardise = Standardise(context)
    towers = {
        "eye": nn.Sequential(*convolutions, _ChannelsLast(), nn.Linear(3 * 6 * third, EYE_WIDTH)),
        "context": nn.Sequential(standardise, nn.Linear(context.shape[1], CONTEXT_WIDTH)),
        "gaze": nn.Sequential(nn.Linear(2 * EYE_WIDTH + CONTEXT_WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, 3)),
    }
    pairs, scaled, truth = torch.tensor(patches), standardise(torch.tensor(context)), torch.tensor(eyes.truth[known])

    def loss(rows: torch.Tensor) -> torch.Tensor:
        seen = towers["eye"](_jittered(pairs[rows].flatten(0, 1)))
        around = towers["context"][1](dropout(scaled[rows], CONTEXT_DROPOUT))
        hidden = torch.cat([seen.reshape(len(rows), -1), around], 1).relu()
        return (towers["gaze"](hidden) - truth[rows].float()).norm(dim=1).mean()

    rows = np.repeat(np.arange(len(known)), np.where(eyes.sharp[known], SHARP_REPEATS, 1))
    network = nn.ModuleDict(towers).to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimise(network, loss, rows, epochs=EPOCHS, batch=BATCH, rate=4e-3, decay=0.1)
    return {key: array for name, tower in towers.items() for key, array in stored(name, tower).items()}


def _jittered(patches: torch.Tensor) -> torch.Tensor:
    """(n, 1, *EYE_PATCH), a little warped and unevenly lit. Without that, the network learns its people by heart."""
    count = len(patches)
    grid = affine_grid(torch.eye(2, 3) + torch.randn(count, 2, 3) * torch.tensor(JITTER), [count, 1, *EYE_PATCH], False)
    warped = grid_sample(patches[:, None], grid, padding_mode="border", align_corners=False)
    light = (grid * torch.randn(count, 1, 1, 2)).sum(3)[:, None]
    return warped * torch.exp(0.15 * torch.randn(count, 1, 1, 1)) + 0.3 * light


def gaze_figures(networks: TrackingNetworks, samples: Samples) -> dict[str, float]:
    """samples: of the people held out."""
    patches, from_camera, truth, group, sharp = gaze_samples(samples)
    gaze = np.array(list(map(networks.gaze, patches, samples.descriptor, from_camera)))
    errors, rendered = np.degrees(np.arccos((gaze * truth).sum(1).clip(-1, 1))), group == "rendered"
    below_lens = np.degrees(np.arcsin(gaze[:, 1]) + np.arcsin(from_camera[:, 1]))
    return {
        **{f"degrees off, {name}": errors[group == name].mean() for name in ("rendered", "portrait")},
        "degrees off, rendered and sharp": errors[rendered & sharp].mean(),
        "share of the vertical movement, rendered": np.polyfit(truth[rendered, 1], gaze[rendered, 1], 1)[0],
        **{f"degrees below the lens, eyes {name}": np.median(below_lens[group == name]) for name in ("down", "open")},
    }
