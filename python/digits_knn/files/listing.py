"""Which files are single images, and finding them in folders."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import Literal, NamedTuple

from digits_knn import _core

Kind = Literal["picture", "bitmap"]

BITMAP_NAME = re.compile(r"(.+)_\d+\.txt", re.IGNORECASE)

_CLUTTER = (".", "__MACOSX", "@eaDir", "__pycache__")
# Those that Pillow cannot decode are here so that they are refused, not skipped.
_PICTURE_SUFFIXES = {".png", ".jpg", ".jpeg", ".heic", ".heif", ".avif", ".jxl", ".svg", ".dng"}
_PICTURE_SUFFIXES |= {".cr2", ".cr3", ".nef", ".arw", ".raf", ".orf", ".rw2"}
# These spare the import of Pillow.
_DATA_SUFFIXES = {"", ".csv", ".tsv", ".in", ".txt", ".arff", ".npz", ".npy", ".gz", ".idx"}
# Formats in Pillow's table that it cannot decode by itself, and that are seldom pictures.
_OTHER_FORMATS = {"BUFR", "EPS", "GRIB", "HDF5", "MPEG", "WMF"}


def kind_of(path: Path) -> Kind | None:
    """By the name, if that is a picture's, and else by how the file starts."""
    suffix = path.suffix.lower()
    if suffix in _PICTURE_SUFFIXES:
        return "picture"
    if suffix not in _DATA_SUFFIXES and _is_pillows(suffix):
        return "picture"
    try:
        return _core.single_image(path) if path.is_file() else None
    except ValueError:  # A damaged archive.
        return None


def _is_pillows(suffix: str) -> bool:
    from PIL import Image

    name = Image.registered_extensions().get(suffix)
    return name not in _OTHER_FORMATS and (name in Image.OPEN or name == "MPO")


class Folder(NamedTuple):
    path: Path
    files: dict[Path, Kind]
    """The images that are directly in it."""
    subfolders: list[Folder]
    """Those with images in or below them."""
    imageless: list[Path]
    """The subfolders that have files, but no images."""
    has_files: bool

    def images(self) -> dict[Path, Kind]:
        """All in and below it, with `2.png` before `10.png`."""
        found = {path: {path: kind} for path, kind in self.files.items()}
        found |= {folder.path: folder.images() for folder in self.subfolders}
        return {p: kind for top in sorted(found, key=_natural) for p, kind in found[top].items()}


def scan(folder: Path, above: tuple[str, ...] = ()) -> Folder:
    """Follows links. `above` is the real path of each folder on the way here."""
    if (real := os.path.realpath(folder)) in above:
        raise ValueError(f"{folder}: the link leads back to a folder above it")
    kinds: dict[Path, Kind | None] = {}
    below = []
    with os.scandir(folder) as entries:
        visible = [entry for entry in entries if not entry.name.startswith(_CLUTTER)]
    for entry in visible:
        path = folder / entry.name
        if entry.is_symlink() and not os.path.exists(path):
            raise FileNotFoundError(f"{path}: the link leads nowhere")
        if entry.is_dir():
            below.append(scan(path, (*above, real)))
        else:
            kinds[path] = kind_of(path)
    if "bitmap" in kinds.values():
        # A damaged one no longer starts like a bitmap, but must not be passed over.
        kinds |= {path: "bitmap" for path in kinds if BITMAP_NAME.fullmatch(path.name)}
    below.sort(key=lambda sub: _natural(sub.path))
    return Folder(
        folder,
        {path: kind for path, kind in kinds.items() if kind},
        [sub for sub in below if sub.files or sub.subfolders],
        [sub.path for sub in below if sub.has_files and not (sub.files or sub.subfolders)],
        bool(kinds) or any(sub.has_files for sub in below),
    )


def _natural(path: Path) -> tuple[list[str | int], str]:
    pieces = re.split(r"(\d+)", path.name.casefold())
    return [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)], path.name
