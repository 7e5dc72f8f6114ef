"""Pictures, from their files to the writing in them.

Pillow decodes a picture and reduces it to a grey one; the core finds the writing in that. Only
arrays need numpy, whose import takes longer than reading a picture does.
"""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from math import isqrt
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, cast

from PIL import Image, ImageOps, ImageStat, UnidentifiedImageError

from digits_knn import _core, process

if TYPE_CHECKING:
    from numpy.typing import NDArray

Picture: TypeAlias = "str | os.PathLike[str] | Image.Image | NDArray[Any]"

MAX_PIXELS = 250_000_000
"""Larger pictures are refused from their header. Phone cameras reach 200 megapixels."""

# Pictures are reduced to between this and four times it, which keeps a full page legible.
_WORKING_PIXELS = 2_000_000
# A colour that varies by less holds only the paper's texture.
_VIVID = 80

if process.is_command:
    # Phone photos now exceed Pillow's limit. It warns above this, and refuses above twice this.
    Image.MAX_IMAGE_PIXELS = MAX_PIXELS // 2
    warnings.filterwarnings("ignore", module="PIL")


class Decoded(NamedTuple):
    name: str
    image: Image.Image
    """Upright, in mode L, RGB or RGBA, and perhaps reduced."""
    size: tuple[int, int]
    """That of the upright picture."""


class Page(NamedTuple):
    """The writing in a picture, not yet judged."""

    name: str
    sheet: _core.Sheet
    size: tuple[int, int]
    sheet_size: tuple[int, int]


def decode(source: Picture, pixels: int = _WORKING_PIXELS) -> Decoded:
    """A large picture is reduced, but not to fewer than so many pixels."""
    if not isinstance(source, str | os.PathLike):
        image = source if isinstance(source, Image.Image) else _from_array(source)
        name = getattr(source, "filename", "") or "picture"
        with _refusing(name):
            return _decoded(name, _reduced(image, pixels), image.size)
    name = os.fspath(source)
    try:
        file = open(name, "rb")  # noqa: SIM115 (only a failure to open is an OSError)
    except OSError as error:
        raise type(error)(f"{name}: {error.strerror}") from None
    with file, _refusing(name):
        image = Image.open(file)
        if image.width * image.height > MAX_PIXELS:
            raise Image.DecompressionBombError
        pages = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
        size, step = image.size, _step(image, pixels)
        image.draft(None, (image.width // step or 1, image.height // step or 1))
        decoded = _decoded(name, _reduced(image, pixels), size)
    if pages > 1:
        raise ValueError(f"{name}: the file has {pages} pages; save each as a picture of its own")
    return decoded


def find_writing(picture: Decoded, threads: int | None = None) -> Page:
    try:
        for grey in _greys(picture.image):
            if sheet := _core.find_sheet(grey.tobytes(), grey.width, threads):
                return Page(picture.name, sheet, picture.size, grey.size)
    except ValueError as refusal:
        raise ValueError(f"{picture.name}: {refusal}") from None
    raise ValueError(f"{picture.name}: blank picture: no writing stands out from the background")


def _decoded(name: str, image: Image.Image, stored: tuple[int, int]) -> Decoded:
    short, long = sorted(stored)
    return Decoded(name, image, (long, short) if image.width > image.height else (short, long))


def _step(image: Image.Image, pixels: int) -> int:
    return isqrt(image.width * image.height // pixels) or 1


@contextmanager
def _refusing(name: str) -> Iterator[None]:
    """Turn Pillow's many errors into a `ValueError` that names the picture."""
    try:
        yield
    except UnidentifiedImageError:
        raise ValueError(f"{name}: not a picture in a format that Pillow reads") from None
    except Image.DecompressionBombError:
        limit = min(MAX_PIXELS, 2 * (Image.MAX_IMAGE_PIXELS or MAX_PIXELS))
        whose = "" if limit == MAX_PIXELS else ", the limit that PIL.Image.MAX_IMAGE_PIXELS sets"
        raise ValueError(f"{name}: too large: over {limit / 10**6:g} megapixels{whose}") from None
    except MemoryError:
        raise
    except Exception as error:  # On damaged data its decoders raise almost any type.
        raise ValueError(f"{name}: damaged or cut short: {error}") from None


def _from_array(array: NDArray[Any]) -> Image.Image:
    import numpy as np

    if not isinstance(array, np.ndarray):
        raise TypeError(f"a picture is a path, an image or an array, not {type(array).__name__}")
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[:, :, 0]
    if array.ndim < 2 or array.shape[2:] not in ((), (2,), (3,), (4,)) or array.size == 0:
        raise ValueError(f"picture: expected (height, width[, 1 to 4 channels]), got {array.shape}")
    if array.dtype.kind not in "buif" or not np.isfinite(array).all():
        raise ValueError("picture: the pixels must be finite numbers")
    if array.dtype != np.uint8:
        values = array.astype(np.float64)
        low, high = min(values.min(), 0), values.max()
        array = ((values - low) * (255 / _full_scale(high - low))).round().astype(np.uint8)
    return Image.fromarray(array)


def _full_scale(highest: float) -> float:
    """Guess the value of white. Stretching the contrast would turn grain into ink."""
    return 1 if highest <= 1 else 255 if 16 < highest <= 255 else highest


def _reduced(image: Image.Image, pixels: int) -> Image.Image:
    """Return an upright copy of about so many pixels, in mode L, RGB or RGBA."""
    if 0 in image.size:
        return Image.new("L", (1, 1))
    if image.mode.startswith(("I", "F")):
        image = image.convert("F")
        low, high = cast("tuple[float, float]", image.getextrema())
        low = min(low, 0)
        gain = 255 / _full_scale(high - low)
        image = image.point(lambda value: (value - low) * gain).convert("L")
    elif image.has_transparency_data:
        image = image if image.mode == "RGBA" else image.convert("RGBA")
    elif image.mode not in ("L", "RGB"):
        image = image.convert("L" if image.mode == "1" else "RGB")
    image = image.reduce(_step(image, pixels))
    # Damaged EXIF data is no reason to refuse sound pixels.
    with suppress(Exception):
        ImageOps.exif_transpose(image, in_place=True)
    return image


def _greys(image: Image.Image) -> Iterator[Image.Image]:
    """Yield the grey pictures in which the writing may show, the likeliest first."""
    if image.mode == "RGBA":
        alpha = image.getchannel("A")
        if _is_sheet(alpha):
            grey = image.convert("L")
            paper = Image.new("L", image.size, ImageStat.Stat(grey, alpha).median[0])
            yield Image.composite(grey, paper, alpha)
        yield alpha
    yield image.convert("L")
    if image.mode != "L":
        # Ink as bright as its paper differs from it in one of the colours.
        for colour in image.split()[:3]:
            low, high = cast("tuple[int, int]", colour.getextrema())
            if high - low >= _VIVID:
                yield colour


def _is_sheet(alpha: Image.Image) -> bool:
    """Tell paper from strokes: the middle of what is visible has no holes."""
    if not (box := alpha.getbbox()):
        return False
    left, top, right, bottom = box
    across, down = (right - left) // 4, (bottom - top) // 4
    middle = alpha.crop((left + across, top + down, right - across, bottom - down))
    return not any(middle.histogram()[:128])
