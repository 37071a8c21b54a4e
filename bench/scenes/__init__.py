"""Scenes for the Python clients. Each runs on whichever driver libglvnd selects."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Scene:
    render: Callable[[], object]  # draws a frame and reads it back
    renderer: str


def current_renderer() -> str:
    from OpenGL import GL

    return str(GL.glGetString(GL.GL_RENDERER).decode())
