"""Filament, through Open3D at 1280x720: physically based spheres, a sun with shadows, ambient occlusion and a sky."""

import ctypes
import math

import numpy
import open3d

from . import Scene

BALLS = 16
GL_RENDERER = 0x1F01
rendering = open3d.visualization.rendering


def material(colour: list[float], metallic: float, roughness: float) -> object:
    record = rendering.MaterialRecord()
    record.shader, record.base_color = "defaultLit", [*colour, 1]
    record.base_metallic, record.base_roughness = metallic, roughness
    return record


def never_free(thing: object) -> None:
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(thing))


def renderer_on_glx() -> str:
    """Filament keeps its context on a thread of its own, so this asks another on the same screen."""
    window = open3d.visualization.Visualizer()
    window.create_window(width=64, height=64, visible=False)
    never_free(window)  # an X server resets when its last client leaves
    get_string = ctypes.CFUNCTYPE(ctypes.c_char_p, ctypes.c_uint)(("glGetString", ctypes.CDLL("libGL.so.1")))
    return str(get_string(GL_RENDERER).decode())


def create() -> Scene:
    renderer = renderer_on_glx()
    # Debian's Open3D lacks EGL. A window starts Filament on GLX, and OffscreenRenderer then uses that.
    application = open3d.visualization.gui.Application.instance
    application.initialize()
    application.create_window("", 64, 64)
    target = rendering.OffscreenRenderer(1280, 720)
    never_free(target)  # or it would end Filament before the window, which then crashes at exit on any driver
    world = target.scene
    floor = open3d.geometry.TriangleMesh.create_box(7, 7, 0.1).translate([-3.5, -3.5, -0.1])
    world.add_geometry("floor", floor.compute_triangle_normals(), material([0.6, 0.6, 0.55], 0, 0.8))
    for index in range(BALLS):
        share, radius = index / BALLS, 2.2 if index % 2 else 1.3
        ball = open3d.geometry.TriangleMesh.create_sphere(0.4, resolution=36).compute_vertex_normals()
        ball.translate([radius * math.cos(math.tau * share), radius * math.sin(math.tau * share), 0.4])
        world.add_geometry(f"ball {index}", ball, material([0.9 - 0.7 * share, 0.4, share], index % 2, 0.2 + share / 2))
    world.set_lighting(world.LightingProfile.MED_SHADOWS, [0.5, 0.4, -0.77])
    world.show_skybox(True)
    target.setup_camera(45, [0, 0, 0], [0, -5.5, 3], [0, 0, 1])
    return Scene(lambda: numpy.asarray(target.render_to_image()), renderer)
