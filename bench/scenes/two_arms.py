"""The MJCF of two robot arms over a table, with 60,000 triangles, three lights and one 4096x4096 shadow map.

The meshes resemble those that CAD programs export. A few long triangles cover most of each link, and nearly all the
others are slivers, smaller than a pixel, in its bolts.
"""

import math
import random
from dataclasses import dataclass

Point = tuple[float, float, float]
BOLT_SIDES = 24
TEXTURE_SIDE = 2048


@dataclass(frozen=True)
class Prism:
    """With chamfered ends. Lengths are in millimetres."""

    centre: Point
    size: Point
    axis: int = 0
    sides: int = 4


@dataclass(frozen=True)
class Link:
    name: str
    offset: str  # from the link before, in metres
    hinge: str
    triangles: int
    prisms: list[Prism]


LINKS = [
    Link("base", "0 0 0", "", 2000, [Prism((0, 0, 9), (200, 200, 18), 2, 8), Prism((0, 0, 45), (130, 130, 62), 2, 64),
                                     Prism((-130, 0, 22), (120, 95, 44), 2)]),
    Link("shoulder", "0 0 .08", "0 0 1", 1300,
         [Prism((0, 0, 3), (120, 120, 10), 2, 48), Prism((0, 0, 36), (44, 92, 56), 1)]),
    Link("upper_arm", "0 0 .05", "0 1 0", 2100,
         [Prism((0, 0, 150), (24, 40, 260), 2), Prism((0, 0, 14), (40, 104, 50), 1),
          Prism((25, 0, 295), (95, 90, 40), 1)]),
    Link("forearm", ".06 0 .3", "0 1 0", 1000, [Prism((120, 0, 0), (160, 36, 24)), Prism((18, 0, 0), (60, 100, 36))]),
    Link("roll", ".2 0 0", "1 0 0", 2000,
         [Prism((28, 0, 0), (56, 70, 44)), Prism((85, 0, 0), (62, 48, 36)), Prism((0, 0, 0), (12, 44, 44), 0, 48)]),
    Link("wrist", ".1 0 0", "0 1 0", 1400, [Prism((32, 0, 8), (72, 48, 50))]),
    Link("motor", ".07 0 0", "1 0 0", 9000, [Prism((20, 0, 4), (40, 52, 38))]),
    Link("rail", ".05 0 0", "", 7600,
         [Prism((0, 0, 0), (10, 140, 66), 1), Prism((16, 0, 24), (10, 150, 10), 1, 32),
          Prism((16, 0, -24), (10, 150, 10), 1, 32), Prism((8, 70, 0), (34, 8, 66)),
          Prism((8, -70, 0), (34, 8, 66)), Prism((-18, 0, 24), (44, 90, 10))]),
    Link("crank", ".012 0 0", "", 600, [Prism((0, 0, 0), (5, 54, 19), 0, 32)]),
    Link("left_finger", ".01 .02 0", "", 1700, [Prism((8, 0, 0), (22, 20, 60)), Prism((55, 0, 0), (84, 10, 26))]),
    Link("right_finger", "0 -.04 0", "", 1700, [Prism((8, 0, 0), (22, 20, 60)), Prism((55, 0, 0), (84, 10, 26))]),
]

WORLD = """
<mujoco>
  <visual><map znear=".1"/><headlight ambient=".4 .4 .4"/></visual>
  <statistic extent="1.65" center="-.1 0 0"/>
  <default>
    <geom contype="0" conaffinity="0"/>
    <light directional="true" diffuse=".3 .3 .3" specular=".3 .3 .3"/>
  </default>
  <asset>{assets}</asset>
  <worldbody>
    <light pos="1 -1.6 1" dir="-1 1 -1"/>
    <light pos="-1 -1.6 1" dir="1 1 -1" castshadow="false"/>
    <light pos="0 .4 1" dir="0 -1 -1" castshadow="false"/>
    <camera name="side" pos="0 -.6 .6" xyaxes="1 0 0 0 1 1" fovy="78"/>
    <geom type="mesh" mesh="table" material="table"/>
    <geom type="box" size=".02 .02 .02" pos=".15 -.1 .02" material="cube"/>
    <body pos="-.47 -.1 0">{left}</body>
    <body pos=".47 -.1 0" euler="0 0 180">{right}</body>
  </worldbody>
</mujoco>
"""
COLOURS = {"table": ".2 .2 .2", "cube": ".1 .5 .9", "left": ".5 .5 .5", "right": ".5 .5 .5"}


class Mesh:
    def __init__(self) -> None:
        self.vertices: list[float] = []
        self.faces: list[int] = []

    def add(self, prism: Prism, chamfer: float = 2) -> None:
        along, across, up = ((prism.axis + step) % 3 for step in range(3))
        first, sides = len(self.vertices) // 3, prism.sides
        rings = [(-1, chamfer, 0), (-1, 0, chamfer), (1, 0, chamfer), (1, chamfer, 0)] if chamfer else [
            (-1, 0, 0), (1, 0, 0)]
        for end, narrowing, shortening in rings:
            for side in range(sides):
                angle, reach = math.tau * (side + 0.5) / sides, 1 / math.cos(math.pi / sides)
                point = list(prism.centre)
                point[along] += end * (prism.size[along] / 2 - shortening)
                point[across] += reach * math.cos(angle) * (prism.size[across] / 2 - narrowing)
                point[up] += reach * math.sin(angle) * (prism.size[up] / 2 - narrowing)
                self.vertices += point
        last = first + sides * (len(rings) - 1)
        for ring in range(first, last, sides):
            for side in range(sides):
                here, beside = ring + side, ring + (side + 1) % sides
                self.faces += [here, beside, beside + sides, here, beside + sides, here + sides]
        for side in range(1, sides - 1):
            self.faces += [first, first + side + 1, first + side]
        for side in range(1, sides - 1):
            self.faces += [last, last + side, last + side + 1]

    def element(self, name: str) -> str:
        vertices, faces = " ".join(f"{value / 1000:.6f}" for value in self.vertices), " ".join(map(str, self.faces))
        return f'<mesh name="{name}" vertex="{vertices}" face="{faces}"/>'


def _bolt(prism: Prism, chance: random.Random) -> Prism:
    """Sunk into one of the prism's faces."""
    axis = chance.randrange(3) if prism.sides == 4 else prism.axis
    centre = [middle + size * chance.uniform(-0.35, 0.35) for middle, size in zip(prism.centre, prism.size)]
    size = [chance.uniform(2, 6)] * 3
    size[axis] = chance.uniform(2, 9)
    centre[axis] = prism.centre[axis] + chance.choice([-1, 1]) * ((prism.size[axis] - size[axis]) / 2 + 1)
    return Prism((centre[0], centre[1], centre[2]), (size[0], size[1], size[2]), axis, BOLT_SIDES)


def _link_mesh(link: Link, detail: int) -> str:
    mesh, chance = Mesh(), random.Random(link.name)
    for prism in link.prisms:
        mesh.add(prism)
    while len(mesh.faces) // 3 + 2 * BOLT_SIDES < detail * link.triangles:
        mesh.add(_bolt(chance.choice(link.prisms), chance), chamfer=0)
    return mesh.element(link.name)


def _arm(material: str) -> str:
    bodies = [f'<body pos="{link.offset}">' + f'<joint axis="{link.hinge}"/>' * bool(link.hinge)
              + f'<geom type="mesh" mesh="{link.name}" material="{material}"/>' for link in LINKS]
    return "".join(bodies) + "</body>" * len(bodies)


def _material(name: str, is_textured: bool) -> str:
    if not is_textured:
        return f'<material name="{name}" rgba="{COLOURS[name]} 1" specular=".5" shininess=".5"/>'
    return f"""<texture name="{name}" type="2d" builtin="checker" rgb1="{COLOURS[name]}" rgb2=".4 .35 .3" mark="random"
                        markrgb=".8 .8 .8" random=".05" width="{TEXTURE_SIDE}" height="{TEXTURE_SIDE}"/>
               <material name="{name}" texture="{name}" texrepeat="2 2"/>"""


def model_text(detail: int = 1, is_textured: bool = False) -> str:
    """`detail` multiplies the triangles. With textures, each of the four materials has its own."""
    table = Mesh()
    table.add(Prism((0, 0, -15), (1220, 760, 30)), chamfer=0)
    assets = [table.element("table"), *(_link_mesh(link, detail) for link in LINKS)]
    assets += [_material(name, is_textured) for name in COLOURS]
    return WORLD.format(assets="".join(assets), left=_arm("left"), right=_arm("right"))
