"""Draws a lit knot with shadows, a line, points and text with pygfx, and saves the picture: knot.py PNG"""

import sys

import numpy
import pygfx
from PIL import Image
from rendercanvas.offscreen import RenderCanvas

canvas = RenderCanvas(size=(480, 360))
renderer = pygfx.WgpuRenderer(canvas)
print(renderer.device.adapter.summary)

knot = pygfx.Mesh(pygfx.torus_knot_geometry(1, 0.3, 128, 24), pygfx.MeshStandardMaterial(color="#e83", roughness=0.4))
floor = pygfx.Mesh(pygfx.plane_geometry(8, 8), pygfx.MeshPhongMaterial(color="#89a"))
floor.local.z = -1.5
knot.cast_shadow = floor.receive_shadow = True
# Two, since on OpenGL wgpu takes an array of one shadow map for a plain texture.
suns = [pygfx.DirectionalLight(intensity=1.5, cast_shadow=True) for _ in range(2)]
for sun, east in zip(suns, (3, -6)):
    sun.local.position = (east, 4, 10)
    sun.shadow.camera.width = sun.shadow.camera.height = 10
angles = numpy.linspace(0, 2 * numpy.pi, 25, dtype=numpy.float32)
ring = pygfx.Geometry(positions=2.5 * numpy.stack([numpy.cos(angles), numpy.sin(angles), 0 * angles], axis=1))
label = pygfx.Text(text="Tessera", font_size=0.6, material=pygfx.TextMaterial(color="white"))
label.local.position = (0, -2, 1)

scene = pygfx.Scene()
scene.add(pygfx.Background.from_color("#123", "#468"), pygfx.AmbientLight(), *suns, knot, floor, label)
scene.add(pygfx.Line(ring, pygfx.LineMaterial(thickness=3)), pygfx.Points(ring, pygfx.PointsMaterial(9, color="#0f8")))
camera = pygfx.PerspectiveCamera(50)
camera.local.position = (0, -3, 7)
camera.look_at((0, 0, 0))
canvas.request_draw(lambda: renderer.render(scene, camera))
Image.fromarray(numpy.asarray(canvas.draw())).save(sys.argv[1])
