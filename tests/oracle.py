"""The rules of the classifier, as plainly as they can be written."""

from collections import Counter

import numpy as np

STRATEGIES = [
    "full",
    "binary",
    "sum",
    *(f"downsample{step}" for step in (2, 4, 8)),
    *(f"scale{side}" for side in (2, 4, 7)),
]
# These need the inside of the core, or have no one right answer.
ELSEWHERE = {
    "gradient": ("rust/core/src/images/features/gradient/tests.rs", "matches_the_naive_features"),
    "elastic": ("rust/core/src/classify/tests.rs", "elastic_ranks_the_nearest_by_gradient_again"),
    "random": ("tests/test_oracle.py", "test_random_distances_are_a_permutation"),
}


def features(strategy, images):
    rows = images.reshape(len(images), -1).astype(np.int64)
    if strategy.startswith("downsample"):
        return rows[:, :: int(strategy[-1])]
    if strategy.startswith("scale"):
        side, (count, height, width) = int(strategy[-1]), images.shape
        blocks = rows.reshape(count, height // side, side, width // side, side)
        return (blocks.sum((2, 4)) // side**2).reshape(count, -1)
    return {"full": rows, "binary": (rows >= 50) * 1, "sum": rows.sum(1, keepdims=True)}[strategy]


def neighbours(strategy, training, labels, queries, k):
    """Distances and indices. Without queries, each training row is left out in turn."""
    rows = features(strategy, training)
    all_distances, all_indices = [], []
    for number, query in enumerate(rows if queries is None else features(strategy, queries)):
        squares = ((rows - query) ** 2).sum(1)
        order = np.lexsort((np.arange(len(rows)), labels, squares))
        order = (order[order != number] if queries is None else order)[:k]
        all_distances.append(squares[order] if strategy == "binary" else np.sqrt(squares[order]))
        all_indices.append(order)
    return np.array(all_distances), np.array(all_indices)


def vote(labels, distances, weights):
    totals = Counter()
    for label, distance in zip(labels, distances, strict=True):
        if weights == "uniform" or distance == 0:
            totals[label] += 1
        elif distances[0] > 0:
            totals[label] += 1 / distance
    return max(totals, key=totals.get)


def predict(strategy, training, labels, queries, k, weights="uniform"):
    found = zip(*neighbours(strategy, training, labels, queries, k), strict=True)
    return np.array([vote(labels[indices], distances, weights) for distances, indices in found])
