from collections.abc import Callable, Sequence
from os import PathLike
from typing import Literal, Self, TypeAlias, final

from typing_extensions import Buffer

__all__ = [
    "DEFAULT_THRESHOLD",
    "VERSION",
    "Answers",
    "Images",
    "Model",
    "available_backends",
    "backend",
    "can_take",
    "check_size",
    "needs_picture",
    "normalise_picture",
    "read_file",
    "read_idx_images",
    "read_idx_labels",
    "read_text",
    "strategies",
    "write_idx_images",
    "write_idx_labels",
    "write_table",
    "write_text",
]

_Path: TypeAlias = str | PathLike[str]

VERSION: str
DEFAULT_THRESHOLD: int

@final
class Images:
    """Equally sized images of bytes. A shape is (height, width) or (pixels,)."""

    def __new__(cls, pixels: Buffer, shape: Sequence[int]) -> Self:
        """View bytes in C order, without copying them."""

    @staticmethod
    def from_numbers(
        numbers: Buffer,
        shape: Sequence[int],
        *,
        factor: float,
        tolerance: float,
        threads: int | None,
    ) -> Images | int:
        """Convert float32, float64 or int64, or give the flat place of a value that is no byte."""

    def __len__(self) -> int: ...
    @property
    def shape(self) -> list[int]: ...
    def matches(self, others: Images) -> bool: ...
    def only_bits(self) -> bool: ...
    def select(self, numbers: Sequence[int]) -> Images: ...
    def followed_by(self, others: Images) -> Images: ...
    def pixels(self) -> bytearray: ...

@final
class Model:
    def __new__(
        cls,
        strategy: str,
        images: Images,
        classes: Buffer,
        *,
        threshold: int,
        seed: int,
        threads: int | None,
    ) -> Self:
        """Fit. `classes` holds a uint32 for each image; lower ones win ties in distance."""

    def training_images(self) -> Images: ...
    def answer(
        self,
        queries: Images,
        ks: Sequence[int],
        *,
        weights: str,
        threads: int | None,
        left_out: Sequence[int] | None = None,
        shares: bool = False,
        neighbours: bool = False,
        progress: Callable[[float], object] | None = None,
    ) -> Answers: ...

@final
class Answers:
    def winners(self) -> list[bytearray]:
        """For each k, a uint32 class for each query."""

    def shares(self) -> bytearray:
        """For the first k, a float64 for each query and class."""

    def winning_shares(self) -> list[float]:
        """For the first k, and only with the neighbours."""

    def distances(self) -> bytearray:
        """For the first k, a float64 for each query and neighbour."""

    def indices(self) -> bytearray:
        """For the first k, an int64 for each query and neighbour."""

def backend() -> str: ...
def available_backends() -> list[str]: ...
def strategies() -> list[tuple[str, str]]: ...
def needs_picture(strategy: str) -> bool: ...
def can_take(strategy: str, images: Images, threshold: int) -> bool: ...
def check_size(count: int, pixels: int) -> None: ...
def normalise_picture(grey: bytes, width: int) -> bytes | None: ...
def read_file(
    path: _Path, pixels: int | None
) -> tuple[Literal["idx", "text", "table"], list[tuple[Images, bytes | list[str] | None]]]: ...
def read_text(paths: Sequence[_Path]) -> list[tuple[Images, bytes]]: ...
def read_idx_images(path: _Path) -> Images: ...
def read_idx_labels(path: _Path) -> list[int]: ...
def write_text(images: Images, labels: bytes, threshold: int) -> bytearray: ...
def write_table(images: Images, labels: Sequence[str] | None, delimiter: str) -> bytearray: ...
def write_idx_images(images: Images) -> bytearray: ...
def write_idx_labels(labels: Sequence[int]) -> bytes: ...
