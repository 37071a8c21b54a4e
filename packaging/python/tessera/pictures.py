"""Compares pictures with stored ones. It needs NumPy and Pillow."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from ._info import info


@dataclass
class PictureAssertion:
    folder: Path
    test: str
    updates: bool
    unnamed: int = 0

    def __call__(self, picture: Any, name: str | None = None, *, tolerance: int = 0, share: float = 0.0) -> None:
        """Fails if more than `share` of the pixels differ by more than `tolerance` levels of 255 in a channel.

        `picture` is a Pillow image, a file's path, or an array of rows from the top: bytes, or floats from 0 to 1.
        """
        __tracebackhide__ = True  # noqa: F841
        stem = self._stem(name)
        stored, actual, difference = (self.folder / f"{stem}{ending}.png" for ending in ("", ".actual", ".diff"))
        image = _as_image(picture)
        self.folder.mkdir(parents=True, exist_ok=True)
        for stale in (actual, difference):
            stale.unlink(missing_ok=True)

        if self.updates:
            if not stored.exists() or _complaint(image, stored, 0, 0.0, None):
                image.save(actual)
                actual.replace(stored)
        elif complaint := _complaint(image, stored, tolerance, share, difference):
            image.save(actual)
            raise AssertionError(f"{complaint}\nThe new picture is {actual}. --update-pictures stores it.\n"
                                 f"The renderer is {info().renderer or 'unknown'}.")

    def _stem(self, name: str | None) -> str:
        if name is not None:
            if os.sep in name:
                raise ValueError(f"a picture's name cannot have a slash: {name}")
            return f"{self.test}.{name}"
        self.unnamed += 1
        return self.test if self.unnamed == 1 else f"{self.test}.{self.unnamed}"


def _as_image(picture: Any) -> Image.Image:
    if isinstance(picture, (str, os.PathLike)):
        with Image.open(picture) as image:
            return _as_image(image)
    if isinstance(picture, Image.Image) and picture.mode[0] not in "IF":
        return picture.convert("RGB" if picture.mode == "RGB" else "RGBA")
    array = np.asarray(picture)
    if array.dtype.kind in "fb":
        array = np.round(array * 255.0)
    if array.size == 0 or not (array.ndim == 2 or array.shape[2:] in ((1,), (3,), (4,))):
        raise ValueError(f"a picture has rows, columns and 1, 3 or 4 channels, and this has the shape {array.shape}")
    # Clipping would let different pictures pass for the same.
    if not ((array >= 0) & (array <= 255)).all():
        raise ValueError("a picture's values are bytes, or floats from 0 to 1: scale it to that range")
    return Image.fromarray(array.astype(np.uint8).reshape(array.shape[:2] if array.shape[2:] == (1,) else array.shape))


def _complaint(image: Image.Image, stored: Path, tolerance: int, share: float, difference: Path | None) -> str | None:
    try:
        expected = _as_image(stored)
    except OSError as error:
        return f"{stored} cannot be read: {error}" if stored.exists() else f"There is no stored picture {stored}."
    if expected.size != image.size:
        return "The picture is {}x{}, and {} is {}x{}.".format(*image.size, stored, *expected.size)
    new, old = (np.asarray(each.convert("RGBA"), dtype=np.int16) for each in (image, expected))
    levels = np.abs(new - old).max(axis=2)
    differs = levels > tolerance
    if differs.mean() <= share:
        return None
    if difference:
        shown = np.repeat(np.asarray(expected.convert("L"))[:, :, None] // 3, 3, axis=2)
        shown[differs] = (255, 0, 0)
        Image.fromarray(shown).save(difference)
    return (f"{differs.sum()} of {differs.size} pixels differ from {stored}, by up to {levels.max()} levels. "
            f"They are red in {difference}.")
