"""Where the marks of the report's charts go. The template draws them."""

from collections.abc import Iterable, Mapping, Sequence
from math import log
from typing import NamedTuple

from digits_knn.evaluation import Score

# The plot's edges, in a picture narrow enough for a phone. Names go to the right of it.
LEFT, RIGHT, TOP, BOTTOM = 44, 270, 12, 250
_LINE_HEIGHT = 13
_MAX_TICKS = 7
# A logarithmic axis has no zero; smaller errors and times are drawn at these.
_LEAST_ERROR, _LEAST_SECONDS = 0.01, 0.0001


class Line(NamedTuple):
    name: str
    points: list[tuple[float, float]]
    name_y: float


class Chart(NamedTuple):
    x_ticks: dict[float, float]
    y_ticks: dict[float, float]
    lines: list[Line]
    edges: tuple[int, int, int, int] = (LEFT, RIGHT, TOP, BOTTOM)


class _LogAxis:
    def __init__(self, values: Iterable[float], start: float, end: float) -> None:
        self._start, self._end = start, end
        least, *_, most = sorted([*values] * 2)
        steps = [float(f"{step}e{power}") for power in range(-5, 10) for step in (1, 2, 5)]
        self._low = max(step for step in steps if step <= least)
        self._high = min(step for step in steps if step >= most and step > self._low)
        ticks = [step for step in steps if self._low <= step <= self._high]
        if len(ticks) > _MAX_TICKS:
            ticks = [tick for tick in ticks if tick in steps[::3]]
        self.ticks = {tick: self.place(tick) for tick in ticks}

    def place(self, value: float) -> float:
        share = log(value / self._low) / log(self._high / self._low)
        return round(self._start + share * (self._end - self._start), 1)


def error_against_time(scores: Mapping[str, Sequence[Score]]) -> Chart:
    """One point for each strategy, at its best k."""
    return _chart(
        {
            name: [(max(row[0].seconds, _LEAST_SECONDS), min(score.error for score in row))]
            for name, row in scores.items()
        }
    )


def error_against_k(scores: Mapping[str, Sequence[Score]]) -> Chart:
    return _chart({name: [(s.k, s.error) for s in row] for name, row in scores.items()})


def _chart(series: Mapping[str, Sequence[tuple[float, float]]]) -> Chart:
    points = [point for line in series.values() for point in line]
    across = _LogAxis((x for x, _ in points), LEFT, RIGHT)
    up = _LogAxis((max(error, _LEAST_ERROR) for _, error in points), BOTTOM, TOP)
    placed = {
        name: [(across.place(x), up.place(max(error, _LEAST_ERROR))) for x, error in line]
        for name, line in series.items()
    }
    name_ys = _spread({name: line[-1][1] for name, line in placed.items()})
    lines = [Line(name, line, name_ys[name]) for name, line in placed.items()]
    # A few whole numbers, such as values of k, are their own ticks.
    xs = {x: across.place(x) for x, _ in points}
    own_ticks = len(xs) <= _MAX_TICKS and all(isinstance(x, int) for x in xs)
    return Chart(xs if own_ticks else across.ticks, up.ticks, lines)


def _spread(wanted: Mapping[str, float]) -> dict[str, float]:
    """Move names apart until none overlap and all are beside the plot."""
    names = sorted(wanted, key=wanted.__getitem__)
    places, previous = {}, float(TOP - _LINE_HEIGHT)
    for number, name in enumerate(names, 1):
        lowest = BOTTOM - (len(names) - number) * _LINE_HEIGHT
        previous = places[name] = round(min(max(wanted[name], previous + _LINE_HEIGHT), lowest), 1)
    return places
