"""Images with their labels: what every reader gives and every command works on."""

from __future__ import annotations

from array import array
from collections import Counter
from collections.abc import Callable, Sequence
from math import isqrt, prod
from os.path import basename
from pathlib import Path

from digits_knn._core import Images

DIGIT_SHAPE = (28, 28)

Label = int | str
OnProgress = Callable[[float], object]
"""Is told what share of some work is done."""


class Samples:
    """`name` says in messages where the images came from.

    `files` are all that were read, and `part` is which of their sets this is, if they name it.
    `ids` are a table's own names for its rows. `normalised` says that the images were made from
    pictures by normalising, so that queries must be too.
    """

    def __init__(
        self,
        name: str,
        images: Images,
        labels: Sequence[Label] | None,
        *,
        files: Sequence[Path] = (),
        part: str | None = None,
        ids: list[str] | None = None,
        normalised: bool = False,
    ) -> None:
        if not len(images):
            raise ValueError(f"{name}: there are no images")
        if labels is not None and len(labels) != len(images):
            raise ValueError(f"{name}: there are {len(images)} images but {len(labels)} labels")
        self.name = name
        self.images = images
        self.labels = labels
        self.files, self.part, self.ids, self.normalised = files, part, ids, normalised

    def __len__(self) -> int:
        return len(self.images)

    @property
    def pixel_count(self) -> int:
        return prod(self.images.shape)

    @property
    def short_name(self) -> str:
        """Without its folders, which a page that is passed on should not give away."""
        return basename(self.name)

    def name_of(self, number: int) -> str:
        return f"{self.name}, image {number + 1}"

    def drawable(self, number: int) -> tuple[bytes, int]:
        """One image as a rectangle of pixels, and its width. Flat rows are folded to a square."""
        shape, pixels = self.images.shape, self.select([number]).images.to_bytes()
        width = shape[1] if len(shape) == 2 else isqrt(prod(shape) - 1) + 1
        return bytes(pixels) + bytes(-prod(shape) % width), width

    def required_labels(self) -> Sequence[Label]:
        if self.labels is None:
            raise ValueError(
                f"{self.name}: the images have no labels, so they can only be given to `predict`; "
                "if a table has them, name their column with --label-column"
            )
        return self.labels

    def select(self, numbers: Sequence[int]) -> Samples:
        labels = None if self.labels is None else [self.labels[number] for number in numbers]
        return Samples(self.name, self.images.select(array("I", numbers)), labels)

    def first(self, count: int) -> Samples:
        """The first `count` samples; 0, or more than there are, means all."""
        return self.select(range(count)) if 0 < count < len(self) else self

    def first_per_label(self, count: int) -> Samples:
        seen: Counter[Label] = Counter()
        numbers = []
        for number, label in enumerate(self.required_labels()):
            seen[label] += 1
            if seen[label] <= count:
                numbers.append(number)
        return self.select(numbers)

    def check_comparable(self, training: Samples) -> None:
        if not self.images.matches(training.images):
            ours, theirs = self.images.shape, training.images.shape
            raise ValueError(
                f"{self.name}: the images are of size {'x'.join(map(str, ours))}, "
                f"but those of {training.name} are of size {'x'.join(map(str, theirs))}"
            )
