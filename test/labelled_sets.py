"""A few people who follow one script, and writers that lay them out on disk as each licensed data set does."""

import struct
import tempfile
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from sources.recordings import save, write_video

from facs_au import Camera
from facs_au.aus import CHANNELS, STILL_AUS
from facs_au.datasets.labelled import Example, Truth
from facs_au.frame import Frame

PEOPLE, SIDE = 5, 176
CAMERA = Camera(500.0, 500.0, SIDE / 2, SIDE / 2)
# Each person's frames, as grades by AU. Jaws stay shut, so that no other AU comes along.
SCRIPT = [{}, {}, {12: 2}, {12: 4}, {}, {1: 3, 2: 3}, {1: 5, 2: 5}, {}, {4: 4}, {4: 2, 12: 3}, {12: 5}, {12: 1}]


@cache
def sitters(shared):
    """A list of `Example`s per person."""
    from facs_au.datasets.render.avatar import Expression
    from facs_au.datasets.render.scene import Scene, render
    from facs_au.datasets.render.studio import Studio

    with tempfile.TemporaryDirectory() as folder:
        for path in sorted((shared / "real" / "portraits" / "test").glob("*.jpg"))[: 2 * PEOPLE]:
            (Path(folder) / path.name).symlink_to(path)
        studio = Studio(shared / "rigs", Path(folder))
    rng, people = np.random.default_rng(0), []
    for portrait in studio.portraits:
        avatar, scene = studio.likeness([portrait], rng), Scene(camera=CAMERA, size=(SIDE, SIDE))
        expressions = (Expression({au: grade / 5 for au, grade in grades.items()}) for grades in SCRIPT)
        people.append([render(avatar, expression, scene, rng) for expression in expressions])
    return people


def stand_ins(clip):
    """Two `sitters` that need no rig: the demo's face and its mirror image, in the frames nearest to the script."""
    window, people = np.s_[152 : 152 + SIDE, 232 : 232 + SIDE], []
    truth = Truth(np.random.default_rng(0).uniform(0, SIDE, (68, 2)), *np.zeros((3, 3)))
    for step in (1, -1):
        frames = (clip[index] for index in (0, 3, 36, 40, 8, 81, 95, 12, 135, 38, 50, 34))
        crops = ((each.image[window], each.depth.repeat(2, 0).repeat(2, 1)[window]) for each in frames)
        crops = ((image[:, ::step].copy(), depth[:, ::step].copy()) for image, depth in crops)
        people.append([Example(Frame(image, 0.0, depth, CAMERA), None, truth=truth) for image, depth in crops])
    return people


def scripted(au):
    return np.array([grades.get(au, 0) for grades in SCRIPT], float)


def column(examples, au):
    return np.array([example.labels[CHANNELS.index(str(au))] for example in examples])


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def film(path, examples):
    path.parent.mkdir(parents=True, exist_ok=True)
    return write_video(path, [example.frame.image for example in examples])


def write_ckplus(root, people):
    """Each expression is a sequence of three frames. AU2 is present but not graded."""
    for person, examples in enumerate(people, 1):
        for number, (grades, peak) in enumerate(zip(SCRIPT, examples, strict=True), 1):
            folder, stem = f"S{person:03}/{number:03}", f"S{person:03}_{number:03}"
            for frame, example in zip((1, 9, 10), (examples[0], examples[1], peak), strict=True):
                save(root / "cohn-kanade-images" / folder / f"{stem}_{frame:08}.png", example.frame.image)
            if grades:
                lines = [f"   {au:.7e}   {grade * (au != 2):.7e}\n" for au, grade in grades.items()]
                write(root / "FACS" / folder / f"{stem}_00000010_facs.txt", "".join(lines) + "\n")
                lines = [f"   {x:.7e}   {y:.7e}\n" for x, y in peak.truth.pixels]
                write(root / "Landmarks" / folder / f"{stem}_00000010_landmarks.txt", "".join(lines))
    return root


def scan(frame):
    """A .bnt file of the frame's depth: y up, z out of the face, rows from the bottom."""
    depth = cv2.medianBlur(frame.depth, 3)[::-1].astype(float)
    rows, columns = np.mgrid[SIDE - 1 : -1 : -1, :SIDE]
    x, y = (columns - CAMERA.cx) * depth / CAMERA.fx, (CAMERA.cy - rows) * depth / CAMERA.fy
    z = np.where((depth > 0) & (depth < depth[SIDE // 2, SIDE // 2] + 100), 700 - depth, -1e9)
    values = np.array([x, y, z, (columns + 0.5) / SIDE, (rows + 0.5) / SIDE], "<f8")
    return struct.pack("<HHdH5sI", SIDE, SIDE, -1e9, 5, b"a.png", values.size) + values.tobytes()


def write_bosphorus(root, people):
    lines = ["FACS codes", "----"]
    for person, examples in enumerate(people):
        for number, (grades, example) in enumerate(zip(SCRIPT, examples, strict=True)):
            stem = f"bs{person:03}_{'CAU_X' if grades else 'N_N'}_{number}"
            image = save(root / "BosphorusDB" / f"bs{person:03}" / f"{stem}.png", example.frame.image)
            image.with_suffix(".bnt").write_bytes(scan(example.frame))
            codes = "+".join(f"{'L' * (au == 2)}{au}{' ABCDE'[grade]}" for au, grade in grades.items())
            lines.append(f"{stem} -> {codes + '+34B' if codes else 0}")
    write(root / "facscodes" / "facscodes.lst", "\n".join(lines))
    return root


def write_disfa(root, people):
    for person, examples in enumerate(people, 1):
        film(root / "Videos_LeftCamera" / f"LeftVideoSN{person:03}_comp.avi", examples)
        for au in (1, 2, 4, 5, 6, 9, 12, 15, 17, 20, 25, 26):
            lines = "".join(f"{frame},{grade:.0f}\r\n" for frame, grade in enumerate(scripted(au), 1))
            write(root / "ActionUnit_Labels" / f"SN{person:03}" / f"SN{person:03}_au{au}.txt", lines)
    return root


def write_semaine(root, people):
    """The last frame is not coded."""
    slots = "".join(f'<TIME_SLOT TIME_SLOT_ID="t{n}" TIME_VALUE="{20 * n}"/>' for n in range(len(SCRIPT) + 1))
    span = '<ANNOTATION><ALIGNABLE_ANNOTATION TIME_SLOT_REF1="t{}" TIME_SLOT_REF2="t{}"/></ANNOTATION>'
    tiers = ""
    for au in (*STILL_AUS, 45):  # only six are coded, but all have tiers
        spans = "".join(span.format(n, n + 1) for n in np.flatnonzero(scripted(au)) if au in (2, 12))
        second = f"AU{au} intensity" if au == 12 else f"AU{au}_level"
        tiers += f'<TIER TIER_ID="AU{au}">{spans}</TIER><TIER TIER_ID="{second}">{span.format(0, 1)}</TIER>'
    for person, examples in enumerate(people, 1):
        folder = root / "SEMAINE-Sessions" / f"rec{person}"
        film(folder / "User.avi", examples)
        write(
            folder / "coded.eaf", f"<ANNOTATION_DOCUMENT><TIME_ORDER>{slots}</TIME_ORDER>{tiers}</ANNOTATION_DOCUMENT>"
        )
        write(folder / f"rec{person}.txt", f"1 {len(SCRIPT) - 1}\n")
    return root


def write_gemep(root, people):
    """The last frame has speech."""
    for person, examples in enumerate(people, 1):
        name = f"train_{person:03}"
        film(root / name / f"{name}.avi", examples)
        table = np.array([scripted(au) > 0 for au in range(1, 51)]).T
        table[-1, -1] = True
        np.savetxt(root / name / f"{name}-au.dat", table, "%d")
    return root


def write_manifest(root, people, coder=lambda au, grade: grade):
    """Stills with depth. coder: how this lab grades what the script asks for; None leaves the cell empty."""
    lines = ["path,person,depth,fx,fy,cx,cy," + ",".join(f"AU{au}" for au in STILL_AUS)]
    for person, examples in enumerate(people):
        for number, (grades, example) in enumerate(zip(SCRIPT, examples, strict=True)):
            save(root / f"{person}" / f"{number}.png", example.frame.image)
            save(root / f"{person}" / f"{number}.depth.png", example.frame.depth)
            cells = ("" if (given := coder(au, grades.get(au, 0))) is None else str(given) for au in STILL_AUS)
            files = f"{person}/{number}.png,P{person},{person}/{number}.depth.png"
            lines.append(f"{files},{CAMERA.fx},{CAMERA.fy},{CAMERA.cx},{CAMERA.cy},{','.join(cells)}")
    return write(root / "manifest.csv", "\n".join(lines))
