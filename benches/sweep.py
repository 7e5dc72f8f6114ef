"""Many sizes of work beside faiss's flat indexes, to find any cliff."""

import time
from functools import cache, partial
from itertools import permutations, product
from statistics import median
from typing import NamedTuple

import numpy as np
import peers
from library import check, data, ours, shifted_copies
from timing import THREADS, duration, header, row

ROWS = (1000, 4000, 16_000, 60_000, 600_000)
QUERIES = (1, 8, 33, 100, 511, 512, 2000, 10_000, 100_000)
KS = (1, 5, 50, 250, 1000)
WIDTHS = (16, 49, 196, 784)
# faiss takes some seconds over this many.
MAX_PAIRS = 300_000_000
# A contender is run until it has had this many seconds, and its best time counts.
PATIENCE = 0.15


class Work(NamedTuple):
    rows: int
    queries: int
    k: int = 5
    width: int = 784

    def __str__(self):
        return f"{self.rows:,} x {self.queries:,}, k = {self.k}, width {self.width}"


def works():
    few = (1, 100, 2000)
    grid = {
        *(Work(*sizes) for sizes in product(ROWS, QUERIES)),
        *(Work(*sizes) for sizes in product(ROWS, few, KS)),
        *(Work(*sizes) for sizes in product(ROWS, few, [5], WIDTHS)),
    }
    return sorted(work for work in grid if work.rows * work.queries <= MAX_PAIRS)


@cache
def images(width):
    """Ten times MNIST, with blocks of pixels averaged to leave this many."""
    x, y, queries = data("MNIST")
    side = round((784 / width) ** 0.5)
    shrunk = partial(peers.features, f"scale{side}" if side > 1 else "full")
    return shrunk(shifted_copies(x)), np.tile(y, 10), shrunk(shifted_copies(queries))


def best(contender):
    times = []
    while sum(times) < PATIENCE:
        start = time.perf_counter()
        result = contender()
        times.append(time.perf_counter() - start)
    return min(times), result


def both_times(strategy, work):
    x, y, queries = images(work.width)
    x, y, queries = x[: work.rows], y[: work.rows], queries[: work.queries]
    peer = peers.faiss_binary if strategy == "binary" else peers.faiss_flat
    theirs, expected = best(partial(peer, x, queries, work.k, THREADS))
    # faiss's threads go on spinning for a while.
    time.sleep(PATIENCE)
    seconds, distances = best(partial(ours, strategy, x, y, queries, work.k))
    check(strategy, distances, expected)
    return seconds, theirs


def sweep():
    header("Strategy", "Sizes", "Median ratio", "Least ratio", "Most that more work was quicker")
    for strategy in ("binary", "full"):
        times = {work: both_times(strategy, work) for work in works()}
        ratios = {work: theirs / seconds for work, (seconds, theirs) in times.items()}
        worst = min(ratios, key=ratios.get)
        quicker, less, more = max(
            (times[less][0] / times[more][0], less, more)
            for less, more in permutations(times, 2)
            if less.width == more.width and all(a <= b for a, b in zip(less, more, strict=True))
        )
        row(
            f"`{strategy}`",
            len(times),
            f"{median(ratios.values()):.3g}x",
            f"**{ratios[worst]:.3g}x** ({worst}: {duration(times[worst][0])})",
            f"{quicker:.3g}x ({more}, against {less})",
        )
