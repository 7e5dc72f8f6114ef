from collections.abc import Callable, Sequence
from os import PathLike
from typing import Literal, Self, TypeAlias, final

from typing_extensions import Buffer

__all__ = [
    "DEFAULT_THRESHOLD",
    "MIN_TELLING_PIXELS",
    "VERSION",
    "Images",
    "Model",
    "RealNeighbours",
    "Refusal",
    "Sheet",
    "available_backends",
    "backend",
    "can_take",
    "check_size",
    "check_strategy",
    "check_weights",
    "cores",
    "find_sheet",
    "is_on_black",
    "itemised_steps",
    "read_file",
    "read_idx_images",
    "read_idx_labels",
    "read_label_list",
    "read_sheets",
    "read_text",
    "single_image",
    "strategies",
    "write_idx_images",
    "write_idx_labels",
    "write_table",
    "write_text",
]

_Path: TypeAlias = str | PathLike[str]

VERSION: str
DEFAULT_THRESHOLD: int
MIN_TELLING_PIXELS: int

class Refusal(ValueError):
    """A refusal of something that only the caller can name."""

    side: Literal["training", "queries", "values"]
    number: int | None
    """Of the query or the value at fault."""

@final
class Images:
    """Equally sized images. A scale is "bytes", "bits", "/255", "/256", "ink" or "real"."""

    def __new__(cls, pixels: Buffer, shape: Sequence[int], scale: str | None = None) -> Self:
        """View bytes in C order, without copying them. Without a scale, they are bytes or bits."""

    @staticmethod
    def from_numbers(
        numbers: Buffer,
        shape: Sequence[int],
        *,
        tolerance: float,
        likeliest: str,
        threads: int | None,
    ) -> Images:
        """Convert float32, float64 or int64, on the `likeliest` scale or else whichever fits."""

    @staticmethod
    def from_reals(numbers: Buffer, shape: Sequence[int], threads: int | None) -> Images:
        """View any finite numbers of those types as they are."""

    def __len__(self) -> int: ...
    @property
    def shape(self) -> list[int]: ...
    @property
    def scale(self) -> str: ...
    def matches(self, others: Images) -> bool: ...
    def is_blank(self) -> bool: ...
    def select(self, numbers: Buffer) -> Images:
        """`numbers` are uint32."""

    def followed_by(self, others: Images) -> Images: ...
    def transposed(self) -> Images: ...
    def to_bytes(self) -> bytearray:
        """The pixels from 0 to 255, but bits as 0 and 1. Real numbers are only pictured."""

    def to_values(self) -> tuple[bytearray, str]:
        """The same, but real numbers as they are; and the code of their type."""

@final
class Model:
    """See `digits_knn.model`, which is its only user."""

    def __new__(
        cls,
        strategy: str,
        images: Images,
        labels: Buffer,
        threshold: int,
        seed: int,
        threads: int | None,
    ) -> Self: ...
    def training_values(self) -> tuple[bytearray, str]: ...
    def classes(self) -> bytearray: ...
    def examples(self) -> bytearray: ...
    def build_index(self, threads: int | None) -> None: ...
    def usage(self) -> tuple[int, int]: ...
    def answer(
        self,
        queries: Images | None,
        chosen: Buffer | None,
        ks: Sequence[int],
        weights: str,
        detail: str | None,
        threads: int | None,
        progress: Callable[[float], object] | None,
    ) -> tuple[list[bytearray], bytearray, bytearray, bytearray]: ...

@final
class Sheet:
    """A picture's writing, cut into candidates for digits."""

    @property
    def candidates(self) -> int: ...
    @property
    def whole(self) -> bytes:
        """All of the writing as one 28x28 image."""

_Judged: TypeAlias = tuple[bytes, list[tuple[int, float]], list[float]]
"""A mark's image, its nearest rows with their distances, and the chance of each digit."""
_Mark: TypeAlias = tuple[str, list[int], _Judged | None]
"""Its character and its box."""
_Number: TypeAlias = tuple[int, float, list[_Mark]]
"""Its line, from 0, and its confidence."""

@final
class RealNeighbours:
    """Values are uint8, int64, float32 or float64, in C order. Ties go to the lower index."""

    def __new__(cls, rows: Buffer, width: int, metric: str, threads: int | None) -> Self: ...
    def rows(self) -> tuple[bytearray, str]:
        """The values, and the code of their type."""

    def is_on_levels(self) -> bool: ...
    def usage(self) -> tuple[int, int]: ...
    def nearest(self, queries: Buffer, k: int, threads: int | None) -> tuple[bytearray, bytearray]:
        """float64 distances and int64 indices."""

    def within(
        self, queries: Buffer, radii: Buffer, by_distance: bool, threads: int | None
    ) -> tuple[bytearray, bytearray, bytearray]:
        """The same, and the int64 end of each query's part."""

def backend() -> str: ...
def available_backends() -> list[str]: ...
def strategies() -> list[tuple[str, str]]: ...
def check_strategy(name: str) -> None: ...
def check_weights(name: str) -> None: ...
def cores() -> int: ...
def can_take(strategy: str, images: Images, threshold: int) -> bool: ...
def check_size(count: int, pixels: int) -> None: ...
def is_on_black(image: bytes) -> bool: ...
def find_sheet(grey: bytes, width: int, threads: int | None) -> Sheet | None:
    """None if the picture is blank."""

def itemised_steps(
    sheet: Sheet, digits: Model, others: Model
) -> list[tuple[int, int, int | None, list[tuple[str, float, float]]]]:
    """Ways to read a range of parts, with the name, weight and measure of each term of the cost."""

def read_sheets(
    sheets: Sequence[Sheet], digits: Model, others: Model, threads: int | None
) -> list[list[_Number]]: ...
def read_file(
    path: _Path, pixels: int | None, label_column: str | None
) -> tuple[
    Literal["idx", "text", "bitmap", "table"],
    list[tuple[Images, bytes | list[str] | None]],
    list[str] | None,
]:
    """The format, each set of images with its labels, and a table's own ids."""

def read_label_list(path: _Path, images: int) -> tuple[list[str], list[str] | None]:
    """The labels for so many `images`, and the ids that stand before them."""

def single_image(path: _Path) -> Literal["picture", "bitmap"] | None:
    """What the file is, if it starts like a single image."""

def read_text(paths: Sequence[_Path]) -> list[tuple[Images, bytes]]: ...
def read_idx_images(path: _Path) -> Images: ...
def read_idx_labels(path: _Path) -> bytearray:
    """An int32 for each image."""

def write_text(images: Images, labels: bytes, threshold: int) -> bytearray: ...
def write_table(images: Images, labels: Sequence[str] | None, delimiter: str) -> bytearray: ...
def write_idx_images(images: Images) -> bytearray: ...
def write_idx_labels(labels: Sequence[int]) -> bytes: ...
