"""MuJoCo as robot learning uses it: small pictures, each of a new pose, and a new context for each episode."""

import math
import sys
from pathlib import Path

import mujoco
import numpy

from . import Scene, current_renderer, two_arms

HUMANOID = Path(sys.prefix, "share/mujoco/model/humanoid/humanoid.xml")
MOST_GEOMS = 2000


class Camera:
    """A context of its own. It draws several views into a grid of viewports, and reads them back at once.

    With `poses` it goes round that many, which it works out beforehand.
    """

    def __init__(self, model: mujoco.MjModel, width: int, height: int, views: int = 1, shadows: bool = True,
                 poses: int = 0) -> None:
        columns = math.ceil(math.sqrt(views))
        self._viewports = [mujoco.MjrRect(view % columns * width, view // columns * height, width, height)
                           for view in range(views)]
        self._whole = mujoco.MjrRect(0, 0, columns * width, math.ceil(views / columns) * height)
        self._pixels = numpy.empty((self._whole.height, self._whole.width, 3), numpy.uint8)
        model.vis.global_.offwidth, model.vis.global_.offheight = self._whole.width, self._whole.height

        self._model, self._state, self._pictures = model, mujoco.MjData(model), 0
        joints = numpy.flatnonzero(model.jnt_type == mujoco.mjtJoint.mjJNT_HINGE)
        self._phases, self._angles = joints, model.jnt_qposadr[joints]
        self._options, self._camera = mujoco.MjvOption(), mujoco.MjvCamera()
        self._camera.type, self._camera.fixedcamid = mujoco.mjtCamera.mjCAMERA_FIXED, model.camera("side").id
        self._scenes, self._is_posed = [mujoco.MjvScene(model, MOST_GEOMS) for _ in range(poses or 1)], poses != 0
        for pose, scene in enumerate(self._scenes):
            scene.flags[mujoco.mjtRndFlag.mjRND_SHADOW] = shadows
            self._pose(scene, pose)

        self._gl = mujoco.GLContext(self._whole.width, self._whole.height)
        self._gl.make_current()
        self._context = mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_100)
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)

    def _pose(self, scene: mujoco.MjvScene, number: int) -> None:
        model, state = self._model, self._state
        state.qpos[self._angles] = 0.4 * numpy.sin(0.37 * number + self._phases)
        mujoco.mj_kinematics(model, state)
        mujoco.mj_comPos(model, state)
        mujoco.mj_camlight(model, state)
        mujoco.mjv_updateScene(model, state, self._options, None, self._camera, mujoco.mjtCatBit.mjCAT_ALL, scene)

    def render(self) -> object:
        for viewport in self._viewports:
            scene = self._scenes[self._pictures % len(self._scenes)]
            if not self._is_posed:
                self._pose(scene, self._pictures)
            self._pictures += 1
            mujoco.mjr_render(viewport, scene, self._context)
        mujoco.mjr_readPixels(self._pixels, None, self._whole, self._context)
        return self._pixels[::-1]

    def close(self) -> None:
        self._context.free()
        self._gl.free()


def humanoid(views: int = 1) -> Scene:
    """Two shadow maps of 4096x4096 and a mirror floor, for 84x84 pixels."""
    return Scene(Camera(mujoco.MjModel.from_xml_path(str(HUMANOID)), 84, 84, views).render, current_renderer())


def arms(triangles: int = 1, pixels: int = 1) -> Scene:
    """The arguments are factors."""
    model, scale = mujoco.MjModel.from_xml_string(two_arms.model_text(triangles)), math.sqrt(pixels)
    return Scene(Camera(model, int(640 * scale), int(480 * scale)).render, current_renderer())


def small_arms() -> Scene:
    model = mujoco.MjModel.from_xml_string(two_arms.model_text())
    return Scene(Camera(model, 128, 128, shadows=False).render, current_renderer())


def reset() -> Scene:
    """A frame ends one context, makes another, uploads every mesh and four textures, and draws one picture."""
    model = mujoco.MjModel.from_xml_string(two_arms.model_text(is_textured=True))
    camera = Camera(model, 256, 256)

    def render() -> object:
        nonlocal camera
        camera.close()
        camera = Camera(model, 256, 256)
        return camera.render()

    return Scene(render, current_renderer())
