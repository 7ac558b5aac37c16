"""Which of the faces is the driver's."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from facs_au.consumers.episodes import SLACK_S, Tick
from facs_au.consumers.occupant import Evidence, Occupant
from facs_au.results import Intensities, Landmarks
from facs_au.settings import DriverSettings

CHOOSING_S = 1.0  # a face that is lost sooner leaves the seat to any other
SETTLED_S = 3.0  # a face that has held the seat for this long may be the driver's, whoever else comes
MAX_CHALLENGE_S = 30.0
NEARER = 1.1  # faces within this ratio are as near to the camera as each other
PICTURE_AFTER_S = 2.0  # a face that has not moved by then gives way to one that has
MEMORY_S = 20.0  # of where the driver's head usually is
FORGET_AFTER_S = 10.0
DEPTH_WEIGHT = 0.5  # drivers lean, seats slide, and without depth the distance is a guess


@dataclass(eq=False)
class _Claim:
    """A face's claim to the seat."""

    occupant: Occupant
    seated_s: float = 0.0
    nearer_s: float = 0.0  # for how long it has been nearer to the camera than the driver
    beside_driver: bool = False  # it was seen together with the driver, so it is someone else

    @property
    def range_m(self) -> float:
        return math.hypot(*self.occupant.track.position_m)


class Seat:
    """The driver is the live face that is nearest to the camera, or at the set place. Every other face is watched too:
    one that may be the driver's takes the seat as soon as it sleeps."""

    def __init__(self, settings: DriverSettings) -> None:
        self._settings, self._fixed = settings, settings.seat.position_m is not None
        self.place_m = np.array(settings.seat.position_m, float) if self._fixed else None
        self.seated_s = 0.0  # by this driver, under any id
        self.changed = False  # in this frame, to another person
        self.contested = False  # a face that could be the driver's has its eyes shut
        self._claims: dict[int, _Claim] = {}
        self._driver: _Claim | None = None

    @property
    def driver_id(self) -> int | None:
        """The latest driver's."""
        return self._driver.occupant.track.id if self._driver else None

    def find(
        self, tick: Tick, tracks: Sequence[Landmarks], faces: Sequence[Intensities], *, alarm: bool
    ) -> Occupant | None:
        """The driver, if in view. Faces come largest first. alarm: the driver is taken to be asleep or collapsed."""
        in_view = self._watch(tick, tracks, faces)
        radius_m, before = self._settings.seat.radius_m, self._driver
        others = [each for each in in_view if each is not before and not (self._fixed and self._off(each) > radius_m)]
        driver = before if before in in_view else self._heir(others, alarm=alarm)
        others = [each for each in others if each is not driver]
        for each in others:
            nearer = self.place_m is not None and NEARER * each.range_m < math.hypot(*self.place_m)
            each.nearer_s = each.nearer_s + 2 * tick.half if nearer else 0.0
        winner = next((each for each in others if self._displaces(each, driver, alarm=alarm)), None)
        self.changed, self.contested = winner is not None, False
        if winner:
            self._hand_over(winner, driver or before)
        if (driver := winner or driver) is None:
            return None
        self._driver, self.seated_s = driver, self.seated_s + 2 * tick.half
        driver.seated_s, driver.nearer_s = self.seated_s, 0.0
        for each in in_view:
            each.beside_driver = each is not driver
        self.contested = any(self._casts_doubt(each, driver) for each in others if each is not driver)
        if not self._fixed and self.place_m is not None and self.seated_s and not alarm:
            share = 2 * tick.half / min(self.seated_s, MEMORY_S)
            self.place_m += share * (driver.occupant.track.position_m - self.place_m)
        return driver.occupant

    def _watch(self, tick: Tick, tracks: Sequence[Landmarks], faces: Sequence[Intensities]) -> list[_Claim]:
        oldest = tick.time - FORGET_AFTER_S
        self._claims = {id: claim for id, claim in self._claims.items() if claim.occupant.seen_at > oldest}
        for track, face in zip(tracks, faces, strict=True):
            if track.id in self._claims:
                self._claims[track.id].occupant.update(tick, track, face)
            else:
                self._claims[track.id] = _Claim(Occupant(self._settings, tick, track, face))
        return [self._claims[track.id] for track in tracks]

    def _heir(self, claims: list[_Claim], *, alarm: bool) -> _Claim | None:
        """The lost driver under a new id. A picture behind a collapsed driver does not end the alarm."""
        heirs = [
            each
            for each in claims
            if not each.beside_driver
            and self._off(each) <= self._settings.seat.radius_m
            and (not alarm or each.occupant.evidence >= Evidence.MOVED or each.occupant.shut_since is not None)
        ]
        return min(heirs, key=self._off, default=None)

    def _displaces(self, claim: _Claim, driver: _Claim | None, *, alarm: bool) -> bool:
        """driver: None while out of view."""
        new, old = claim.occupant, self._driver.occupant if self._driver else None
        old = driver.occupant if driver else old
        held_s, evidence = self.seated_s - (claim.nearer_s if driver else 0), old.evidence if old else Evidence.NONE
        if self.place_m is None or (driver is None and self.seated_s < CHOOSING_S - SLACK_S):
            return True
        if Evidence.FLAT in (new.evidence, evidence):
            return new.evidence > evidence
        if alarm and (held_s >= SETTLED_S or driver is None):
            return False
        credible = new.evidence >= min(evidence, Evidence.MOVED)
        was_driver = claim.seated_s >= SETTLED_S and new.evidence >= Evidence.MOVED
        if new.shut_s >= self._settings.eyes.microsleep_s and (was_driver or (claim.nearer_s and credible)):
            return True
        picture = old and (old.blink_overdue or (evidence is Evidence.NONE and old.watched_s >= PICTURE_AFTER_S))
        if picture and new.evidence > evidence and not alarm:
            return True
        if driver is None and claim.beside_driver:
            return claim.seated_s > self.seated_s
        needed_s = min(held_s, MAX_CHALLENGE_S if held_s >= SETTLED_S else CHOOSING_S)
        return claim.nearer_s > 0 and claim.nearer_s >= needed_s and credible and not new.blink_overdue

    def _hand_over(self, winner: _Claim, loser: _Claim | None) -> None:
        if loser:
            loser.seated_s -= winner.nearer_s
        self.seated_s = winner.seated_s
        if not self._fixed:
            self.place_m = winner.occupant.track.position_m.astype(float)

    def _casts_doubt(self, claim: _Claim, driver: _Claim) -> bool:
        if claim.occupant.track.flat or claim.occupant.shut_s <= self._settings.eyes.max_blink_s:
            return False
        return claim.range_m < NEARER * driver.range_m or claim.occupant.evidence > driver.occupant.evidence

    def _off(self, claim: _Claim) -> float:
        """How far the face is from the driver's place."""
        if self.place_m is None:
            return math.inf
        return math.hypot(*(claim.occupant.track.position_m - self.place_m) * (1, 1, DEPTH_WEIGHT))
