"""A folder of pictures or text bitmaps: which of its subfolders are parts, and which labels."""

from collections import Counter
from pathlib import Path

from digits_knn import _core
from digits_knn.files import beside
from digits_knn.files.labels import parse_labels
from digits_knn.files.listing import BITMAP_NAME, Folder, scan
from digits_knn.files.names import part_of, role_of
from digits_knn.files.request import Request
from digits_knn.samples import Samples


def read(path: Path, request: Request) -> Samples:
    whole = scan(path)
    if not whole.files and not whole.subfolders:
        raise FileNotFoundError(
            f"{path}: found neither idx files, such as train-images-idx3-ubyte, nor pictures; "
            "a table or an array is named by its own file"
        )
    folder = _choose_part(_unwrapped(whole), request)
    kinds = folder.images()
    paths, names = list(kinds), _subfolder_names(folder)
    if odd := [path for path in paths if kinds[path] != kinds[paths[0]]]:
        raise ValueError(f"{odd[0]}: the folder mixes pictures and text bitmaps")
    if kinds[paths[0]] == "bitmap":
        images, normalised, names = _read_bitmaps(paths), False, _bitmap_labels(paths, names)
    else:
        from digits_knn.files.preparing import read_pictures

        images, normalised = read_pictures(paths, request.training)
    if request.part == "train" and names and len(set(names)) == 1:
        raise ValueError(
            f"{folder.path}: every image would have the label {names[0]!r}; "
            "put those of each label in a subfolder of their own"
        )
    labels, files = names and parse_labels(names), paths
    if (
        not labels
        and request.wants_labels
        and (listed := beside.label_pictures(folder.path, paths))
    ):
        labels, files = listed[1], [*paths, listed[0]]
    return Samples(str(folder.path), images, labels, files=files, normalised=normalised)


def _unwrapped(folder: Folder) -> Folder:
    """Go down through each lone subfolder that is neither a part nor a label."""
    if folder.files or len(folder.subfolders) != 1:
        return folder
    name, inner = folder.subfolders[0].path.name, _unwrapped(folder.subfolders[0])
    below = [sub.path.name for sub in inner.subfolders]
    if name == folder.path.name:
        is_wrapper = True
    elif part_of(name):
        is_wrapper = False
    elif _is_plain_label(name):
        # A version or a year, if labels or parts are below it.
        is_wrapper = len(below) > 1 and all(_is_plain_label(n) or part_of(n) for n in below)
    else:
        is_wrapper = bool(folder.subfolders[0].subfolders) or role_of(name) == "images"
    return inner if is_wrapper else folder


def _choose_part(folder: Folder, request: Request) -> Folder:
    parts = [part_of(sub.path.name) for sub in folder.subfolders]
    if not any(parts):
        request.choose([None], folder.path)
        return folder
    if folder.files or None in parts or len(set(parts)) < len(parts):
        names = [path.name for path in [*(sub.path for sub in folder.subfolders), *folder.files]]
        named = next(name for name in names if part_of(name))
        others = ", ".join([name for name in names if name != named][:5])
        raise ValueError(
            f"{folder.path}: {named} is the name of a part of a data set, but beside it are "
            f"{others}; name the subfolder to read, or rename {named} if it is a label"
        )
    chosen = folder.subfolders[parts.index(request.choose(parts, folder.path))]
    # A part may be divided again, but need not be.
    return _choose_part(_unwrapped(chosen), request._replace(is_named=False, part=None))


def _subfolder_names(folder: Folder) -> list[str] | None:
    """For each image, the name of the subfolder that it is below."""
    if not folder.subfolders:
        return None
    if folder.files:
        raise ValueError(
            f"{min(folder.files)}: the image is not in a label's subfolder, as others are"
        )
    if folder.imageless:
        raise ValueError(f"{folder.imageless[0]}: the subfolder holds files, but no pictures")
    _check_depth(folder)
    return [sub.path.name for sub in folder.subfolders for _ in sub.images()]


def _check_depth(folder: Folder) -> None:
    """Refuse where the labels, or the parts, may as well be the folders one level further down."""
    deeper = [inner.path for sub in folder.subfolders for inner in _unwrapped(sub).subfolders]
    deeper = [path for path in deeper if path.name != path.parent.name]
    counts = Counter(path.name for path in deeper)
    are_plain = all(_is_plain_label(sub.path.name) for sub in folder.subfolders)
    # Two plain names above ten words that recur are likelier sets than labels.
    are_plain &= len(folder.subfolders) >= min(sum(count > 1 for count in counts.values()), 10)
    for path in deeper:
        recurs = counts[path.name] > 1
        if part_of(path.name) or (_is_plain_label(path.name) + recurs > are_plain):
            raise ValueError(
                f"{folder.path}: the label of {path} could be {path.name!r} or "
                f"{path.relative_to(folder.path).parts[0]!r}; name a folder whose subfolders are "
                "the labels, and hold their images directly"
            )


def _is_plain_label(name: str) -> bool:
    return name.isdigit() or len(name) == 1


def _read_bitmaps(paths: list[Path]) -> _core.Images:
    pixels, shape = bytearray(), None
    for path in paths:
        kind, ((image, _), *_), _ = _core.read_file(path, None, None)
        shape = shape or image.shape
        if kind != "bitmap" or image.shape != shape:
            size = "x".join(map(str, shape))
            raise ValueError(f"{path}: not a text bitmap of {size}, as {paths[0].name} is")
        pixels += image.to_bytes()
    return _core.Images(pixels, shape or [], "bits")


def _bitmap_labels(paths: list[Path], subfolders: list[str] | None) -> list[str] | None:
    """From names such as `7_12.txt`, unless these are not labels and subfolders are."""
    named = {path: match[1] for path in paths if (match := BITMAP_NAME.fullmatch(path.name))}
    if not named or (subfolders and not all(map(_is_plain_label, named.values()))):
        return subfolders
    if len(named) < len(paths):
        odd = next(path for path in paths if path not in named)
        raise ValueError(f"{odd}: the bitmap is not named LABEL_N.txt, as others are")
    if subfolders and len(set(subfolders)) > 1:
        for path, subfolder in zip(paths, subfolders, strict=True):
            if named[path] != subfolder:
                raise ValueError(
                    f"{path}: the label could be {named[path]!r} or {subfolder!r}; "
                    "name the subfolder to read"
                )
    return list(named.values())
