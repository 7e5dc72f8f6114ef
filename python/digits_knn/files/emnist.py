"""EMNIST is stored with rows and columns swapped, and only its names say so."""

import re
from pathlib import Path

from digits_knn._core import Images

_NAMES = re.compile(r"emnist[-_](.*images|[a-z]+[-_](train|test).*\.csv)", re.IGNORECASE)


def turned(images: Images, path: Path) -> Images:
    """From how the idx file or table at `path` stores images to upright, or back."""
    return images.transposed() if _NAMES.match(path.name) else images
