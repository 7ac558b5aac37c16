"""The one table of action units. Every per-AU array follows its order."""

import re
from typing import NamedTuple

REGIONS = ("brows", "eyes", "mouth")


class ActionUnit(NamedTuple):
    number: int
    name: str
    region: str  # the part of the face that must be visible to measure it
    sided: bool = False
    rare: bool = False  # seldom shown; `activation.rare_share` applies to it


ACTION_UNITS = (
    ActionUnit(1, "inner brow raiser", "brows"),
    ActionUnit(2, "outer brow raiser", "brows", sided=True),
    ActionUnit(4, "brow lowerer", "brows", sided=True),
    ActionUnit(5, "upper lid raiser", "eyes", sided=True),
    ActionUnit(6, "cheek raiser", "eyes", sided=True),
    ActionUnit(7, "lid tightener", "eyes", sided=True),
    ActionUnit(9, "nose wrinkler", "mouth", sided=True, rare=True),
    ActionUnit(10, "upper lip raiser", "mouth", sided=True),
    ActionUnit(11, "nasolabial deepener", "mouth", rare=True),
    ActionUnit(12, "lip corner puller", "mouth", sided=True),
    ActionUnit(14, "dimpler", "mouth", sided=True, rare=True),
    ActionUnit(15, "lip corner depressor", "mouth", sided=True, rare=True),
    ActionUnit(16, "lower lip depressor", "mouth", sided=True, rare=True),
    ActionUnit(17, "chin raiser", "mouth", rare=True),
    ActionUnit(18, "lip puckerer", "mouth", rare=True),
    ActionUnit(20, "lip stretcher", "mouth", sided=True, rare=True),
    ActionUnit(22, "lip funneler", "mouth", rare=True),
    ActionUnit(23, "lip tightener", "mouth", rare=True),
    ActionUnit(24, "lip pressor", "mouth", sided=True, rare=True),
    ActionUnit(25, "lips part", "mouth"),
    ActionUnit(26, "jaw drop", "mouth"),
    ActionUnit(27, "mouth stretch", "mouth"),
    ActionUnit(28, "lip suck", "mouth", rare=True),
    ActionUnit(43, "eyes closed", "eyes", sided=True),
    ActionUnit(45, "blink", "eyes"),
)
AUS = tuple(unit.number for unit in ACTION_UNITS)
SIDED_AUS = tuple(unit.number for unit in ACTION_UNITS if unit.sided)
RARE_AUS = tuple(unit.number for unit in ACTION_UNITS if unit.rare)
# Movements of the lower face that a robot needs, and that are no AU of the table. Left and right are the person's.
MOVEMENTS = (
    *("cheek_puff", "jaw_forward", "jaw_left", "jaw_right", "mouth_left", "mouth_right"),
    *("upper_lip_roll", "lower_lip_roll"),  # AU28, by lip
)
EYES_CLOSED, BLINK = 43, 45
MAX_INTENSITY = 5.0

# What a single image can show, and so what models learn: "12" is the AU, "L12" the person's left side of it.
# A blink is a short eye closure, which only time tells.
STILL_AUS = tuple(au for au in AUS if au != BLINK)
CHANNELS = (*map(str, STILL_AUS), *(f"{side}{au}" for au in SIDED_AUS for side in "LR"), *MOVEMENTS)
_OTHER_SIDE = {"L": "R", "R": "L", "left": "right", "right": "left"}
# Per channel, the one that it becomes in a mirror.
MIRRORED = [CHANNELS.index(re.sub("L|R|left|right", lambda side: _OTHER_SIDE[side[0]], name)) for name in CHANNELS]
RIGHT = [index for index, name in enumerate(CHANNELS) if name[0] == "R" or name.endswith("right")]
LEFT = [MIRRORED[index] for index in RIGHT]
_REGION_OF_AU = {unit.number: unit.region for unit in ACTION_UNITS}


def au_of(channel: str) -> int | None:
    """None for a movement."""
    return None if channel in MOVEMENTS else int(channel.lstrip("LR"))


def region_of(channel: str) -> int:
    """An index into `REGIONS`."""
    au = au_of(channel)
    return REGIONS.index("mouth" if au is None else _REGION_OF_AU[au])
