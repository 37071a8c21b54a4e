"""Eevee at 640x360 with 4 samples: metal and plastic shapes on a textured floor, under two shadowed lights.

It runs inside Blender. Shaders are compiled in the first frame, which is not timed.
"""

import math
import tempfile

import bpy
import gpu
import numpy

from . import Scene

WIDTH, HEIGHT, SHAPES = 640, 360, 9
TARGA_HEADER_BYTES = 18


def paint(colour: tuple[float, float, float], inputs: dict[str, float], is_mottled: bool = False) -> None:
    """Gives the newest object a material."""
    material = bpy.data.materials.new("paint")
    material.use_nodes = True
    tree = material.node_tree
    surface = tree.nodes["Principled BSDF"]
    surface.inputs["Base Color"].default_value = (*colour, 1)
    for name, value in inputs.items():
        surface.inputs[name].default_value = value
    if is_mottled:
        tree.links.new(tree.nodes.new("ShaderNodeTexNoise").outputs["Color"], surface.inputs["Base Color"])
    bpy.context.object.data.materials.append(material)


def create() -> Scene:
    """From Blender's own start-up scene, which has a camera and a lamp."""
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    bpy.ops.mesh.primitive_plane_add(size=14, location=(0, 0, -0.8))
    paint((1, 1, 1), {"Roughness": 0.6}, is_mottled=True)
    for index in range(SHAPES):
        share = index / SHAPES
        add = bpy.ops.mesh.primitive_monkey_add if index % 3 else bpy.ops.mesh.primitive_uv_sphere_add
        add(location=(2.4 * math.cos(math.tau * share), 2.4 * math.sin(math.tau * share), 0), rotation=(0, 0, 1))
        bpy.context.object.scale = (0.7, 0.7, 0.7)
        bpy.ops.object.shade_smooth()
        paint((0.9 - 0.7 * share, 0.4, share), {"Metallic": index % 2, "Roughness": 0.2 + share / 2})
    bpy.ops.object.light_add(type="SUN", rotation=(0.7, 0.2, 0))
    bpy.context.object.data.energy = 2

    scene = bpy.context.scene
    scene.render.resolution_x, scene.render.resolution_y = WIDTH, HEIGHT
    scene.render.image_settings.file_format = "TARGA_RAW"
    scene.eevee.taa_render_samples = 4

    def render() -> object:
        bpy.ops.render.render()
        # A render's pixels can be had only through a file.
        with tempfile.NamedTemporaryFile(suffix=".tga") as file:
            bpy.data.images["Render Result"].save_render(file.name)
            pixels = numpy.fromfile(file.name, numpy.uint8, 4 * WIDTH * HEIGHT, offset=TARGA_HEADER_BYTES)
        return pixels.reshape(HEIGHT, WIDTH, 4)[::-1, :, 2::-1]

    render()
    return Scene(render, gpu.platform.renderer_get())
