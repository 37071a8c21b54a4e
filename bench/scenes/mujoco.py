"""A robot camera's view at 256x256: fixed function, display lists, multisampling, a shadow map and a mirror floor."""

import colorsys
import math

import mujoco

from . import Scene, current_renderer

SHAPES = ["capsule", "sphere", "cylinder", "box", "ellipsoid"]
GEOMS = 30

WORLD = """
<mujoco>
  <asset>
    <texture type="skybox" builtin="gradient" rgb1=".7 .8 .9" rgb2=".1 .1 .2" width="256" height="1536"/>
    <texture name="tiles" type="2d" builtin="checker" rgb1=".5 .45 .4" rgb2=".3 .27 .25" width="512" height="512"/>
    <material name="polished" texture="tiles" texrepeat="5 5" reflectance=".25"/>
  </asset>
  <worldbody>
    <light pos="-1 -1 3" dir=".3 .3 -1"/>
    <camera name="wrist" pos="0 -2.5 1.6" xyaxes="1 0 0 0 .5 .87"/>
    <geom type="plane" size="3 3 .1" material="polished"/>
    {geoms}
  </worldbody>
</mujoco>
"""


def geom(index: int) -> str:
    """On a spiral, with every sixth translucent."""
    angle, radius = 2.4 * index, 0.2 * math.sqrt(index + 0.5)
    position = f"{radius * math.cos(angle)} {radius * math.sin(angle)} {0.5 - 0.3 * index / GEOMS}"
    red, green, blue = colorsys.hsv_to_rgb(index / GEOMS, 0.6, 0.9)
    colour = f"{red} {green} {blue} {1 if index % 6 else 0.5}"
    shape = SHAPES[index % len(SHAPES)]
    return f'<geom type="{shape}" size=".1 .12 .07" pos="{position}" euler="{23 * index} 40 0" rgba="{colour}"/>'


def create() -> Scene:
    model = mujoco.MjModel.from_xml_string(WORLD.format(geoms="".join(map(geom, range(GEOMS)))))
    state = mujoco.MjData(model)
    mujoco.mj_forward(model, state)
    camera = mujoco.Renderer(model, height=256, width=256)
    camera.update_scene(state, camera="wrist")
    return Scene(camera.render, current_renderer())
