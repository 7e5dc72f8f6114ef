"""The Python library beside its peers."""

import os
from functools import cache, partial
from itertools import product
from pathlib import Path

import numpy as np
import peers
from timing import ROUNDS, THREADS, Apart, duration, header, race, race_header, race_row, row

from digits_knn import KNNClassifier, load_mnist

FASHION = Path(os.environ.get("FASHION_MNIST", "/usr/share/datasets/fashion-mnist"))
CHEAP = ("downsample2", "downsample4", "downsample8", "scale2", "scale4", "scale7", "sum")


@cache
def data(name):
    """Training rows, their labels and queries."""
    random = np.random.default_rng(0)
    if name in ("MNIST", "Fashion-MNIST"):
        x, y, queries, _ = load_mnist(None if name == "MNIST" else FASHION)
        return x.reshape(len(x), -1), y, queries.reshape(len(queries), -1)
    # Random data has no structure to prune by, so it is the worst case at every width.
    _, width, unit = name.split()
    rows = random.integers(0, 256 if unit == "bytes" else 2, (70_000, int(width)), np.uint8)
    rows *= 1 if unit == "bytes" else 255
    return rows[:60_000], random.integers(0, 10, 60_000), rows[60_000:]


def real_sets():
    if FASHION.is_dir():
        return "MNIST", "Fashion-MNIST"
    print(f"(No Fashion-MNIST in {FASHION}; set FASHION_MNIST.)")
    return ("MNIST",)


def ours(strategy, x, y, queries, k=5, threads=THREADS):
    return KNNClassifier(k, strategy=strategy, n_jobs=threads).fit(x, y).kneighbors(queries)[0]


def check(strategy, distances, theirs):
    if strategy == "binary":
        np.testing.assert_array_equal(distances, theirs)
    else:
        # The peers round to float32, in which the squared norms of sums lose whole units.
        slack = 64 if strategy == "sum" else 0.5
        np.testing.assert_allclose(distances, np.sqrt(theirs.clip(0)), rtol=1e-3, atol=slack)


def run_peer(peer, strategy, k, x, queries):
    return peer(peers.features(strategy, x), peers.features(strategy, queries), k, THREADS)


def contest(strategy, name):
    x, y, queries = data(name)

    def entered(peer):
        kind = Apart if peer in peers.KEPT_FROM_FAISS else partial
        return kind(run_peer, peer, strategy, 5, x, queries)

    rivals = peers.euclidean_peers(peers.features(strategy, x[:1]).shape[1])
    rivals = peers.BINARY_PEERS if strategy == "binary" else rivals
    rivals = {name: entered(peer) for name, peer in rivals.items()}
    times = race(partial(ours, strategy, x, y, queries), rivals, partial(check, strategy))
    race_row(f"`{strategy}`, {name}", *times)
    return times[1]


def binary():
    race_header()
    for name in (*real_sets(), "random 784 bits"):
        contest("binary", name)


def full():
    race_header()
    for name in (*real_sets(), "random 784 bytes"):
        times = contest("full", name)
        for strategy in ("gradient", "elastic") if name == "MNIST" else ():
            seconds, _ = race(partial(ours, strategy, *data(name)), {})
            race_row(f"`{strategy}`, {name}, against plain k-NN", seconds, times)


def cheap():
    race_header()
    for strategy in CHEAP:
        contest(strategy, "MNIST")


def single():
    """One query at a time on a fitted model. The peer's queries are converted beforehand."""
    race_header()
    x, y, queries = data("MNIST")
    # So few do not pay for an index.
    queries = queries[:10, None]
    codes, floats = peers.pack_bits(queries[:, 0])[:, None], queries.astype(np.float32)

    def each(search, rows):
        return lambda: np.concatenate([search(query, 5)[0] for query in rows])

    for strategy, rows, is_indexed in product(("binary", "full"), (1000, 60_000), (False, True)):
        models = [KNNClassifier(strategy=strategy).fit(x[:rows], y[:rows]) for _ in range(ROUNDS)]
        runs = [each((m.build_index() if is_indexed else m).kneighbors, queries) for m in models]
        if strategy == "binary":
            rivals = {"faiss": each(peers.faiss_binary_index(x[:rows]).search, codes)}
        else:
            kinds = {"faiss Flat": "Flat"}
            kinds |= {"faiss Panorama": peers.panorama(784)} if is_indexed else {}
            indexes = {name: peers.faiss_float_index(x[:rows], d) for name, d in kinds.items()}
            rivals = {name: each(index.search, floats) for name, index in indexes.items()}
        seconds, times = race(lambda runs=runs: runs.pop()(), rivals, partial(check, strategy))
        times = {name: time / len(queries) for name, time in times.items()}
        work = f"`{strategy}`, {rows:,} rows, {'with' if is_indexed else 'without'} an index"
        race_row(work, seconds / len(queries), times)


def shifted_copies(rows):
    """Ten times the images: each moved by up to two pixels, so that none are duplicates."""
    moves = (0, 1, -1, 28, -28, 29, -29, 27, -27, 2)
    return np.concatenate([np.roll(rows, move, axis=1) for move in moves])


def scaling():
    header("Strategy", "MNIST", "One thread", "10x the training rows", "10x the queries")
    x, y, queries = data("MNIST")
    many_x, many_y, many_queries = shifted_copies(x), np.tile(y, 10), shifted_copies(queries)
    for strategy in ("binary", "full", "elastic"):
        variants = (
            partial(ours, strategy, x, y, queries, threads=1),
            partial(ours, strategy, many_x, many_y, queries),
            partial(ours, strategy, x, y, many_queries),
        )
        base, _ = race(partial(ours, strategy, x, y, queries), {}, rounds=9)
        ratios = (f"{race(variant, {})[0] / base:.3g}x" for variant in variants)
        row(f"`{strategy}`", duration(base), *ratios)
