"""The core's model, for the estimator and the commands alike: in labels, and without numpy."""

from __future__ import annotations

from array import array
from collections.abc import Sequence
from functools import cached_property
from numbers import Integral
from typing import Any, Literal, NamedTuple

from digits_knn import _core
from digits_knn.samples import Label, OnProgress, Samples

MAX_K = 2**31 - 1
THRESHOLDS = range(1, 256)
SEEDS = range(2**64)

Detail = Literal["winning shares", "neighbours", "shares"] | None


class Settings(NamedTuple):
    weights: str = "uniform"
    threads: int | None = None
    threshold: int = _core.DEFAULT_THRESHOLD
    seed: int = 0


class Neighbour(NamedTuple):
    row: int
    label: Label
    distance: float


class Verdict(NamedTuple):
    label: Label
    share: float
    neighbours: list[Neighbour]
    """Empty unless they were asked for."""


class Usage(NamedTuple):
    """How many queries have been answered in each way."""

    scanned: int
    indexed: int


class Answers(NamedTuple):
    """Each part goes query after query. The last three are for the first k, and only on request."""

    winners: list[bytearray]
    """For each k, uint32 places in `Model.classes`."""
    shares: bytearray
    """float64: every class's share of the vote, or else the winner's."""
    distances: bytearray
    """float64, in the unit of the training images' values."""
    indices: bytearray
    """int64."""


class Model:
    """`None` for the queries means the training images, each left out of its own neighbours."""

    def __init__(self, training: Samples, strategy: str, settings: Settings) -> None:
        _core.check_weights(settings.weights)
        self.name = training.name
        self.strategy, self.settings = strategy, settings
        self.shape, self.scale = training.images.shape, training.images.scale
        labels = training.required_labels()
        try:
            self._core = _core.Model(
                strategy,
                training.images,
                _in_order(labels),
                settings.threshold,
                settings.seed,
                settings.threads,
            )
        except _core.Refusal as refusal:
            raise self._blamed(refusal, None) from None
        self.examples = memoryview(self._core.examples()).cast("I")
        """The first training row of each class."""
        self.classes = [labels[row] for row in self.examples]

    @property
    def core(self) -> _core.Model:
        """For the core's reader of pictures, which puts its own queries."""
        return self._core

    @cached_property
    def class_numbers(self) -> memoryview:
        """Each training row's place in `classes`."""
        return memoryview(self._core.classes()).cast("I")

    @property
    def usage(self) -> Usage:
        return Usage(*self._core.usage())

    def build_index(self, threads: int | None = None) -> None:
        """Searches otherwise build it once they have paid for it."""
        self._core.build_index(threads)

    def training_values(self) -> tuple[bytearray, str]:
        """Images that, on this scale, give the same model. For `binary` they are thresholded."""
        return self._core.training_values()

    def answer(
        self,
        queries: Samples | None,
        ks: Sequence[int],
        detail: Detail = None,
        *,
        chosen: Sequence[int] | None = None,
        settings: Settings | None = None,
        progress: OnProgress | None = None,
    ) -> Answers:
        """Answer the `chosen` queries, or all. Of other `settings`, weights and threads count."""
        weights, threads, _, _ = settings or self.settings
        images = None if queries is None else queries.images
        numbers = None if chosen is None else array("I", chosen)
        try:
            found = self._core.answer(images, numbers, ks, weights, detail, threads, progress)
        except _core.Refusal as refusal:
            raise self._blamed(refusal, queries) from None
        return Answers(*found)

    def labels(self, winners: bytearray) -> list[Label]:
        return list(map(self.classes.__getitem__, memoryview(winners).cast("I")))

    def verdicts(self, answers: Answers) -> list[Verdict]:
        """For answers with the winning shares, or with the neighbours."""
        labels, shares = self.labels(answers.winners[0]), memoryview(answers.shares).cast("d")
        rows = memoryview(answers.indices).cast("q")
        neighbours = [
            Neighbour(row, self.classes[self.class_numbers[row]], distance)
            for row, distance in zip(rows, memoryview(answers.distances).cast("d"), strict=True)
        ]
        k = len(neighbours) // len(labels)
        return [
            Verdict(label, shares[query], neighbours[query * k : (query + 1) * k])
            for query, label in enumerate(labels)
        ]

    def _blamed(self, refusal: _core.Refusal, queries: Samples | None) -> ValueError:
        if queries is None or refusal.side == "training":
            place = self.name
        else:
            place = queries.name if refusal.number is None else queries.name_of(refusal.number)
        return ValueError(f"{place}: {refusal}")


def rounded(distance: float) -> str:
    """For people to read. On the scale 0 to 1, whole numbers would tell them little."""
    return f"{distance:.0f}" if distance >= 100 else f"{distance:.3g}"


def whole(name: str, value: object, allowed: range = range(1, MAX_K + 1)) -> int:
    """Check a setting that is a whole number; the default range is that of k."""
    if type(value) is not int:
        if isinstance(value, bool) or not isinstance(value, Integral):
            raise TypeError(f"{name} must be an integer, not {value!r}")
        value = int(value)
    if value not in allowed:
        raise ValueError(f"{name} must be from {allowed[0]} to {allowed[-1]}, not {value}")
    return value


def _in_order(labels: Sequence[Any]) -> memoryview | array[int]:
    """An int64 for each label, which sorts as the label does."""
    if isinstance(labels, memoryview) and labels.format == "q":
        return labels
    if isinstance(labels, bytes | memoryview):
        return array("q", list(labels))
    try:
        places = {label: place for place, label in enumerate(sorted(set(labels)))}
    except TypeError:
        raise TypeError("Unknown label type: the labels mix types, or some are missing") from None
    return array("q", map(places.__getitem__, labels))
