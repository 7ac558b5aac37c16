"""Fit the rig to a person's neutral and smiling portraits, and unwrap the photos into its texture."""

import csv
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from scipy.interpolate import RBFInterpolator
from scipy.optimize import lsq_linear

from facs_au.common import topology
from facs_au.common.rigid import fit_similarity
from facs_au.datasets.render.raster import in_view, ramp, rasterise, vertex_normals
from facs_au.datasets.render.rig import JAW, LIPS, LOWER_LIP, UPPER_LIP, Rig, lip_gap
from facs_au.errors import InputError
from facs_au.frame import Frame
from facs_au.landmarks import weights
from facs_au.landmarks.detector import Detector
from facs_au.landmarks.mesh import MeshFitter
from facs_au.landmarks.views import views

EYE_DISTANCE_PIXELS = 130  # photos are shrunk to about the texture's resolution
FEATURES = np.r_[31:68]  # nostrils, eyes and lips, where the mesh and the rig mean the same places
STEADY = np.r_[0, 1, 15, 16, 27:31, 36, 39, 42, 45]  # in a smile
TRUST = np.r_[np.full(17, 0.4), np.full(10, 0.3), np.ones(41)]
TEETH_SIZE = 16, 48
IDENTITY_STIFFNESS = 0.05
FRONTAL_DEGREES = 16  # a photograph that is turned farther shows too little of one cheek
FAINTEST_SMILE = 0.18  # everyone was asked to smile, so a portrait's AU12 weighs this where the fit finds nothing
# What a smile is explained with. No landmark lies on the cheek, so AU6 is inferred from the lids and the lip corners.
SMILE_PARTS = ({12: 1, 6: 0.35}, {7: 0.7, 6: 0.8}, {10: 1}, {JAW: 1}, {LIPS: 1})


@dataclass(frozen=True)
class Portrait:
    name: str
    traits: dict[str, str]  # the person's row of people.csv
    offsets: np.ndarray  # (V, 3) from the rig's neutral
    texture: np.ndarray  # (size, size, 3) BGR, 0 to 1
    iris: np.ndarray  # BGR
    teeth: np.ndarray | None  # what the smile shows between the lips, stretched to `TEETH_SIZE`
    smile_texture: np.ndarray
    smile_weights: dict[int, float]  # by AU; the fit's own, so model-labelled
    smile_offsets: np.ndarray  # the whole smile, from this person's neutral


@cache
def _networks() -> tuple[Detector, MeshFitter]:
    folder = weights.fetch()
    return Detector(folder / weights.DETECTOR.name), MeshFitter(folder / weights.MESH.name)


def find_mesh(image: np.ndarray, name: object) -> np.ndarray:
    """(478, 3) pixels of the most prominent face."""
    detector, fitter = _networks()
    frame = Frame(image, 0.0)
    detections = detector(frame, views(*image.shape[:2])[0], 0.3)
    if not detections:
        raise InputError(f"no face was found in {name}")
    return fitter(frame, detections[0].box, rough=True).points


def read_photo(path: Path) -> np.ndarray:
    image = cv2.imread(str(path)) if path.is_file() else None
    if image is None:
        raise InputError(f"cannot read the portrait {path}")
    return image


class _Photo:
    def __init__(self, path: Path) -> None:
        image = read_photo(path)
        mesh = find_mesh(image, path)
        shrink = min(1, EYE_DISTANCE_PIXELS / np.linalg.norm(mesh[topology.LEFT_IRIS] - mesh[topology.RIGHT_IRIS]))
        self.image = cv2.resize(image, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
        self.mesh = find_mesh(self.image, path)
        self.points = topology.to_68(self.mesh) * (1, -1, -1)  # the rig's axes

    def align(self, marks: np.ndarray, by: np.ndarray) -> np.ndarray:
        """Place the rig, whose 68 points are `marks`, on the photo. Returns the photo's points in the rig's frame."""
        self.scale, self.turn, self.shift = fit_similarity(marks[by], self.points[by])
        return (self.points - self.shift) @ self.turn / self.scale

    def project(self, vertices: np.ndarray) -> np.ndarray:
        return (self.scale * vertices @ self.turn.T + self.shift) * (1, -1, -1)

    def misfit(self, marks: np.ndarray) -> np.ndarray:
        """(68, 2) centimetres in the photo's plane; its depth is only the mesh's guess."""
        return ((self.points - self.shift) / self.scale - marks @ self.turn.T)[:, :2]

    def solve(self, marks: np.ndarray, modes: np.ndarray, stiffness: float, bounds: tuple[float, float]) -> np.ndarray:
        """Weights of `modes` (k, 68, 3) that bring `marks` nearest to the photo."""
        design = ((modes @ self.turn.T)[..., :2] * TRUST[:, None]).reshape(len(modes), -1).T
        wanted = np.r_[(self.misfit(marks) * TRUST[:, None]).ravel(), np.zeros(len(modes))]
        return lsq_linear(np.vstack([design, stiffness * np.eye(len(modes))]), wanted, bounds, method="bvls").x

    def remainder(self, rig: Rig, vertices: np.ndarray, marks: np.ndarray) -> np.ndarray:
        """Offsets (V, 3) that warp away the misfit that the modes have left."""
        misfit = self.misfit(marks) * np.minimum(2 * TRUST, 1)[:, None] @ self.turn[:2]
        field = RBFInterpolator(marks, misfit, kernel="gaussian", epsilon=0.75, degree=-1, smoothing=0.02)
        return rig.warp(field(vertices) * rig.skin[:, None])

    def mask(self, outline: np.ndarray, grow: int) -> np.ndarray:
        mask = np.zeros(self.image.shape[:2], np.uint8)
        cv2.fillPoly(mask, [np.rint(self.mesh[outline, :2]).astype(np.int32)], (1,))
        return (cv2.dilate if grow > 0 else cv2.erode)(mask, np.ones((2 * abs(grow) + 1,) * 2, np.uint8))

    def unwrap(self, rig: Rig, vertices: np.ndarray) -> np.ndarray:
        projected = self.project(vertices)
        at = rig.to_texture(projected)
        facing = rig.to_texture(vertex_normals(vertices.astype(np.float32), rig.triangles)) @ self.turn[2]
        seen = in_view(at, rasterise(projected, rig.triangles, *self.image.shape[:2]).depth, 0.25 * self.scale)
        eyes = [np.r_[eye[:9], eye[15:8:-1]] for eye in (topology.RIGHT_EYE, topology.LEFT_EYE)]
        holes = self.mask(eyes[0], 0) | self.mask(eyes[1], 0)
        if lip_gap(self.points) > 0.2 * self.scale:
            holes |= self.mask(np.r_[topology.LIPS[20:31], topology.LIPS[39:30:-1]], 1)

        def sample(image: np.ndarray) -> np.ndarray:
            return cv2.remap(image.astype(np.float32), at[..., :2], None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)

        # Outside the face's outline, a texel that is seen at a slant may show the backdrop.
        trust = np.where(sample(self.mask(topology.OUTLINE, -4)) > 0.5, ramp(facing, -0.1, 0.2), ramp(facing, 0.5, 0.7))
        trust *= ramp(abs(rig.texels[..., 0]), 7.7, 7.2)  # the rig's ears are not where the photo's are
        return _fill(sample(self.image) / 255, trust * seen * rig.textured * (1 - sample(holes)))

    def between_lips(self) -> np.ndarray:
        lower, upper = self.mesh[topology.LIPS[20:31], :2], self.mesh[topology.LIPS[[20, *range(31, 40), 30]], :2]
        x = np.linspace(lower[0, 0], lower[-1, 0], TEETH_SIZE[1])
        y = np.linspace(np.interp(x, *upper.T), np.interp(x, *lower.T), TEETH_SIZE[0])
        at = np.dstack(np.broadcast_arrays(x, y)).astype(np.float32)
        return cv2.remap(self.image, at, None, cv2.INTER_LINEAR) / np.float32(255)

    def iris(self) -> np.ndarray:
        irises = self.mesh[topology.RIGHT_IRIS :, :2].reshape(2, 5, 2)
        columns, rows = np.rint(0.4 * irises[:, :1] + 0.6 * irises[:, 1:]).astype(int).reshape(-1, 2).T
        return np.median(self.image[rows, columns], axis=0) / 255


def _fill(colour: np.ndarray, trust: np.ndarray) -> np.ndarray:
    """Fill what is not trusted from ever wider surroundings."""
    trust = trust.astype(np.float32)
    if min(trust.shape) < 4:
        return colour
    coarse_trust = cv2.pyrDown(trust)
    coarse = cv2.pyrDown(colour * trust[..., None]) / (coarse_trust[..., None] + 1e-6)
    around = cv2.pyrUp(_fill(coarse, np.minimum(4 * coarse_trust, 1)), dstsize=trust.shape[::-1])
    return around + trust[..., None] * (colour - around)


class PortraitFitter:
    """Fits every `<name>_neutral.jpg` of a folder, with its `<name>_smile.jpg`. aus: the shapes that explain smiles."""

    def __init__(self, rig: Rig, folder: Path, aus: dict[int, np.ndarray]) -> None:
        names = sorted(path.name.removesuffix("_neutral.jpg") for path in folder.glob("*_neutral.jpg"))
        if not names:
            raise InputError(f"{folder} holds no portraits named like 001_neutral.jpg and 001_smile.jpg")
        table = folder.parent / "people.csv"
        rows = csv.DictReader(table.read_text("utf-8-sig").splitlines() if table.is_file() else [])
        traits = {row["face_id"]: row for row in rows}
        photos = [_Photo(folder / f"{name}_neutral.jpg") for name in names]
        # Along the jaw, brows and nose, the mesh's points lie elsewhere than the rig's; the average says where.
        marks = rig.neutral[rig.landmarks]
        self._rig, self._bias = rig, np.mean([photo.align(marks, FEATURES) for photo in photos], axis=0) - marks
        self._bias[FEATURES, :2] = 0
        self._smile_shapes = np.array([sum(share * aus[au] for au, share in part.items()) for part in SMILE_PARTS])
        self.portraits = [
            self._with_smile(name, traits.get(name, {}), photo, _Photo(folder / f"{name}_smile.jpg"))
            for name, photo in zip(names, photos, strict=True)
        ]

    def photograph(self, path: Path, donor: Portrait) -> Portrait | None:
        """A neutral photograph with another's smile. None unless it shows a frontal face."""
        try:
            photo = _Photo(path)
        except InputError:
            return None
        photo.align(self._rig.neutral[self._rig.landmarks] + self._bias, np.arange(68))
        if photo.turn[2, 2] < np.cos(np.radians(FRONTAL_DEGREES)):
            return None
        rest = self._rest(photo)
        texture, folds = photo.unwrap(self._rig, rest), (donor.smile_texture + 0.05) / (donor.texture + 0.05)
        return replace(
            donor,
            name=path.name,
            traits={},
            offsets=(rest - self._rig.neutral).astype(np.float32),
            texture=texture,
            iris=photo.iris(),
            smile_texture=texture * folds.clip(0, 1.6),
        )

    def _rest(self, photo: _Photo) -> np.ndarray:
        """(V, 3) the rig in the shape of a neutral photo, on which it is then placed."""
        rig = self._rig
        start, modes = rig.neutral[rig.landmarks] + self._bias, rig.identity[:, rig.landmarks]
        seam = (photo.points[UPPER_LIP] + photo.points[LOWER_LIP]) / 2
        half_gap = (0, lip_gap(rig.neutral[rig.landmarks]) * photo.scale / 2, 0)
        photo.points[UPPER_LIP], photo.points[LOWER_LIP] = seam + half_gap, seam - half_gap
        photo.align(start, np.arange(68))
        rest = rig.neutral + np.tensordot(photo.solve(start, modes, IDENTITY_STIFFNESS, (-2.5, 2.5)), rig.identity, 1)
        return rest + photo.remainder(rig, rest, rest[rig.landmarks] + self._bias)

    def _with_smile(self, name: str, traits: dict[str, str], neutral: _Photo, smiling: _Photo) -> Portrait:
        rig, rest = self._rig, self._rest(neutral)
        # The smile is measured from the neutral photo's own points, so that what the fit missed is not taken for it.
        marks = (neutral.points - neutral.shift) @ neutral.turn / neutral.scale
        smiling.align(marks, STEADY)
        amounts = smiling.solve(marks, self._smile_shapes[:, rig.landmarks], 0.25, (0, 1.2))
        smile = np.tensordot(amounts, self._smile_shapes, 1)
        smile += smiling.remainder(rig, rest + smile, marks + smile[rig.landmarks])
        fitted = {au: float(amounts @ [part.get(au, 0) for part in SMILE_PARTS]) for au in (6, 7, 10, 12, JAW)}
        return Portrait(
            name=name,
            traits=traits,
            offsets=(rest - rig.neutral).astype(np.float32),
            texture=neutral.unwrap(rig, rest),
            iris=neutral.iris(),
            teeth=smiling.between_lips() if lip_gap(smiling.points) > 0.45 * smiling.scale else None,
            smile_texture=smiling.unwrap(rig, rest + smile),
            smile_weights=fitted | {12: FAINTEST_SMILE + (1 - FAINTEST_SMILE) * fitted[12]},
            smile_offsets=smile.astype(np.float32),
        )
