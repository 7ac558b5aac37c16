"""Film a posed avatar with a simulated Kinect."""

from dataclasses import dataclass

import cv2
import numpy as np

from facs_au.aus import CHANNELS, REGIONS, region_of
from facs_au.common.rigid import rotation
from facs_au.datasets.labelled import Example, Truth
from facs_au.datasets.render.avatar import Avatar, Expression
from facs_au.datasets.render.props import PropPainter, backdrop
from facs_au.datasets.render.raster import rasterise
from facs_au.datasets.render.rig import TO_HEAD_FRAME
from facs_au.datasets.render.shading import Light, shade
from facs_au.datasets.render.skin import smooth_noise
from facs_au.frame import Camera, Frame

KINECT = Camera(525.0, 525.0, 319.5, 239.5)
DRAWN_PER_CM = 6.5  # a smaller face is drawn at this many pixels per centimetre and shrunk, as a lens would blur it
WALL_BEHIND_M = 0.8
DEPTH_BLUR_PIXELS, DEPTH_OFFSET_PIXELS = (0.7, 2.2), 0.6
_CHANNEL_REGIONS = [region_of(channel) for channel in CHANNELS]
_REGION_POINTS = {"brows": np.r_[17:27], "eyes": np.r_[36:48], "mouth": np.r_[48:68]}


@dataclass(frozen=True)
class Scene:
    position_m: tuple[float, float, float] = (0.0, 0.0, 0.7)  # of the mean of the 68 points at rest
    angles: tuple[float, float, float] = (0.0, 0.0, 0.0)
    camera: Camera = KINECT
    size: tuple[int, int] = (640, 480)
    light: Light = Light()  # noqa: RUF009
    props: tuple[str, ...] = ()  # of `props.PROPS`
    setting: int = 0  # seeds the room and the props, which then stay the same from frame to frame
    exposure: float = 1.0
    dapple: float = 0.0  # patches of light and shade
    blur_pixels: float = 0.4
    noise: float = 2.0  # grey levels
    with_depth: bool = True


def render(avatar: Avatar, expression: Expression, scene: Scene, rng: np.random.Generator, stamp: float = 0) -> Example:
    """One frame with its truth. A region that a prop hides has NaN for its labels. rng: the sensor's noise."""
    rig, posed, camera = avatar.rig, avatar.pose(expression), scene.camera
    turn = rotation(np.array(scene.angles))
    to_camera = (turn * TO_HEAD_FRAME).T.astype(np.float32)
    shift = (scene.position_m - avatar.rest[rig.landmarks].mean(0) @ to_camera).astype(np.float32)

    def project(vertices: np.ndarray) -> np.ndarray:
        x, y, z = (vertices @ to_camera + shift).T
        return np.stack([x / z * camera.fx + camera.cx, y / z * camera.fy + camera.cy, z], axis=1)

    setting = np.random.default_rng(scene.setting)
    width, height = scene.size
    image = backdrop(setting, height, width) * (0.15 if scene.light.infrared else 1)
    depth = np.full((height, width), scene.position_m[2] + WALL_BEHIND_M, np.float32)
    points, marks = project(posed.vertices), posed.vertices[rig.landmarks]
    margin = 0.04 * camera.fx / scene.position_m[2]
    start = np.floor([points[:, 0].min() - margin, points[:, 1].min()]).clip(0, scene.size).astype(int)
    end = np.ceil([points[:, 0].max() + margin, points[:, 1].max()]).clip(0, scene.size).astype(int)
    in_view = np.zeros(len(REGIONS), np.float32)
    if (end > start).all():
        size = np.ceil((end - start) * max(1, DRAWN_PER_CM * 100 * scene.position_m[2] / camera.fx)).astype(int)
        zoom = np.r_[size / (end - start), 1].astype(np.float32)
        origin = np.r_[(0.5 - start) * zoom[:2] - 0.5, 0].astype(np.float32)
        cover = rasterise(points * zoom + origin, rig.triangles, size[1], size[0])
        lamp, eye = (
            100 * to_camera @ v / np.linalg.norm(v) for v in (scene.light.direction, -np.array(scene.position_m))
        )
        head = np.dstack([shade(avatar, posed, cover, scene.light, lamp, eye), cover.triangle >= 0])
        stage = PropPainter(head, cover.depth, lambda vertices: project(vertices) * zoom + origin, marks)
        for prop in scene.props:
            stage.add(prop, avatar.colours, setting)
        in_view = _in_view(stage.hidden, points[rig.landmarks] * zoom + origin)
        window = slice(start[1], end[1]), slice(start[0], end[0])
        head = cv2.resize(head, tuple(end - start), interpolation=cv2.INTER_AREA)
        image[window] = image[window] * (1 - head[..., 3:]) + head[..., :3]
        near = cv2.resize(cover.depth, tuple(end - start), interpolation=cv2.INTER_NEAREST_EXACT)
        depth[window] = np.minimum(depth[window], near)

    image *= (scene.exposure * np.exp(scene.dapple * smooth_noise(setting, 6, height, width)))[..., None]
    pixels = points[rig.landmarks, :2]
    measured = _kinect_depth(depth, pixels, camera.fx / KINECT.fx, setting, rng) if scene.with_depth else None
    x, y = np.sin(expression.gaze)
    truth = Truth(
        pixels, np.array(scene.position_m), np.array(scene.angles), turn @ (x, -y, -np.sqrt(1 - x * x - y * y))
    )
    labels = np.where(in_view[_CHANNEL_REGIONS] > 0.5, posed.labels, np.nan)
    return Example(Frame(_photograph(image, scene, rng), stamp, measured, camera), labels, in_view, truth)


def _in_view(hidden: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Per region, 1 with a third of its points hidden or fewer, falling to 0 at two thirds."""
    columns, rows = np.rint(points[:, :2]).astype(int).T
    inside = (columns >= 0) & (columns < hidden.shape[1]) & (rows >= 0) & (rows < hidden.shape[0])
    covered = np.ones(68)
    covered[inside] = hidden[rows[inside], columns[inside]] > 0.7
    shares = [covered[_REGION_POINTS[region]].mean() for region in REGIONS]
    return np.interp(shares, (0.4, 0.8), (1, 0)).astype(np.float32)


def _photograph(image: np.ndarray, scene: Scene, rng: np.random.Generator) -> np.ndarray:
    if scene.light.infrared:
        image = np.ascontiguousarray(image[..., 2])  # of the three, red is most like it: pale lips, even skin
    image = cv2.GaussianBlur(image, (0, 0), scene.blur_pixels + 1e-3)
    noise = rng.standard_normal(image.shape[:2], np.float32) * np.float32(scene.noise)
    if scene.light.infrared:
        return (9000 * (image + noise / 255).clip(0, 2) ** 1.7).astype(np.uint16)
    return (255 * image + noise[..., None]).clip(0, 255).astype(np.uint8)


def _kinect_depth(
    depth: np.ndarray, pixels: np.ndarray, zoom: float, setting: np.random.Generator, rng: np.random.Generator
) -> np.ndarray:
    """Millimetres as a Kinect v1 gives them: blurred, a little off the image, with noise that neighbours share, and
    with holes at edges, at the eyes, and here and there. zoom: of this camera's pixels to one of a Kinect's."""
    blur, (right, down) = zoom * setting.uniform(*DEPTH_BLUR_PIXELS), zoom * setting.normal(0, DEPTH_OFFSET_PIXELS, 2)
    shift = np.array([[1, 0, right], [0, 1, down]])
    depth = cv2.warpAffine(depth, shift, depth.shape[::-1], flags=cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE)
    edges = cv2.morphologyEx(depth, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) > 0.03
    blurred = cv2.bilateralFilter(depth, 0, 0.02, blur)  # which keeps the wall out of the face
    noise = cv2.GaussianBlur(rng.standard_normal(depth.shape, np.float32), (0, 0), blur)
    measured = 1000 * blurred + noise / noise.std() * (1.2 + 1.9 * (depth - 0.4) ** 2)
    measured[edges | (rng.random(depth.shape, np.float32) < 0.01)] = 0
    for eye in (pixels[36:42], pixels[42:48]):
        cv2.fillConvexPoly(measured, np.rint(eye).astype(np.int32), (0,))
    return np.rint(measured).astype(np.uint16)
