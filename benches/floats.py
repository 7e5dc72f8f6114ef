"""The stand-ins for scikit-learn's classes, on real numbers."""

from functools import partial
from importlib.util import find_spec

import numpy as np
import peers
from library import data, real_sets
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler
from timing import Apart, duration, header, race, race_header, race_row, row

from digits_knn import KNNClassifier
from digits_knn.neighbors import NearestNeighbors

# The peers take minutes over Manhattan distances, so they get this share of the queries.
MANHATTAN_SHARE = 1 / 50
RANDOM_WIDTHS = (2, 3, 5, 8, 16, 64, 784)


def ours(x, queries, metric="euclidean"):
    return NearestNeighbors(metric=metric).fit(x).kneighbors(queries)[0]


def check(distances, theirs):
    """The peers work in float32, and some from the rows' norms."""
    np.testing.assert_allclose(
        distances[: len(theirs)], theirs, rtol=1e-3, atol=1e-3 * theirs.mean()
    )


def contest(work, x, queries, metric="euclidean"):
    share = MANHATTAN_SHARE if metric == "manhattan" else 1
    given = x, queries[: round(len(queries) * share)], metric
    rivals = {"scikit-learn": Apart(peers.sklearn_floats, *given)}
    rivals["faiss"] = partial(peers.faiss_floats, *given)
    if find_spec("sklearnex"):
        rivals["intelex"] = Apart(peers.intelex_floats, *given)
    seconds, times = race(partial(ours, x, queries, metric), rivals, check)
    if share < 1:
        # Their fit is not to be multiplied.
        for name, rival in rivals.items():
            fit = race(type(rival)(rival.func, x, queries[:1], metric), {}, rounds=1)[0]
            times[name] = fit + (times[name] - fit) / share
    race_row(work, seconds, times)


def transformed(transformer, x, queries):
    return transformer.fit(x).transform(x), transformer.transform(queries)


def normalised(rows, dtype=np.float32):
    return (rows.astype(dtype) / 255 - 0.1307) / 0.3081


def floats():
    race_header()
    for name in real_sets():
        x, queries = (rows.astype(np.float32) for rows in data(name)[::2])
        contest(f"{name}, scale and offset", normalised(x), normalised(queries))
        contest(f"{name}, `StandardScaler`", *transformed(StandardScaler(), x, queries))
        contest(f"{name}, 50 components", *transformed(PCA(50, random_state=0), x, queries))
        contest(f"{name}, cosine", x, queries, "cosine")
        contest(f"{name}, Manhattan", x, queries, "manhattan")
    x = load_digits().data
    contest("`load_digits`, 1,347 x 450", x[:1347], x[1347:])


def random_floats():
    race_header()
    for width in RANDOM_WIDTHS:
        x, queries = np.split(np.random.default_rng(0).standard_normal((70_000, width)), [60_000])
        rival = {"scikit-learn": Apart(peers.sklearn_floats, x, queries, "euclidean")}
        race_row(f"Normal float64, width {width}", *race(partial(ours, x, queries), rival, check))


def overheads():
    """Work that should cost little more than the search under it."""
    header("Work", "Time", "Against", "Times as long")
    x, y, queries = data("MNIST")
    pairs = {
        f"Scale and offset, {np.dtype(dtype)}": (
            partial(ours, normalised(x, dtype), normalised(queries, dtype)),
            {"uint8": partial(ours, x, queries)},
        )
        for dtype in (np.float32, np.float64)
    }
    scores = partial(KNNClassifier().fit(x, y).build_index().scores, queries, y[: len(queries)])
    pairs["`scores`, k up to 20"] = (
        partial(scores, range(1, 21)),
        {"k = 20": partial(scores, [20])},
    )
    for work, contenders in pairs.items():
        seconds, others = race(*contenders, rounds=9)
        [(name, other)] = others.items()
        row(work, duration(seconds), f"{name}, {duration(other)}", f"{seconds / other:.3g}")
