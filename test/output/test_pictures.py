import av
import numpy as np
import pytest
from consumers.puppets import Drive, puppet

from facs_au import Frame
from facs_au.aus import AUS
from facs_au.consumers.drowsiness import Level
from facs_au.consumers.episodes import Kind
from facs_au.output import overlay, plot
from facs_au.output.drawing import AU_COLOURS, BACKGROUND, TROUGH
from facs_au.output.video import VideoWriter

GREY = Frame(np.full((240, 320, 3), 100, np.uint8), 0)


def draw(frame, *faces, driver=None):
    return overlay.draw_overlay(frame, [track for track, _ in faces], [face for _, face in faces], driver)


def share_of_bar(image, au, colour=None):
    line = image[(AUS.index(au) + 2) * overlay.ROW - 3, overlay.PICTURE_WIDTH :]
    return (line == (colour or AU_COLOURS[au])).all(1).sum() / overlay.BAR


def test_a_bar_is_as_long_as_its_au_and_a_hidden_one_is_no_empty_bar():
    image = draw(GREY, puppet(aus={12: 4, 1: 1}, hidden=(43,)))
    assert [share_of_bar(image, au) for au in (1, 12, 14)] == pytest.approx([0.2, 0.8, 0])
    assert share_of_bar(image, 14, TROUGH) > 0.99 and share_of_bar(image, 43, TROUGH) < 0.1


def test_landmarks_are_drawn_where_they_lie_in_the_scaled_picture():
    rows, columns = np.nonzero((draw(GREY, puppet())[:, : overlay.PICTURE_WIDTH] != 100).any(2))
    assert (columns.min(), rows.min(), columns.max()) == pytest.approx((200, 160, 320), abs=3)


def test_with_a_driver_the_banner_has_the_level_and_the_bars_are_the_drivers():
    driver, passenger = puppet(shut=1), puppet(1, aus={12: 5})
    image = draw(GREY, passenger, driver, driver=Drive((2, driver)).states[-1])
    assert tuple(image[-1, 0]) == overlay.LEVELS[Level.ASLEEP]
    assert (share_of_bar(image, 43), share_of_bar(image, 12)) == (1, 0)


@pytest.mark.parametrize(
    ("image", "rgb", "shown"),
    [
        (np.full((1080, 1920, 4), (200, 0, 0, 9), np.uint8), False, (200, 0, 0)),
        (np.full((640, 360, 3), (200, 0, 0), np.uint8), True, (0, 0, 200)),
        (np.full((424, 512), 700, np.uint16), False, (230, 230, 230)),
        (np.full((1, 1), 90, np.uint8), False, (90, 90, 90)),
    ],
)
def test_any_kind_of_frame_is_shown_in_its_colours_and_left_alone(image, rgb, shown):
    before = image.copy()
    picture = draw(Frame(image, 0, rgb=rgb), puppet())
    assert picture.shape == (overlay.HEIGHT, overlay.WIDTH, 3)
    assert tuple(picture[300, 400]) == shown
    assert (image == before).all()


@pytest.mark.parametrize("seconds", [4, 2000])
def test_the_plot_has_each_au_at_its_time_keeps_one_frames_peak_and_leaves_gaps(seconds):
    chart, smile, rest = plot.Plot(), puppet(aus={12: 2.5})[1], puppet()[1]
    for index, time in enumerate(np.arange(0, seconds, 0.1)):
        face = smile if time < seconds / 4 else None if time < seconds / 2 else rest
        chart.add(time, puppet(shut=1)[1] if index == 3 else face)
    image = chart.draw()
    smiles, blinks = (
        image[plot.TOP + AUS.index(au) * (plot.STRIP + plot.GAP) :, plot.LEFT :][: plot.STRIP, : plot.COLUMNS]
        for au in (12, 43)
    )
    assert (smiles[:, 200] == AU_COLOURS[12]).all(1).mean() == 0.5
    assert (smiles[:, 400] == BACKGROUND).all() and (smiles[:, 800] == TROUGH).all()
    assert (blinks[0] == AU_COLOURS[43]).all(1).any()


def test_the_plot_has_the_drivers_perclos_and_events_at_their_times():
    chart = plot.Plot(with_driver=True)
    for time in np.arange(0, 100, 0.1):
        chart.add(time, None, np.nan if time < 10 else 0.15)
    chart.mark(Kind.SLEEP, 40, 5)
    image = chart.draw()[plot.TOP + len(AUS) * (plot.STRIP + plot.GAP) :, plot.LEFT : plot.LEFT + plot.COLUMNS]
    perclos = image[: 2 * plot.STRIP]
    assert (perclos[:, 50] == BACKGROUND).all() and (perclos[:, 500] == plot.WARNING).all(1).mean() == 0.5
    rows, columns = np.nonzero((image == plot.ALARM).all(2))
    assert (np.ptp(rows) + 1, columns.min(), columns.max()) == pytest.approx((plot.STRIP // 2, 400, 450), abs=2)


def test_a_video_keeps_the_frames_times_and_goes_on_after_a_jump(tmp_path):
    with VideoWriter(tmp_path / "a.mp4") as video:
        for level, time in enumerate([0, 0.2, 0.25, 0.1, 0.3, 1e9]):
            video.write(time, np.full((48, 64, 3), 50 * level, np.uint8))
        video.close()
    with av.open(tmp_path / "a.mp4") as container:
        shown = [(picture.time, picture.to_ndarray(format="bgr24").mean()) for picture in container.decode(video=0)]
    assert [time for time, _ in shown] == pytest.approx([0, 0.2, 0.25, 0.283, 0.483, 0.516], abs=1e-3)
    assert [level for _, level in shown] == pytest.approx([0, 50, 100, 150, 200, 250], abs=4)
