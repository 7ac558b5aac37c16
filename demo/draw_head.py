"""Draw urdf/head.urdf from the front, without ROS or a display. It knows the boxes, balls and rods that file uses."""

from pathlib import Path
from xml.etree import ElementTree

import cv2
import numpy as np

from facs_au.common.rigid import rotation
from facs_au.output.drawing import BACKGROUND

URDF = ElementTree.parse(Path(__file__).parents[1] / "urdf" / "head.urdf")
SPAN_M, MIDDLE_M = 0.25, 0.178
LIGHT = np.array([0.85, 0.25, 0.46])


def numbers(element, name):
    return np.array(element.get(name, "0 0 0").split(), float)


def link_poses(positions):
    poses = {"robot_base": (np.eye(3), np.zeros(3))}
    for joint in URDF.iterfind("joint"):
        turn, place = poses[joint.find("parent").get("link")]
        mimic = joint.find("mimic")
        move = (
            numbers(joint.find("axis"), "xyz") * positions[joint.get("name") if mimic is None else mimic.get("joint")]
        )
        place = place + turn @ numbers(joint.find("origin"), "xyz")
        slides = joint.get("type") == "prismatic"
        pose = (turn, place + turn @ move) if slides else (turn @ cv2.Rodrigues(move)[0], place)
        poses[joint.find("child").get("link")] = pose
    return poses


def round_span(starts, way, radius):
    """Where rays enter and leave a ball, or a rod if the last axis is zeroed, and the normals at the entries."""
    middle = -(starts @ way) / max(way @ way, 1e-12)
    half = np.sqrt((radius**2 - np.square(starts + middle[:, None] * way).sum(1)) / max(way @ way, 1e-12))
    return middle - half, middle + half, (starts + (middle - half)[:, None] * way) / radius


def flat_span(starts, way, axis, width):
    ends = (np.array([[-width / 2], [width / 2]]) - starts[:, axis]) / (way[axis] or 1e-12)
    return ends.min(0), ends.max(0), np.tile(-np.sign(way[axis]) * np.eye(3)[axis], (len(starts), 1))


def hits(shape, starts, way):
    """Each ray's distance to the shape, NaN if it misses, and the normal there."""
    if shape.tag == "box":
        spans = [flat_span(starts, way, axis, width) for axis, width in enumerate(numbers(shape, "size"))]
    elif shape.tag == "sphere":
        spans = [round_span(starts, way, float(shape.get("radius")))]
    else:
        side = round_span(starts * (1, 1, 0), way * (1, 1, 0), float(shape.get("radius")))
        spans = [side, flat_span(starts, way, 2, float(shape.get("length")))]
    entries, exits, normals = map(np.array, zip(*spans, strict=True))
    distance = np.where(entries.max(0) < exits.min(0), entries.max(0), np.nan)
    return distance, normals[entries.argmax(0), np.arange(len(starts))]


@np.errstate(invalid="ignore")
def draw_head(positions, side):
    """(side, side, 3) BGR."""
    down, across = (np.indices((side, side)).reshape(2, -1) / side - 0.5) * SPAN_M
    starts, way = np.c_[np.ones(side**2), across, MIDDLE_M - down], np.array([-1.0, 0, 0])
    nearest, image = np.full(side**2, np.inf), np.tile(np.uint8(BACKGROUND), (side**2, 1))
    colours = {each.get("name"): numbers(each[0], "rgba")[2::-1] for each in URDF.iterfind("material")}
    for link, (turn, place) in link_poses(positions).items():
        for origin, geometry, material in URDF.iterfind(f"link[@name='{link}']/visual"):
            axes = turn @ rotation(numbers(origin, "rpy"))
            distance, normals = hits(geometry[0], (starts - place - turn @ numbers(origin, "xyz")) @ axes, way @ axes)
            front = distance < nearest
            shade = 0.45 + 0.55 * (normals[front] @ (LIGHT @ axes)).clip(0)
            nearest[front], image[front] = distance[front], 255 * shade[:, None] * colours[material.get("name")]
    return image.reshape(side, side, 3)
