"""A million small triangles at 1280x720, with a translucent surface coloured by cell, wide lines and text."""

import re

import numpy
import pyvista

from . import Scene

POINTS_PER_SIDE = 708


def create() -> Scene:
    axis = numpy.linspace(-5, 5, POINTS_PER_SIDE)
    east, north = numpy.meshgrid(axis, axis)
    distance = numpy.hypot(east, north)
    height = numpy.cos(3 * distance) / (1.2 + 0.3 * distance)
    ripples = pyvista.StructuredGrid(east, north, height)
    drop = pyvista.Sphere(radius=1.25, center=(0, 0, 2.5))

    view = pyvista.Plotter(off_screen=True, window_size=[1280, 720])
    view.add_mesh(ripples, scalars=height.ravel(order="F"), smooth_shading=True)
    view.add_mesh(drop, scalars=drop.cell_centers().points[:, 2], opacity=0.5, show_scalar_bar=False)
    view.add_mesh(pyvista.Box(bounds=(-5, 5, -5, 5, -1, 4)), style="wireframe", line_width=4)
    return scene_of(view)


def scene_of(view: pyvista.Plotter) -> Scene:
    view.ren_win.SetMultiSamples(4)  # VTK asks for 8, which llvmpipe lacks
    view.show(auto_close=False)

    def render() -> object:
        view.render()
        return view.screenshot()

    return Scene(render, re.findall(r"renderer string: +(.*)", view.ren_win.ReportCapabilities())[0])
