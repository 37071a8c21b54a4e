"""Shaded volume rendering of a 96x96x96 field at 640x480: a long loop of 3D lookups for each pixel."""

import numpy
import pyvista

from . import Scene
from .vtk import scene_of

POINTS_PER_SIDE = 96


def create() -> Scene:
    axis = numpy.linspace(-1, 1, POINTS_PER_SIDE, dtype=numpy.float32)
    x, y, z = numpy.meshgrid(axis, axis, axis, indexing="ij")
    lattice = numpy.sin(7 * x) * numpy.cos(7 * y) + numpy.sin(7 * y) * numpy.cos(7 * z)
    field = pyvista.ImageData(dimensions=x.shape)
    field["density"] = ((2 + lattice) * numpy.exp(-1.2 * (x * x + y * y + z * z))).ravel(order="F")

    view = pyvista.Plotter(off_screen=True, window_size=[640, 480])
    volume = view.add_volume(field, mapper="gpu", opacity="sigmoid", shade=True, show_scalar_bar=False)
    volume.prop.interpolation_type = "linear"
    # Or VTK would take fewer samples on the slower driver.
    volume.mapper.SetAutoAdjustSampleDistances(False)
    view.camera.zoom(1.4)
    return scene_of(view)
