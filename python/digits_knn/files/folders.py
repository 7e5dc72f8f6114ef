"""A folder of pictures with one subfolder for each label."""

from pathlib import Path

from digits_knn import _core
from digits_knn.files.labels import parse_labels
from digits_knn.pictures import find_pictures, picture_bytes, ready_made_bytes
from digits_knn.samples import DIGIT_SHAPE, Samples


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
