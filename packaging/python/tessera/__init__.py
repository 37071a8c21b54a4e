"""Tessera, an OpenGL driver for machines without graphics hardware. Call activate() before importing a GL client."""

from ._activation import COMMAND, ActivationError, activate
from ._info import Info, info

__all__ = ["COMMAND", "ActivationError", "Info", "activate", "info"]
