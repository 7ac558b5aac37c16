from dataclasses import replace

import cv2
import numpy as np
import pytest

from facs_au import Analyzer, Frame
from facs_au.datasets.render.avatar import Expression
from facs_au.datasets.render.scene import Scene, render
from facs_au.landmarks.tracker import Tracker
from facs_au.settings import load_settings
from facs_au.sources import open_source


def tracker(*, stills=False, **changes):
    return Tracker(load_settings({"landmarks": changes}).landmarks, stills=stills)


def ids(faces):
    return [face.id for face in faces]


def collage(index, *heads):
    """Square heads (image, left edge) on a grey canvas, the later ones in front."""
    canvas = np.full((300, 900, 3), 90, np.uint8)
    for image, left in heads:
        canvas[20 : 20 + len(image), left : left + image.shape[1]] = image
    return Frame(canvas, index / 30)


@pytest.fixture(scope="module")
def head(clip):
    return clip[0].image[100:350, 230:410]


@pytest.fixture(scope="module")
def people(portraits):
    photos = sorted(portraits.glob("*_neutral.jpg"))
    return [
        cv2.resize(cv2.imread(str(path))[125:550, 185:490], (180, 250), interpolation=cv2.INTER_AREA) for path in photos
    ]


def test_one_face_keeps_its_id_through_a_clip(clip):
    follow = tracker().process
    assert {tuple(ids(follow(frame))) for frame in clip} == {(0,)}


def test_a_second_face_is_found_within_the_search_interval_and_the_larger_comes_first(head):
    follow, small = tracker().process, cv2.resize(head, None, fx=0.6, fy=0.6)
    assert ids(follow(collage(0, (small, 50)))) == [0]
    assert [ids(follow(collage(index, (small, 50), (head, 500)))) for index in range(1, 20)][-1] == [1, 0]


def test_max_faces_keeps_the_largest(head):
    faces = tracker(max_faces=1).process(collage(0, (cv2.resize(head, None, fx=0.6, fy=0.6), 50), (head, 500)))
    assert [face.pixels[:, 0].min() > 500 for face in faces] == [True]


@pytest.mark.parametrize(("absent", "returns_as"), [(3, 0), (45, 0), (70, 1)])
def test_a_lost_face_is_reported_at_once_and_keeps_its_id_only_briefly(head, absent, returns_as):
    follow = tracker().process
    follow(collage(0, (head, 300)))
    assert not any(follow(collage(index + 1)) for index in range(absent))
    assert ids(follow(collage(absent + 1, (head, 300))) or follow(collage(absent + 2, (head, 300)))) == [returns_as]


def test_someone_else_in_the_same_place_gets_a_new_id(people):
    follow = tracker().process
    seen = [ids(follow(collage(index, (people[index // 5], 300)))) for index in range(20)]
    assert seen == [[index // 5] for index in range(20)]


def test_faces_that_cross_never_swap_ids(people):
    follow, owners = tracker().process, {}
    for index in range(75):
        lefts = 100 + 7 * index, 620 - 7 * index
        for face in follow(collage(index, *zip(people[:2], lefts, strict=True))):
            if abs(lefts[0] - lefts[1]) > 100:
                owners.setdefault(face.id, set()).add(int(np.argmin(abs(np.add(lefts, 90) - face.pixels[27, 0]))))
    assert all(len(owner) == 1 for owner in owners.values())
    assert set().union(*owners.values()) == {0, 1}


def test_a_jump_back_starts_afresh_and_one_late_frame_does_not(clip):
    follow = tracker().process
    seen = [ids(follow(replace(clip[0], stamp=stamp))) for stamp in (10, 10.1, 3, 10.2, 10.3, 0, 0.1)]
    assert seen == [[0], [0], [1], [0], [0], [2], [2]]


def test_a_small_face_in_a_large_image_is_found(head):
    canvas = np.full((1080, 1920, 3), 90, np.uint8)
    canvas[700:775, 1500:1554] = cv2.resize(head, (54, 75), interpolation=cv2.INTER_AREA)
    (face,) = tracker().process(Frame(canvas, 0))
    assert np.hypot(*(face.pixels.mean(0) - (1527, 742))) < 10


@pytest.mark.parametrize("pixels", [64, 500])
def test_a_picture_that_is_all_face_is_found_and_trusted(clip, pixels):
    points = tracker().process(clip[0])[0].pixels
    side, centre = round(1.1 * np.ptp(points, axis=0).max()), (points.min(0) + points.max(0)) / 2
    cropped = cv2.resize(cv2.getRectSubPix(clip[0].image, (side, side), centre.tolist()), (pixels, pixels))
    (face,) = tracker().process(Frame(cropped, 0))
    assert face.confidence > 0.9
    np.testing.assert_allclose(face.pixels[17:] / pixels - 0.5, (points[17:] - centre) / side, atol=0.05)


@pytest.mark.parametrize(("scale", "within"), [(1, 1), (0.5, 1), (0.25, 5), (0.14, 45)])
@pytest.mark.parametrize("arrival", [5, 7])
def test_someone_who_enters_an_empty_scene_is_found_the_sooner_the_nearer(head, scale, within, arrival):
    follow, canvas = tracker().process, np.full((480, 640, 3), 90, np.uint8)
    assert not any(follow(Frame(canvas, index / 30)) for index in range(arrival))
    small = cv2.resize(head, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    canvas[200 : 200 + len(small), 400 : 400 + small.shape[1]] = small
    assert any(follow(Frame(canvas, (arrival + index) / 30)) for index in range(within))


@pytest.mark.parametrize(
    "convert",
    [
        lambda image: Frame(np.ascontiguousarray(image[..., ::-1]), 0, rgb=True),
        lambda image: Frame(cv2.cvtColor(image, cv2.COLOR_BGR2BGRA), 0),
        lambda image: Frame(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), 0),
        lambda image: Frame(image[..., 2].astype(np.uint16) ** 2 // 64, 0),
        lambda image: Frame(image // 12, 0),
    ],
    ids=["rgb", "bgra", "grey", "10-bit infrared", "dim"],
)
def test_every_kind_of_image_gives_the_same_points(clip, convert):
    (plain,), (other,) = (tracker().process(frame) for frame in (clip[0], convert(clip[0].image)))
    assert np.hypot(*(plain.pixels - other.pixels).T).mean() < 2


@pytest.mark.parametrize("shape", [(1, 1, 3), (2, 3000), (480, 640, 3)])
def test_noise_and_slivers_hold_no_face(shape):
    assert tracker().process(Frame(np.random.default_rng(0).integers(0, 256, shape, np.uint8), 0)) == []


def test_a_real_clip_of_lettering_holds_no_face(shared):
    follow = tracker().process
    assert not any(follow(frame) for frame in open_source(shared / "real" / "other" / "no_face.mp4"))


def test_a_quick_turn_at_a_low_frame_rate_keeps_the_id(avatars):
    follow, rng = tracker().process, np.random.default_rng(0)
    for index, yaw in enumerate([0, 0, 0, 0, 0.25, 0.5, 0.7, 0.7, 0.35, 0]):
        assert ids(follow(render(avatars[0], Expression(), Scene(angles=(0, yaw, 0)), rng, index / 10).frame)) == [0]


def group(head, count, width, shape, stamp=0):
    """So many faces of about this width, spread over a picture, and their centres."""
    canvas, small = np.full((*shape, 3), 90, np.uint8), cv2.resize(head, None, fx=width / 130, fy=width / 130)
    columns = int(np.ceil(count**0.5))
    centres = [((index % columns + 0.5) / columns, (index // columns + 0.5) / columns) for index in range(count)]
    for x, y in (centres := np.multiply(centres, shape[::-1]).astype(int)):
        canvas[y - len(small) // 2 :, x - small.shape[1] // 2 :][: len(small), : small.shape[1]] = small
    return Frame(canvas, stamp), centres


@pytest.mark.parametrize(
    ("count", "width", "shape"), [(12, 110, (1200, 1600)), (12, 45, (1080, 1920)), (4, 160, (4000, 6000))]
)
def test_everyone_in_a_photograph_is_found(head, count, width, shape, caplog):
    frame, centres = group(head, count, width, shape)
    faces = tracker(stills=True).process(frame)
    assert sorted(np.hypot(*(centres - face.pixels.mean(0)).T).argmin() for face in faces) == list(range(count))
    assert not caplog.records


def test_a_large_face_in_a_photograph_hides_no_small_ones(head):
    frame, _ = group(head, 2, 100, (3000, 4000))
    frame.image[1700:2950, 1500:2400] = cv2.resize(head, None, fx=5, fy=5)
    assert len(tracker(stills=True).process(frame)) == 3


@pytest.mark.parametrize(
    ("count", "changes", "found"), [(4, {}, 4), (6, {}, 4), (3, {"max_faces": 2, "stills": True}, 2)]
)
def test_the_limit_says_once_that_it_leaves_someone_out(head, count, changes, found, caplog):
    follow, (frame, _) = tracker(**changes).process, group(head, count, 100, (720, 960))
    assert {len(follow(replace(frame, stamp=stamp))) for stamp in (0, 0.5, 1, 1.5)} == {found}
    assert ["max_faces" in record.getMessage() for record in caplog.records] == [True] * (count > found)


def rolled(image, degrees):
    square = cv2.copyMakeBorder(image, 80, 80, 0, 0, cv2.BORDER_REPLICATE)
    turn = cv2.getRotationMatrix2D((319.5, 319.5), -degrees, 1)
    return cv2.warpAffine(square, turn, (640, 640), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)


@pytest.mark.parametrize("degrees", [45, 90, 135, 180, -90, -150])
def test_a_face_at_any_roll_has_that_roll_and_its_upright_aus(clip, degrees):
    analyse = Analyzer(stills=True).process
    (upright,), (turned,) = (analyse(rolled(clip[52].image, each)) for each in (0, degrees))
    assert np.cos(turned.track.angles[2] - upright.track.angles[2] - np.radians(degrees)) > np.cos(np.radians(4))
    assert upright.intensity[12] > 1
    np.testing.assert_allclose(turned.intensities.intensity, upright.intensities.intensity, atol=0.5)


def test_a_face_keeps_its_id_while_the_camera_turns_right_round(clip):
    follow = tracker().process
    assert all(ids(follow(Frame(rolled(clip[0].image, 12 * index), index / 30))) == [0] for index in range(31))


def test_someone_who_enters_lying_down_is_found(clip):
    follow, image = tracker().process, rolled(clip[0].image, 90)
    follow(Frame(np.full_like(image, 90), 0))
    assert any(follow(Frame(image, index / 30)) for index in range(1, 30))


def test_a_track_ends_when_its_face_fades_into_a_blur(clip):
    follow, image = tracker().process, cv2.resize(clip[0].image, None, fx=0.5, fy=0.5)
    seen = [follow(Frame(cv2.GaussianBlur(image, (0, 0), 0.1 + min(index, 20)), index / 30)) for index in range(45)]
    assert seen[0]
    assert not any(seen[25:])


def test_blurred_patterns_hold_no_face():
    find, rng = tracker(stills=True).process, np.random.default_rng(0)
    for side in (8, 12, 20, 30) * 3:
        shades = cv2.resize(rng.random((side, side)), (320, 240), interpolation=cv2.INTER_CUBIC)
        assert find(Frame((shades.clip(0, 1)[..., None] * (150, 180, 230)).astype(np.uint8), 0)) == []


def test_small_faces_that_pass_behind_a_large_one_keep_their_ids(shared):
    follow = tracker().process
    seen = [ids(follow(frame)) for frame in open_source(shared / "faults" / "three_people.mp4")]
    counts = np.bincount(np.concatenate(seen))
    assert len(counts) <= 4
    assert counts[0] == len(seen)
    assert counts[1:].sum() > 1.5 * len(seen)  # each is hidden in about a sixth of the frames
    assert counts.min() > 1


def test_a_second_face_that_shows_for_one_frame_gets_no_id(head):
    follow = tracker(search_interval_s=0).process
    seen = [ids(follow(collage(index, (head, 50), *[(head, 500)] * (index == 3)))) for index in range(8)]
    assert seen == [[0]] * 8


def test_a_head_that_turns_from_a_full_profile_is_never_fitted_upside_down(shared):
    follow, paths = tracker().process, sorted((shared / "real" / "mannequin" / "rgb").iterdir())[:30]
    faces = [face for index, path in enumerate(paths) for face in follow(Frame(cv2.imread(str(path)), index / 30))]
    assert len(faces) >= 27
    assert max(abs(np.arctan2(*(face.pixels[8] - face.pixels[27]))) for face in faces) < 0.6
