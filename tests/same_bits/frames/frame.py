"""Puts a scene together, and orders the passes of its frames."""

import struct

from ..stream import floats
from . import shaders
from .buffers import Buffer
from .matrices import orbit, orthographic, packed, perspective, placement, product
from .meshes import Mesh
from .models import Model
from .picture import Picture
from .shadows import ShadowMap
from .stage import Stage

IDENTITY = placement((0, 0, 0))


class View:
    def __init__(self, scene, tilt, distance, near):
        self.placement = orbit(scene.real(0, 6), tilt, distance)
        zoom, far = scene.one_of([1, 1.5, 1.5, 2, 2, 2, 2.5, 3, 9]), scene.one_of([14, 14, 100, distance + 0.5])
        self.projection = perspective(zoom, near, far) if scene.chance(0.75) else orthographic(zoom / 6, near, far)
        self.combined = packed(product(self.projection, self.placement))

    def load(self, scene):
        scene.MatrixMode("PROJECTION")
        scene.LoadMatrixf(packed(self.projection))
        scene.MatrixMode("MODELVIEW")
        scene.LoadMatrixf(packed(self.placement))
        scene.ClipPlane("CLIP_PLANE0", struct.pack("<4d", 1, 0.3, -0.4, 0.6))


class Light:
    def __init__(self, scene, shadow_map, layer):
        self.scene, self.map, self.layer = scene, shadow_map, layer
        self.move()

    def move(self):
        self.view = View(self.scene, self.scene.real(0, 0.9), self.scene.real(4, 7), 2)
        # A small bias keeps a surface out of its own shadow.
        depth = (0.504, -0.5) if self.map.is_reversed else (0.496, 0.5)
        bias = placement((0.5, 0.5, depth[0]), (0.5, 0.5, depth[1]))
        self.to_shadow = packed(product(bias, self.view.projection, self.view.placement))


class World:
    def __init__(self, scene):
        self.scene, self.picture = scene, Picture(scene)
        scene.picture = self.picture
        self.set_up_state()
        sampler, compares = scene.one_of(["2D"] * 8 + ["2DArray", "Cube"]), scene.chance(0.7)
        first = ShadowMap(scene, sampler, compares)
        self.lights = [Light(scene, first, 0)]
        if scene.chance():
            second = first if scene.chance(0.6) else ShadowMap(scene, sampler, compares)
            self.lights.append(Light(scene, second, scene.below(3) * (sampler != "2D")))
        styles = [None if sampler == "2D" and scene.chance(0.45) else shaders.programs(scene, first)
                  for _ in range(1 + scene.chance(0.3))]
        self.meshes = [Mesh(scene, "grid")]
        self.meshes += [Mesh(scene, scene.one_of("sphere sphere soup grid")) for _ in range(1 + scene.below(2))]
        self.models = [Model(scene, scene.one_of(self.meshes[1:]), scene.one_of(styles), False)
                       for _ in range(2 + scene.below(3))]
        self.models.insert(scene.below(3), Model(scene, self.meshes[0], styles[0], True))
        # Most scenes are calm, so that what the driver keeps lives long enough to be used.
        self.unrest = scene.one_of([0, 0.1, 0.1, 0.3, 0.6])
        self.query_rate = scene.one_of([0, 0, 0.1, 0.3])
        self.has_prepass, self.has_stencil = scene.chance(0.25), scene.chance(0.2)
        self.has_coverage = self.picture.samples and scene.chance(0.1)
        self.has_alpha_test = scene.chance(0.35)
        self.later_test = scene.one_of("LEQUAL LEQUAL EQUAL")
        self.factors = scene.one_of([("ONE", "ONE")] * 3 + [("SRC_ALPHA", "ONE_MINUS_SRC_ALPHA")])

    def set_up_state(self):
        scene = self.scene
        for capability in "DEPTH_TEST LIGHT0 COLOR_MATERIAL NORMALIZE".split():
            scene.Enable(capability)
        for axis in "STRQ":
            scene.TexGeni(axis, "TEXTURE_GEN_MODE", "EYE_LINEAR")
            scene.Enable(f"TEXTURE_GEN_{axis}")
        scene.AlphaFunc("GREATER", 0.2)
        scene.ColorMaterial("FRONT", "AMBIENT_AND_DIFFUSE")
        scene.Materialfv("BACK", "DIFFUSE", floats(0.9, 0.3, 0.1, 1))
        scene.Materialfv("FRONT", "SPECULAR", floats(0.15, 0.15, 0.15, 1))
        scene.Materialf("FRONT", "SHININESS", 20)
        scene.Lightfv("LIGHT0", "DIFFUSE", floats(0.35, 0.35, 0.3, 1))
        scene.LightModeli("LIGHT_MODEL_COLOR_CONTROL", scene.one_of("SINGLE_COLOR SEPARATE_SPECULAR_COLOR"))
        scene.switch("DEPTH_CLAMP", scene.chance(0.1))
        scene.switch("TEXTURE_CUBE_MAP_SEAMLESS", scene.chance())
        scene.ProvokingVertex(scene.one_of("FIRST_VERTEX_CONVENTION LAST_VERTEX_CONVENTION"))
        if scene.chance(0.1):
            scene.ClipControl(scene.one_of("LOWER_LEFT UPPER_LEFT"), scene.one_of("ZERO_TO_ONE NEGATIVE_ONE_TO_ONE"))
        self.block = Buffer(scene, lambda: floats(*scene.reals(32, -1, 1)), 16, holds_floats=True)
        scene.BindBufferBase("UNIFORM_BUFFER", 0, self.block.name)
        self.heights = scene.new_name()
        self.change_heights(is_new=True)

    def change_heights(self, is_new=False):
        scene = self.scene
        scene.ActiveTexture("TEXTURE1")
        scene.BindTexture("TEXTURE_2D", self.heights)
        if is_new or scene.chance(0.3):
            scene.TexImage2D("TEXTURE_2D", 0, "RGBA8", 4, 4, 0, "RGBA", "UNSIGNED_BYTE", scene.noise(64))
            scene.TexParameteri("TEXTURE_2D", "TEXTURE_MIN_FILTER", "LINEAR")
        else:
            scene.TexSubImage2D("TEXTURE_2D", 0, 0, 0, 4, 3, "RGBA", "UNSIGNED_BYTE", scene.noise(48))
        scene.ActiveTexture("TEXTURE0")

    def change_an_input(self):
        self.scene.one_of([mesh.change for mesh in self.meshes] * 2 + [self.block.change, self.change_heights])()

    def between_passes(self, light):
        scene = self.scene
        while scene.chance(self.unrest):
            scene.one_of([self.change_an_input] * 4 + [light.map.disturb] * 2 + [scene.Flush])()

    def draw_models(self, models, view, light=None, sets_faces=True):
        scene = self.scene
        for model in models:
            if scene.chance(self.unrest / 15):
                self.change_an_input()
            if sets_faces:
                scene.set_faces(model.culled, model.offset)
            conditions = [query for target, query in scene.queries if "SAMPLES" in target]
            if conditions and scene.chance(0.1):
                scene.BeginConditionalRender(conditions[-1], "QUERY_WAIT")
                model.draw(view, light)
                scene.EndConditionalRender()
                continue
            with scene.maybe_query(self.query_rate / (1 if sets_faces else 4)):
                model.draw(view, light)

    def shadow_pass(self, light, clears=True):
        light.map.begin_pass(light.layer, clears)
        light.view.load(self.scene)
        casters = [model for model in self.models if self.scene.chance(0.9 if clears else 0.4)]
        self.draw_models(casters, light.view, sets_faces=False)
        self.between_passes(light)

    def begin_camera_pass(self, is_first):
        scene = self.scene
        scene.BindFramebuffer("FRAMEBUFFER", self.picture.drawn)
        scene.Viewport(*self.viewport)
        scene.DepthRange(0, 1)
        scene.ColorMask(True, True, True, True)
        scene.Scissor(*self.scissor or self.viewport)
        scene.switch("SCISSOR_TEST", self.scissor)
        self.camera.load(scene)
        if is_first:
            scene.ClearColor(*scene.reals(4, 0, 0.3))
            scene.ClearDepth(scene.one_of([1] * 9 + [0.97]))
            scene.Clear(scene.one_of(["COLOR_BUFFER_BIT|DEPTH_BUFFER_BIT|STENCIL_BUFFER_BIT"] * 12
                                     + ["DEPTH_BUFFER_BIT", "COLOR_BUFFER_BIT"]))
            scene.DepthFunc("LESS")
        if is_first and self.has_prepass:
            scene.ColorMask(False, False, False, False)
            self.draw_models(self.models, self.camera)
            scene.ColorMask(True, True, True, True)
        if self.has_prepass or not is_first:
            scene.DepthFunc(self.later_test)

    def lit_pass(self, light, is_first):
        scene = self.scene
        self.begin_camera_pass(is_first)
        scene.BindTexture(light.map.target, light.map.texture)
        scene.Lightfv("LIGHT0", "POSITION", floats(*light.view.placement[2][:3], 0))
        for axis, row in zip("STRQ", IDENTITY):
            scene.TexGenfv(axis, "EYE_PLANE", floats(*row))
        scene.MatrixMode("TEXTURE")
        scene.LoadMatrixf(light.to_shadow)
        scene.MatrixMode("MODELVIEW")
        scene.BlendFunc(*self.factors)
        if self.has_stencil:
            scene.StencilFunc(*(("ALWAYS", 0, 255) if is_first else ("EQUAL", 1, 1)))
            scene.StencilOp("KEEP", scene.one_of("KEEP KEEP INCR"), "INCR" if is_first else "KEEP")
        switches = {"LIGHTING": True, "TEXTURE_2D": True, "BLEND": not is_first, "STENCIL_TEST": self.has_stencil,
                    "SAMPLE_ALPHA_TO_COVERAGE": self.has_coverage, "ALPHA_TEST": self.has_alpha_test}
        for capability, is_on in switches.items():
            scene.switch(capability, is_on)
        scene.DepthMask(is_first or scene.chance())
        self.draw_models(self.models, self.camera, light)
        scene.DepthMask(True)
        for capability in switches:
            scene.switch(capability, False)

    def frame(self, number):
        scene, (width, height) = self.scene, self.picture.size
        distance = scene.one_of([4, 5, 5, 5, 6, 7, 3, 1])
        self.camera = View(scene, scene.real(0.2, 1.5), distance, scene.one_of([0.05, 0.5, 0.5]))
        self.viewport = scene.one_of([(0, 0, width, height)] * 8 + [scene.box((width, height)), (-30, -9, 200, 170)])
        self.scissor = scene.box((width, height)) if scene.chance(0.12) else None
        for model in self.models:
            if scene.chance(0.7):
                model.move()
        # A map that is not drawn again is sampled in new places, after its meshes have moved or changed.
        redrawn = [light for light in self.lights if number == 0 or scene.chance(0.75)]
        share_an_image = len({(light.map, light.layer) for light in self.lights}) < len(self.lights)
        maps_come_first = not share_an_image and scene.chance()
        for light in redrawn:
            if scene.chance():
                light.move()
            if maps_come_first:
                self.shadow_pass(light)
        for light in self.lights:
            if light in redrawn and not maps_come_first:
                self.shadow_pass(light)
            if scene.chance(self.unrest / 3):
                self.shadow_pass(light, clears=False)
            self.lit_pass(light, light is self.lights[0])
            self.between_passes(light)
        if scene.chance(0.9):
            self.picture.read()
        if scene.chance():
            scene.read_queries()


def frame_scene(name):
    """The lines of the scene that has this name as its seed."""
    scene = Stage(name)
    world = World(scene)
    for number in range(4 + scene.below(3)):
        world.frame(number)
    world.picture.read()
    scene.read_queries()
    if scene.chance(0.2):
        world.lights[0].map.read()
    return "\n".join(scene.lines) + "\n"
