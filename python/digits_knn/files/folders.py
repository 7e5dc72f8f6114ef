"""A folder of pictures with one subfolder for each label."""

import os
import re
from pathlib import Path

from PIL import Image

from digits_knn import _core
from digits_knn.files.labels import parse_labels
from digits_knn.pictures import decode, picture_bytes
from digits_knn.samples import DIGIT_SHAPE, Samples

# Formats in Pillow's table that it cannot decode by itself.
_UNREADABLE_FORMATS = {"BUFR", "EPS", "GRIB", "HDF5", "MPEG", "WMF"}


def read(folder: Path) -> Samples:
    paths = find_pictures(folder)
    if not paths:
        raise FileNotFoundError(
            f"{folder}: found neither idx files, such as train-images-idx3-ubyte, nor pictures"
        )
    loose = [path for path in paths if path.parent == folder]
    if 0 < len(loose) < len(paths):
        raise ValueError(f"{loose[0]}: the picture is not in a label's subfolder, as others are")
    names = [path.relative_to(folder).parts[0] for path in paths]
    if {"train", "test"} <= {name.removesuffix("ing") for name in names}:
        raise ValueError(f"{folder}: holds a training and a test set; name one of its subfolders")
    pixels = _ready_made(paths)
    if pixels:
        images = _core.Images(pixels, DIGIT_SHAPE)
    else:
        images = _core.Images(b"".join(map(picture_bytes, paths)), DIGIT_SHAPE, "ink")
    return Samples(str(folder), images, None if loose else parse_labels(names))


def _ready_made(paths: list[Path]) -> bytearray | None:
    """The pixels as they are, if every picture is already in MNIST's form."""
    pixels = bytearray()
    for path in paths:
        if (image := ready_made_bytes(path)) is None:
            return None
        pixels += image
    return pixels


def ready_made_bytes(path: Path) -> bytes | None:
    """The pixels of a picture that is already like MNIST's: 28x28, grey, and on black."""
    image = decode(os.fspath(path))
    if image.size != DIGIT_SHAPE or image.mode == "RGBA":
        return None
    pixels = image.convert("L").tobytes()
    is_grey = all(channel.tobytes() == pixels for channel in image.split())
    corners = (pixels[0], pixels[image.width - 1], pixels[-image.width], pixels[-1])
    return pixels if is_grey and min(corners) == 0 else None


def find_pictures(folder: Path) -> list[Path]:
    """List the pictures in and below `folder`, with `2.png` before `10.png`."""
    formats = Image.registered_extensions()
    readable = (Image.OPEN.keys() | {"MPO"}) - _UNREADABLE_FORMATS
    found: list[Path] = []
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith((".", "__MACOSX", "@eaDir"))]
        paths = (Path(parent, name) for name in files if not name.startswith("."))
        found += (path for path in paths if formats.get(path.suffix.lower()) in readable)
    return sorted(found, key=lambda path: ([_natural(part) for part in path.parts], path))


def _natural(name: str) -> list[str | int]:
    pieces = re.split(r"(\d+)", name.casefold())
    return [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)]
