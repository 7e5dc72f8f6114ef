"""How pictures become images. The training set settles that, and queries follow it."""

import os
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from digits_knn import _core
from digits_knn.pictures import Page, decode, find_writing
from digits_knn.samples import DIGIT_SHAPE, Samples

_SAMPLED_IMAGES = 100


class Preparation(Enum):
    NORMALISE = auto()
    KEEP_ON_BLACK = auto()
    """Keep 28x28 grey pictures on black. Normalising makes any other picture one of those."""
    KEEP = auto()
    """Keep 28x28 grey pictures. No other could be made like the training images."""

    @staticmethod
    def like(training: Samples) -> "Preparation":
        if training.normalised or training.images.shape != list(DIGIT_SHAPE):
            return Preparation.NORMALISE
        numbers = range(0, len(training), len(training) // _SAMPLED_IMAGES + 1)
        on_black = sum(_core.is_on_black(training.drawable(number)[0]) for number in numbers)
        return Preparation.KEEP_ON_BLACK if 2 * on_black >= len(numbers) else Preparation.KEEP


class Prepared(NamedTuple):
    pixels: bytes
    page: Page | None
    """The writing that was normalised; None for a picture that was kept as it is."""

    @property
    def is_kept(self) -> bool:
        return self.page is None


def prepare(path: str | Path, how: Preparation) -> Prepared:
    name = os.fspath(path)
    try:
        picture = decode(name)
    except ValueError as error:
        raise ValueError(f"{error}; save it as a PNG or JPEG of ordinary size") from None
    grey = None if how is Preparation.NORMALISE else _grey_pixels(picture.image)
    if grey and (how is Preparation.KEEP or _core.is_on_black(grey)):
        return Prepared(grey, None)
    if how is Preparation.KEEP:
        raise ValueError(
            f"{name}: the training images are not on black, so no picture can be normalised to "
            "be like them; it must be 28x28 and grey"
        )
    page = find_writing(picture, threads=1)
    return Prepared(page.sheet.whole, page)


def read_pictures(paths: list[Path], training: Samples | None) -> tuple[_core.Images, bool]:
    """The images, and whether all were normalised. Without `training`, most of them decide."""
    how = Preparation.like(training) if training else Preparation.KEEP_ON_BLACK
    prepared = [prepare(path, how) for path in paths]
    if not training and 2 * sum(one.is_kept for one in prepared) <= len(paths):
        prepared = [
            prepare(path, Preparation.NORMALISE) if one.is_kept else one
            for path, one in zip(paths, prepared, strict=True)
        ]
    return to_images(prepared), not any(one.is_kept for one in prepared)


def to_images(prepared: list[Prepared]) -> _core.Images:
    """Pictures are ink, unless they were saved with only the values 0 and 1."""
    pixels = b"".join(one.pixels for one in prepared)
    images = _core.Images(pixels, DIGIT_SHAPE)
    return images if images.scale == "bits" else _core.Images(pixels, DIGIT_SHAPE, "ink")


def _grey_pixels(picture: Image.Image) -> bytes | None:
    """Those of a picture that is 28x28, grey and opaque."""
    if picture.size != DIGIT_SHAPE:
        return None
    first, *others = (channel.tobytes() for channel in picture.split())
    is_opaque = picture.mode != "RGBA" or min(others.pop()) == 255
    return first if is_opaque and all(other == first for other in others) else None
