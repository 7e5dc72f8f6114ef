"""Fast, exact k-nearest-neighbour recognition of handwritten digits."""

from importlib import import_module
from typing import TYPE_CHECKING

from digits_knn._core import VERSION as __version__

__all__ = [
    "KNNClassifier",
    "Reader",
    "__version__",
    "load_images",
    "load_mnist",
    "read_numbers",
    "read_picture",
]

if TYPE_CHECKING:
    from digits_knn.classifier import KNNClassifier
    from digits_knn.datasets import load_images, load_mnist
    from digits_knn.reading import Reader, read_numbers, read_picture
else:
    # These need numpy or Pillow, which take longer to import than the command takes to run.
    _MODULES = {
        "KNNClassifier": "classifier",
        "load_images": "datasets",
        "load_mnist": "datasets",
        "Reader": "reading",
        "read_numbers": "reading",
        "read_picture": "reading",
    }

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
