"""The vertices and indices of meshes. Scenes choose among a few thousand, so each is computed once."""

import functools
import math
import random
import struct

# A position's format: its type, components, whether it is normalised, and a vertex's layout for `struct`.
POSITION_FORMATS = [("FLOAT", 3, False, "3f4x")] * 5 + [("FLOAT", 4, False, "4f")] * 2 + [
    ("FLOAT", 3, False, "3f"), ("FLOAT", 3, False, "3f"), ("FLOAT", 2, False, "2f"), ("FLOAT", 3, False, "3fx"),
    ("HALF_FLOAT", 3, False, "3e"), ("HALF_FLOAT", 4, False, "4e"), ("DOUBLE", 3, False, "3d"),
    ("SHORT", 3, True, "3h"), ("BYTE", 3, True, "3b"), ("UNSIGNED_SHORT", 3, True, "3H2x"), ("INT", 3, True, "3i"),
    ("FIXED", 3, False, "3i"), ("INT_2_10_10_10_REV", 4, True, "I")]
FULL_SCALE = {"SHORT": 32767, "BYTE": 127, "INT": 2**31 - 1, "FIXED": 65536}
INDEX_CODES = {"UNSIGNED_BYTE": "B", "UNSIGNED_SHORT": "H", "UNSIGNED_INT": "I"}
RESTART = -1


@functools.cache
def vertices(kind, side, variant):
    """A square of (position, normal, colour), within the cube from -1 to 1. Variants lie in different places."""
    chance = random.Random(f"{kind}{side}{variant}").random
    result = []
    for row in range(side):
        for column in range(side):
            u, v = column / (side - 1), row / (side - 1)
            if kind == "sphere":
                ring = math.sin(math.pi * v)
                normal = (ring * math.cos(math.tau * u), ring * math.sin(math.tau * u), -math.cos(math.pi * v))
                position = [value * (1, 0.5, 0.8)[variant] for value in normal]
            else:
                wave = 0.25 * variant
                normal = (-wave * math.cos(7 * u), wave * math.sin(5 * v), 0.85)
                position = [2 * u - 1, 2 * v - 1, wave * (math.sin(7 * u) + math.cos(5 * v)) / 2]
            if kind == "soup":
                position = [0.7 * value + 0.6 * chance() - 0.3 for value in position]
            result.append((position, normal, [int(120 + 135 * chance()) for _ in range(3)] + [int(256 * chance())]))
    return result


@functools.cache
def indices(side, mode, restarts, is_shuffled):
    """A strip or a fan for each run of vertices, or a list of the square's cells."""
    rows = [range(row * side, (row + 1) * side) for row in range(side - 1)]
    if mode in ("TRIANGLES", "QUADS"):
        corners = (0, 1, side + 1, side) if mode == "QUADS" else (0, 1, side, 1, side + 1, side)
        runs = [[first + corner for corner in corners] for row in rows for first in row[:-1]]
    elif mode == "TRIANGLE_FAN":
        rim = (-side - 1, -side, 1 - side, 1, side + 1, side, side - 1, -1, -side - 1)
        runs = [[hub] + [hub + step for step in rim] for row in rows[1::2] for hub in row[1:-1:2]]
    else:
        runs = [[index for first in row for index in (first + side, first)] for row in rows]
    if is_shuffled:
        random.Random(side).shuffle(runs)
    if restarts:
        return [index for run in runs for index in run + [RESTART]]
    if mode.endswith("STRIP"):
        runs = [run[:1] * 2 + run + run[-1:] * 2 for run in runs]
    return [index for run in runs for index in run]


@functools.cache
def index_bytes(topology, kind):
    code, values = INDEX_CODES[kind], indices(*topology)
    limit = 256 ** struct.calcsize(code)
    return struct.pack(f"<{len(values)}{code}", *(value % limit for value in values))


def encode(position, position_format):
    kind, components, _, layout = position_format
    values = [*position, 1][:components]
    if kind == "INT_2_10_10_10_REV":
        values = [sum(int(511 * value) % 1024 << 10 * axis for axis, value in enumerate(position)) + (1 << 30)]
    elif kind == "UNSIGNED_SHORT":
        values = [int(32767 * (value + 1)) for value in values]
    elif kind in FULL_SCALE:
        values = [int(FULL_SCALE[kind] * value) for value in values]
    return struct.pack("<" + layout, *values)


@functools.cache
def position_records(shape, position_format):
    return [encode(position, position_format) for position, _, _ in vertices(*shape)]


@functools.cache
def detail_records(shape):
    """A normal in three bytes, a spare byte, and a colour."""
    return [struct.pack("3bx4B", *(int(127 * value) for value in normal), *colour)
            for _, normal, colour in vertices(*shape)]
