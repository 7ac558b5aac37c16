"""RVL, the run-length and variable-length depth code of `compressedDepth` (Wilson, 2017).

The stream is a list of numbers: a count of holes, a count of pixels, and each of those pixels' zigzag-coded
difference from the one before; then the next count of holes, and so on.
"""

import struct

import numpy as np

from facs_au.errors import InputError
from facs_au.frame import check_image_size

_SIZE = struct.Struct("<II")
_MAX_NIBBLES = 10  # in one number; a count of 2**26 pixels takes 9
_MAX_BYTES_PER_PIXEL = 3  # a difference of 17 bits takes 6 nibbles
_DAMAGED = "the RVL depth image is cut off or damaged"


def decode_rvl(data: bytes | memoryview) -> np.ndarray:
    """(H, W) uint16 from a width, a height and the stream."""
    if len(data) < _SIZE.size + 4:
        raise InputError(_DAMAGED)
    width, height = _SIZE.unpack_from(data)
    check_image_size(width, height)
    total = width * height
    words = min(len(data) - _SIZE.size, _MAX_BYTES_PER_PIXEL * total + 16) // 4
    numbers = _numbers(np.frombuffer(data, "<u4", words, _SIZE.size))

    # Only the counts say where the next counts are, so this walk alone cannot be done on whole arrays.
    starts, at, covered, number = [], 0, 0, numbers.data
    while covered < total and at + 1 < len(numbers):
        starts.append(at)
        covered += number[at] + number[at + 1]
        at += 2 + number[at + 1]
    if covered != total or at > len(numbers):
        raise InputError(_DAMAGED)

    counts_at = np.add.outer(starts, (0, 1)).ravel()
    zigzag = np.delete(numbers[:at], counts_at)
    measured = np.repeat(np.tile((False, True), len(starts)), numbers[counts_at])
    depth = np.zeros(total, np.uint16)
    depth[measured] = np.cumsum((zigzag >> 1) ^ -(zigzag & 1), dtype=np.uint16)
    return depth.reshape(height, width)


def _numbers(words: np.ndarray) -> np.ndarray:
    """Each nibble, from a word's top down, holds three bits of a number, lowest first, and a flag for more."""
    octets = words.astype(">u4").view(np.uint8)
    nibbles = np.empty(2 * len(octets), np.uint8)
    nibbles[::2], nibbles[1::2] = octets >> 4, octets & 15
    last = np.flatnonzero(nibbles < 8)
    numbers = nibbles[last].astype(np.int32)
    lengths = np.diff(last, prepend=-1)
    longer = np.flatnonzero(lengths > 1)
    for back in range(1, _MAX_NIBBLES):
        numbers[longer] = numbers[longer] << 3 | nibbles[last[longer] - back] & 7
        longer = longer[lengths[longer] > back + 1]
    if len(longer):
        raise InputError(_DAMAGED)
    return numbers
