"""80,000 triangles at 1280x720 in core profile, with metallic-roughness shading and a shadow map."""

import math

import numpy
import pyrender
import trimesh
from trimesh.transformations import euler_matrix, translation_matrix

from . import Scene, current_renderer

BALLS = 16


def add_ball(world: pyrender.Scene, index: int) -> None:
    """In two rings."""
    share = index / BALLS
    material = pyrender.MetallicRoughnessMaterial(
        baseColorFactor=[0.2, 0.4 + 0.5 * share, 0.9 - 0.6 * share, 1], metallicFactor=share, roughnessFactor=0.45
    )
    mesh = pyrender.Mesh.from_trimesh(trimesh.creation.icosphere(subdivisions=4, radius=0.4), material=material)
    angle, radius = 2 * math.pi * share, 1.9 if index % 2 else 1.15
    world.add(mesh, pose=translation_matrix([radius * math.cos(angle), radius * math.sin(angle), 0.55]))


def create() -> Scene:
    setattr(numpy, "infty", math.inf)  # which pyrender uses and NumPy 2 dropped

    world = pyrender.Scene(bg_color=[0.15, 0.12, 0.1, 1], ambient_light=[0.1, 0.1, 0.1])
    world.add(pyrender.Mesh.from_trimesh(trimesh.creation.box([5.2, 5, 0.1]), smooth=False))
    for index in range(BALLS):
        add_ball(world, index)
    world.add(pyrender.DirectionalLight(intensity=3), pose=euler_matrix(0.35, -0.45, 0))
    world.add(pyrender.PerspectiveCamera(yfov=0.8), pose=translation_matrix([0, 0, 6.6]))

    target = pyrender.OffscreenRenderer(1280, 720)
    target._platform.make_current()
    return Scene(lambda: target.render(world, pyrender.RenderFlags.SHADOWS_DIRECTIONAL)[0], current_renderer())
