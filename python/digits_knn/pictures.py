"""Pictures of one digit, read as MNIST-like images.

Pillow decodes a picture and reduces it to a small grey one; the core finds the digit in that.
Only `read_picture` imports numpy, which takes longer than reading a picture does.
"""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, cast

from PIL import Image, ImageOps, ImageStat, UnidentifiedImageError

from digits_knn import _core, process
from digits_knn.samples import DIGIT_SHAPE

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

MAX_PIXELS = 250_000_000
"""Larger pictures are refused from their header. Phone cameras reach 200 megapixels."""

# Pictures are reduced to between this size and twice it, which keeps a small digit legible.
_WORKING_SIZE = 768

if process.is_command:
    # Phone photos now exceed Pillow's limit. It warns above this, and refuses above twice this.
    Image.MAX_IMAGE_PIXELS = MAX_PIXELS // 2
    warnings.filterwarnings("ignore", module="PIL")


def read_picture(source: str | os.PathLike[str] | Image.Image | NDArray[Any]) -> NDArray[np.uint8]:
    """Read a picture of one digit as an image like MNIST's.

    The ink may be dark or light, of any colour and width, and anywhere in the picture.

    Parameters
    ----------
    source : path, PIL.Image.Image or ndarray
        A file in any format that Pillow opens, an image, or an array of shape (height, width) or
        (height, width, channels): grey, grey and alpha, RGB or RGBA.

    Returns
    -------
    ndarray of shape (28, 28) and dtype uint8
        The digit, bright on black, fitted to 20x20 and centred by mass.

    Raises
    ------
    ValueError
        If the picture is blank, damaged, not a picture, or larger than `MAX_PIXELS` or than
        Pillow allows.
    OSError
        If the file cannot be opened.
    """
    import numpy as np

    if isinstance(source, np.ndarray):
        source = _from_array(source)
    return np.frombuffer(picture_bytes(source), np.uint8).reshape(DIGIT_SHAPE).copy()


def picture_bytes(source: str | os.PathLike[str] | Image.Image) -> bytes:
    """Do what `read_picture` does without numpy, and return the 784 pixels row by row."""
    if isinstance(source, Image.Image):
        name = getattr(source, "filename", "") or "picture"
        with _refusing(name):
            image = _reduced(source)
    else:
        name = os.fspath(source)
        image = decode(name)
    for grey in _greys(image):
        if digit := _core.normalise_picture(grey.tobytes(), grey.width):
            return digit
    raise ValueError(f"{name}: blank picture: no digit stands out from the background")


def decode(path: str) -> Image.Image:
    """An upright copy of a file's picture, of about the working size, in mode L, RGB or RGBA."""
    try:
        file = open(path, "rb")  # noqa: SIM115 (only a failure to open is an OSError)
    except OSError as error:
        raise type(error)(f"{path}: {error.strerror}") from None
    with file, _refusing(path):
        image = Image.open(file)
        if image.width * image.height > MAX_PIXELS:
            raise Image.DecompressionBombError
        step = max(image.size) // _WORKING_SIZE or 1
        image.draft(None, (image.width // step or 1, image.height // step or 1))
        return _reduced(image)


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


def _reduced(image: Image.Image) -> Image.Image:
    """Return an upright copy of about the working size, in mode L, RGB or RGBA."""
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
    image = image.reduce(max(image.size) // _WORKING_SIZE or 1)
    # Damaged EXIF data is no reason to refuse sound pixels.
    with suppress(Exception):
        ImageOps.exif_transpose(image, in_place=True)
    return image


def _greys(image: Image.Image) -> Iterator[Image.Image]:
    """Yield the grey pictures in which the digit may show, the likeliest first."""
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
        yield from image.split()[:3]


def _is_sheet(alpha: Image.Image) -> bool:
    """Tell paper from strokes: the middle of what is visible has no holes."""
    if not (box := alpha.getbbox()):
        return False
    left, top, right, bottom = box
    across, down = (right - left) // 4, (bottom - top) // 4
    middle = alpha.crop((left + across, top + down, right - across, bottom - down))
    return not any(middle.histogram()[:128])
