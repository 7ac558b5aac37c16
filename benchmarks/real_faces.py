"""The model card's figures on real faces, whose labels are a model's. data/README.md has the folders' layout.

    .venv/bin/python benchmarks/real_faces.py DATA/real [--model MODEL] [--only wild,kinect] [--no-depth]

To compare models or settings, track once and score each on the same tracks:

    takes = track(Path("DATA/real"), ["held_out", "kinect"])
    print(table({name: score(takes, name) for name in ("default", "geometry")}))
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from facs_au import Analyzer, Camera, FacsAuError
from facs_au.aus import AUS, BLINK, EYES_CLOSED
from facs_au.datasets.labels.csv_file import read_csv
from facs_au.datasets.real import PhotoLabels, read_photo_labels
from facs_au.evaluation.agreement import detection_figures
from facs_au.frame import Frame
from facs_au.model import Model
from facs_au.results import Landmarks
from facs_au.sources import SourceOptions, open_source

LABELS = Path(__file__).resolve().parents[1] / "data" / "wild"
# Each labelled AU, with those that the labelling guide does not tell from it.
LABELLED = {au: (au,) for au in (1, 2, 4, 5, 6, 7, 9, 10, 12, 14, 15, 17, 18, 20, 24, 25, 26, 28)}
LABELLED |= {18: (18, 22), 24: (23, 24), 26: (26, 27)}
UPPER_FACE = (1, 2, 4, 5, 6, 7)
MIN_FACES = 12  # that show an AU or a state of the eyes, for it to be scored
SHUT_FROM = 3.0  # AU43
KINECT, KINECT_NEUTRAL = Camera(365, 365, 256, 212), 26
KINECT_EXPRESSIONS = ("wide open", "half open", "neutral", "smile", "unclear", "eyes closed")
MANNEQUIN, MANNEQUIN_NEUTRAL = Camera(298.57, 298.57, 119.9, 159.23), 52

Figures = Iterator[tuple[str, float]]


@dataclass(frozen=True)
class Take:
    """Images that one `Analyzer` sees in a row. labels: one for each, of its set's own kind."""

    images: list[Path]
    labels: Sequence[Any]
    camera: Camera | None = None
    neutral: int | None = None  # the image to calibrate on
    stills: bool = True


class Tracked(NamedTuple):
    take: Take
    tracks: list[tuple[float, list[Landmarks]]]  # by stamp
    neutral: Frame | None


@dataclass(frozen=True)
class Outputs:
    """(images, len(AUS)) for the largest face; NaN where unknown. aus: those that the tool can call active."""

    intensity: np.ndarray
    active: np.ndarray
    aus: tuple[int, ...] = AUS

    @property
    def found(self) -> np.ndarray:
        return np.isfinite(self.active).any(axis=1)

    @property
    def shut(self) -> np.ndarray:
        """OpenFace has no AU43, and calls shut eyes AU45."""
        return self.levels(EYES_CLOSED)[:, 0] >= SHUT_FROM if EYES_CLOSED in self.aus else self.states(BLINK)[:, 0]

    def levels(self, *aus: int) -> np.ndarray:
        """Unknown counts as 0 here, and as not active in `states`, so that giving no answer never helps a score."""
        return np.nan_to_num(self.intensity[:, [AUS.index(au) for au in aus or self.aus]])

    def states(self, *aus: int) -> np.ndarray:
        return self.active[:, [AUS.index(au) for au in aus or self.aus]] == 1

    def unknown(self, au: int) -> np.ndarray:
        return np.isnan(self.intensity[:, AUS.index(au)])


def f1_and_auc(present: np.ndarray, absent: np.ndarray, level: np.ndarray, active: np.ndarray) -> tuple[float, float]:
    rows = present | absent
    figures = detection_figures(present[rows], active[rows], level[rows], np.zeros(rows.sum(), int), np.ones((1, 1)))
    return figures["f1"].item(), figures["auc"].item()


def auc(present: np.ndarray, absent: np.ndarray, level: np.ndarray) -> float:
    return f1_and_auc(present, absent, level, present)[1]


def photographs(folder: Path, labels: list[PhotoLabels]) -> list[Take]:
    return [Take([folder / photo.file for photo in labels], labels)]


def wild_takes(data: Path) -> list[Take]:
    return photographs(data / "wild" / "test", read_photo_labels(LABELS / "test.csv"))


def held_out_takes(data: Path) -> list[Take]:
    """The training photographs that are not trained on. Choose models and thresholds on these."""
    return photographs(data / "wild" / "train", [x for x in read_photo_labels(LABELS / "train.csv") if x.held_out])


def photograph_figures(photos: Sequence[PhotoLabels], out: Outputs) -> Figures:
    eyes, everyone = np.array([photo.eyes for photo in photos]), np.ones(len(photos), bool)
    no_eyes, no_mouth = eyes == "hidden", np.array([photo.mouth == "hidden" for photo in photos])
    cases = {}  # by AU: where it is present and where absent, leaving out the unsure and the hidden
    for au in LABELLED:
        judged = ~(no_eyes if au in UPPER_FACE else no_mouth) & [au not in photo.unsure for photo in photos]
        shown = np.array([au in photo.clear | photo.strong for photo in photos])
        cases[au] = judged & shown, judged & ~shown

    def scorable(rows: np.ndarray) -> list[int]:
        return [au for au, (present, _) in cases.items() if (present & rows).sum() >= MIN_FACES]

    def scores(aus: Sequence[int], rows: np.ndarray) -> np.ndarray:
        """(2, len(aus)) F1 and AUC."""
        answers = ((au, out.levels(*LABELLED[au]).max(axis=1), out.states(*LABELLED[au]).any(axis=1)) for au in aus)
        return np.reshape([f1_and_auc(*(rows & cases[au]), level, on) for au, level, on in answers], (-1, 2)).T

    f1, area = scores(aus := scorable(everyone), everyone)
    yield from {"mean F1": f1.mean(), "lowest F1": f1.min(), "mean AUC": area.mean()}.items()
    for name, state in {"shut": "shut", "lowered": "down", "open": "open"}.items():
        yield f"{name} eyes read as shut", out.shut[eyes == state].mean()
    at_rest = (eyes == "open") & [not (photo.clear or photo.strong or photo.unsure) for photo in photos]
    yield "AUs active on faces at rest", out.states()[at_rest].mean()
    yield "hidden eyes unknown", out.unknown(BLINK)[no_eyes].mean()
    yield "hidden mouths unknown", out.unknown(25)[no_mouth].mean()
    yield "anything unknown on clear faces", (out.unknown(BLINK) | out.unknown(25))[~no_eyes & ~no_mouth].mean()
    for au, own_f1, own_area in zip(aus, f1, area, strict=True):
        yield f"AU{au} F1, on {cases[au][0].sum()}", own_f1
        yield f"AU{au} AUC", own_area

    # AUs differ in difficulty and groups in which AUs they show, so groups are only ever compared on the same AUs.
    for trait in ("gender", "race"):
        values = np.array([getattr(photo, trait) for photo in photos])
        groups = {name: values == name for name in sorted(set(values) - {""})}
        common = [au for au in aus if all(au in scorable(rows) for rows in groups.values())]
        for name, rows in groups.items() if common else ():
            yield f"{name}: mean AUC of AU {' '.join(map(str, common))}", scores(common, rows)[1].mean()
        for name, rows in groups.items():
            others = (values != "") & ~rows
            if own := [au for au in scorable(rows) if au in scorable(others)]:
                gap = scores(own, rows)[1].mean() - scores(own, others)[1].mean()
                yield f"{name}: AUC minus everyone else's, on {len(own)} AUs", gap


def images_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.suffix in (".jpg", ".png"))


def portrait_takes(data: Path) -> list[Take]:
    images = images_in(data / "portraits" / "test")
    return [Take(images, [image.stem.endswith("_smile") for image in images])]


def portrait_figures(smiling: Sequence[bool], out: Outputs) -> Figures:
    smile = np.array(smiling)
    yield "smile AUC, no calibration", auc(smile, ~smile, out.levels(12)[:, 0])
    yield "AU12 active on smiles", out.states(12)[smile].mean()
    yield "AUs active on neutral faces", out.states()[~smile].mean()


def kinect_takes(data: Path) -> list[Take]:
    for_training, takes = (data / "kinect_train.txt").read_text().split(), []
    for folder in sorted(path for path in (data / "kinect").glob("take*") if path.name not in for_training):
        images = images_in(folder / "ir")
        labels = [KINECT_EXPRESSIONS[index % len(KINECT_EXPRESSIONS)] for index in range(len(images))]
        labels[KINECT_NEUTRAL] = "calibration"
        takes.append(Take(images, labels, KINECT, KINECT_NEUTRAL))
    return takes


def kinect_figures(expressions: Sequence[str], out: Outputs) -> Figures:
    wide, half, neutral, smile, _, closed = np.array(KINECT_EXPRESSIONS)[:, None] == expressions
    yield "face found", out.found.mean()
    yield "mouth half open AUC", auc(half, neutral, out.levels(25, 26, 27).sum(axis=1))
    yield "smile AUC", auc(smile, neutral, out.levels(12)[:, 0])
    yield "eyes closed AUC", auc(closed, neutral, out.levels(EYES_CLOSED, BLINK).max(axis=1))
    yield "AU25 active on open mouths", out.states(25)[wide | half].mean()
    yield "shut eyes read as shut", out.shut[closed].mean()
    yield "open eyes read as shut", out.shut[wide | half | neutral].mean()
    yield "AUs active on neutral faces", out.states()[neutral].mean()


def mannequin_takes(data: Path) -> list[Take]:
    return [Take(images_in(data / "mannequin" / "rgb"), (), MANNEQUIN, MANNEQUIN_NEUTRAL, stills=False)]


def mannequin_figures(_: object, out: Outputs) -> Figures:
    """The head is rigid, so any AU is an error."""
    graded = [au for au in out.aus if out.aus == AUS or not out.unknown(au).all()]
    yield "face found", out.found.mean()
    yield "AUs active", out.states()[out.found].mean()
    yield "intensities of 1 or more", (out.levels(*graded)[out.found] >= 1).mean()


SETS: dict[str, tuple[Callable[[Path], list[Take]], Callable[[Any, Outputs], Figures]]] = {
    "wild": (wild_takes, photograph_figures),
    "portraits": (portrait_takes, portrait_figures),
    "kinect": (kinect_takes, kinect_figures),
    "mannequin": (mannequin_takes, mannequin_figures),
    "held_out": (held_out_takes, photograph_figures),
}
TEST_SETS = ("wild", "portraits", "kinect", "mannequin")


def track(
    data: Path, names: Iterable[str] = TEST_SETS, *, depth: bool = True, settings: Any = None
) -> dict[str, list[Tracked]]:
    """Run the tracker alone over the named `SETS`. Of the settings, only those under `landmarks` matter here."""

    def tracked(take: Take) -> Tracked:
        tracker, tracks, neutral = Analyzer(settings=settings, stills=take.stills).tracker, [], None
        for index, image in enumerate(take.images):
            depth_file = image.parent.with_name("depth") / f"{image.stem}.png" if depth and take.camera else None
            (frame,) = open_source(image, SourceOptions(camera=take.camera, depth=depth_file))
            frame = replace(frame, stamp=index / 30)
            tracks.append((frame.stamp, tracker.process(frame)))
            neutral = frame if index == take.neutral else neutral
        return Tracked(take, tracks, neutral)

    return {name: [tracked(take) for take in SETS[name][0](data)] for name in names}


def score(
    takes: Mapping[str, list[Tracked]],
    model: str | Path | Model | None = None,
    settings: Any = None,
    *,
    alter: Callable[[Analyzer], object] | None = None,
) -> dict[str, float]:
    """Every figure, as "set: figure". alter: changes each new Analyzer before its first face, to switch a part off."""
    model = model if isinstance(model, Model) else Model.load(model)

    def outputs(tracked: Tracked) -> Outputs:
        analyzer = Analyzer(model, settings, stills=tracked.take.stills)
        if alter:
            alter(analyzer)
        if tracked.neutral:
            analyzer.calibrate(tracked.neutral)
        intensity, active = np.full((2, len(tracked.tracks), len(AUS)), np.nan)
        for row, (stamp, tracks) in enumerate(tracked.tracks):
            for face in analyzer.process_tracks(stamp, tracks)[:1]:
                intensity[row] = [face.intensity.get(au, np.nan) for au in AUS]
                active[row] = [face.active.get(au, np.nan) for au in AUS]
        return Outputs(intensity, active)

    return _figures({name: [(each.take, outputs(each)) for each in own] for name, own in takes.items()})


def score_openface(data: Path, names: Iterable[str] = TEST_SETS) -> dict[str, float]:
    """The same figures from OpenFace's CSV of each folder, such as openface/kinect-take01-ir.csv."""

    def outputs(take: Take) -> Outputs:
        name = "-".join(take.images[0].parent.relative_to(data).parts)
        coding = read_csv(data / "openface" / f"{name}.csv").align(np.arange(len(take.images))).coding
        aus = tuple(au for au, column in zip(AUS, coding.presence.T, strict=True) if np.isfinite(column).any())
        return Outputs(coding.intensity, coding.presence, aus)

    return _figures({name: [(take, outputs(take)) for take in SETS[name][0](data)] for name in names})


def _figures(results: Mapping[str, list[tuple[Take, Outputs]]]) -> dict[str, float]:
    """Means over each set's takes."""
    values = defaultdict(list)
    for name, own in results.items():
        for take, outputs in own:
            for figure, value in SETS[name][1](take.labels, outputs):
                values[f"{name}: {figure}"].append(value)
    return {figure: float(np.mean(each)) for figure, each in values.items()}


def table(columns: Mapping[str, Mapping[str, float]]) -> str:
    """Markdown, with a column for each result of `score`."""
    rows = [["Real faces", *columns], ["---"] * (1 + len(columns))]
    for figure in next(iter(columns.values())):
        rows.append([figure, *(f"{each[figure]:.3f}" if figure in each else "" for each in columns.values())])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("data", type=Path, metavar="DATA/real")
    add("--model", action="append", help="a file or a bundled model; repeat it for a column each")
    add("--settings", type=Path, metavar="YAML")
    add("--only", type=lambda text: text.split(","), default=TEST_SETS, help=f"some of {','.join(SETS)}")
    add("--no-depth", action="store_true", help="leave out the depth images")
    add("--openface", action="store_true", help="add OpenFace's figures, from its CSVs in DATA/real/openface")
    args = parser.parse_args()
    if unknown := set(args.only) - set(SETS):
        parser.error(f"there is no set {min(unknown)}; choose from {', '.join(SETS)}")
    try:
        models = {name: Model.load(name) for name in args.model or ["default"]}
        peer = {"OpenFace": score_openface(args.data, set(args.only) & set(TEST_SETS))} if args.openface else {}
        takes = track(args.data, args.only, depth=not args.no_depth, settings=args.settings)
        print(table({name: score(takes, model, args.settings) for name, model in models.items()} | peer))
    except (FacsAuError, OSError) as error:
        parser.exit(1, f"{error}\n")


if __name__ == "__main__":
    main()
