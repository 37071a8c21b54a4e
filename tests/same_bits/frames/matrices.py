"""4x4 matrices as lists of rows."""

import math

from ..stream import floats


def product(first, *others):
    for other in others:
        columns = list(zip(*other))
        first = [[a * e + b * f + c * g + d * h for e, f, g, h in columns] for a, b, c, d in first]
    return first


def packed(matrix):
    return floats(*(value for column in zip(*matrix) for value in column))


def placement(offset, scale=(1, 1, 1)):
    (x, y, z), (width, height, depth) = offset, scale
    return [[width, 0, 0, x], [0, height, 0, y], [0, 0, depth, z], [0, 0, 0, 1]]


def rotation(yaw, pitch):
    """About z, which is up, and then about x."""
    c, s, d, t = math.cos(yaw), math.sin(yaw), math.cos(pitch), math.sin(pitch)
    return [[c, -s, 0, 0], [d * s, d * c, -t, 0], [t * s, t * c, d, 0], [0, 0, 0, 1]]


def orbit(yaw, tilt, distance):
    """The view of the origin from that far, and that many radians from straight above."""
    return product(placement((0, 0, -distance)), rotation(yaw, -tilt))


def perspective(zoom, near, far):
    return [[zoom, 0, 0, 0], [0, zoom, 0, 0], [0, 0, (far + near) / (near - far), 2 * far * near / (near - far)],
            [0, 0, -1, 0]]


def orthographic(zoom, near, far):
    return placement((0, 0, (far + near) / (near - far)), (zoom, zoom, 2 / (near - far)))
