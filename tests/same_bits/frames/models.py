"""A mesh in the world: where it is in each frame, and the state and program that draw it."""

from ..stream import floats
from .matrices import packed, placement, product, rotation


class Model:
    """`programs` is None for fixed function. The floor stays put, so that most pictures show a shadow."""

    def __init__(self, scene, mesh, programs, is_floor):
        self.scene, self.mesh, self.programs, self.is_floor = scene, mesh, programs, is_floor
        self.part = 0 if is_floor else scene.one_of([0, 0, 0, 1, 2])
        self.culled = scene.one_of([None, None, "BACK", "BACK"] + ["FRONT"] * (not is_floor))
        self.offset = scene.one_of([None] * 5 + [(scene.real(-2, 2), scene.real(-200, 200))])
        self.is_clipped, self.is_flat, self.is_two_sided = (scene.chance(p) for p in (0.15, 0.2, 0.25))
        self.polygon_mode = scene.one_of(["FILL"] * 60 + ["LINE", "POINT"])
        self.move()

    def move(self):
        scene = self.scene
        self.bend, self.table = floats(*scene.reals(4, -1, 1)), floats(*scene.reals(16, -1, 1))
        if self.is_floor:
            size = scene.one_of([3, 3, 5, 40])
            self.matrix = product(placement((0, 0, -1), (size, size, 0.5)), rotation(scene.real(0, 6), 0))
            return
        size = scene.one_of([0.5, 0.7, 0.9, 1.2] * 4 + [0.1, 0.03, 1e-4, 6, 300])
        reach = scene.one_of([1.3] * 6 + [4, 4, 12, 1e4])
        scale = [size * scene.one_of([1] * 12 + [-1, 0.05, 2, 0]) for _ in range(3)]
        position = (*scene.reals(2, -reach, reach), scene.real(0, reach))
        self.matrix = product(placement(position, scale), rotation(*scene.reals(2, 0, 6)))

    def draw(self, view, light=None):
        """Depth alone, unless there is a light."""
        scene = self.scene
        scene.use(*(self.programs[light is not None] if self.programs else ()))
        scene.LoadMatrixf(packed(product(view.placement, self.matrix)))
        scene.switch("CLIP_PLANE0", self.is_clipped)
        if self.programs:
            scene.set_uniform("Matrix4fv", "model", 1, False, packed(self.matrix))
            scene.set_uniform("Matrix4fv", "camera", 1, False, view.combined)
            scene.set_uniform("4fv", "bend", 1, self.bend)
            scene.set_uniform("4fv", "table", 4, self.table)
            if light:
                scene.set_uniform("Matrix4fv", "toShadow", 1, False, light.to_shadow)
                scene.set_uniform("1f", "layer", light.layer)
                scene.set_uniform("1f", "level", 0.7 * light.map.has_mipmaps)
        elif light:
            scene.ShadeModel("FLAT" if self.is_flat else "SMOOTH")
            scene.LightModeli("LIGHT_MODEL_TWO_SIDE", self.is_two_sided)
        if self.polygon_mode != "FILL":
            scene.PolygonMode("FRONT_AND_BACK", self.polygon_mode)
        self.mesh.draw(self.part)
        if self.polygon_mode != "FILL":
            scene.PolygonMode("FRONT_AND_BACK", "FILL")
        scene.switch("CLIP_PLANE0", False)
