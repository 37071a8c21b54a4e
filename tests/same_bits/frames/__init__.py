"""Random scenes of a few frames, for the shortcuts that keep work from one draw to the next or put it off.

Meshes are drawn again and again under changing matrices, first into shadow maps and then into a small picture.
Between any two passes, something that the earlier one read or wrote may be changed, deleted or read back.
"""

from .frame import frame_scene

__all__ = ["frame_scene"]
