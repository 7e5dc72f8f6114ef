"""The stand-ins for scikit-learn's classes, against those classes and against an oracle."""

import os
import pickle
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import sklearn.neighbors
from helpers import ROOT
from numpy.testing import assert_allclose, assert_array_equal, assert_equal
from scipy.sparse import csr_matrix
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks

from digits_knn import neighbors
from digits_knn.neighbors import KNeighborsClassifier, KNeighborsRegressor, NearestNeighbors

METRICS = ["euclidean", "cosine", "cityblock"]
CLASSES = [getattr(neighbors, name) for name in neighbors.__all__]


def normal(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape)


@estimator_checks.parametrize_with_checks([kind() for kind in CLASSES])
def test_estimator_checks(estimator, check):
    check(estimator)


def test_scikit_learns_own_tests_pass_and_the_core_answers_them():
    suite = ["-p", "sklearn_suite", "--pyargs", "sklearn.neighbors.tests.test_neighbors"]
    result = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "--disable-warnings", *suite],
        env=os.environ | {"PYTHONPATH": str(ROOT / "tests")},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout[-4000:]
    nearest, within = re.search(r"the core answered (\d+) and (\d+)", result.stdout).groups()
    assert int(nearest) > 300
    assert int(within) > 50


def test_the_signatures_are_scikit_learns():
    for kind in CLASSES:
        theirs = getattr(sklearn.neighbors, kind.__name__)
        assert issubclass(kind, theirs)
        assert kind().get_params() == theirs().get_params()


def test_mnist_scores_as_in_scikit_learn(mnist):
    x, y, queries, labels = (part.reshape(len(part), -1).squeeze() for part in mnist)
    model = KNeighborsClassifier().fit(x, y)
    assert model.score(queries, labels) == 0.9688
    assert model.engine_ == "digits-knn"
    assert sum(model._tree.core.usage()) == 10_000


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", ">f8", "i1", "u2", "i8", "u8", "u1", "?"])
def test_every_type_gives_the_oracles_neighbours(metric, dtype):
    rows = (abs(normal(400, 24)) * 30 - 10).clip(0).astype(dtype)
    x, queries = np.asfortranarray(rows[:350]), rows[350::2]
    expected = cdist(queries.astype(float), x.astype(float), metric)
    model = NearestNeighbors(metric=metric).fit(x)
    distances, indices = model.kneighbors(queries)
    assert model.engine_ == "digits-knn"
    assert_allclose(distances, np.sort(expected)[:, :5], rtol=1e-12)
    assert_allclose(np.take_along_axis(expected, indices, 1), distances, rtol=1e-12)
    if metric != "cosine":
        assert_array_equal(indices, np.argsort(expected, kind="stable")[:, :5])


@pytest.mark.parametrize("metric", METRICS)
def test_standardised_mnist_with_its_outliers(metric, mnist):
    x, queries = mnist[0][:6000].reshape(6000, -1), mnist[2][:3000].reshape(3000, -1)
    scaler = StandardScaler().fit(x)
    x, queries = scaler.transform(x), scaler.transform(queries)
    model = NearestNeighbors(metric=metric).fit(x)
    hardest = np.argsort(-queries.max(1))[:900:12]
    expected = np.argsort(cdist(queries[hardest], x, metric), kind="stable")[:, :5]
    assert_array_equal(model.kneighbors(queries)[1][hardest], expected)
    assert model._tree.core.usage()[1] > 0


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(
    ("scale", "offset"), [(1, 0), (255, 0), (16, 0), (127.5, 1), (-78.6, 0.42)]
)
def test_bytes_under_any_scale_take_the_byte_path(dtype, scale, offset, mnist):
    x, queries = mnist[0][:900].reshape(900, -1), mnist[2][:40].reshape(40, -1)
    scaled = [rows.astype(dtype) / scale - offset for rows in (x, queries)]
    model = NearestNeighbors().fit(scaled[0])
    distances, indices = NearestNeighbors().fit(x).kneighbors(queries)
    assert model._tree.core.is_on_levels()
    assert_array_equal(model._fit_X, scaled[0])
    assert_allclose(model.kneighbors(scaled[1]), (distances / abs(scale), indices), rtol=1e-6)
    between = scaled[1] + normal(40, 784) / scale
    assert_allclose(model.kneighbors(between)[0], np.sort(cdist(between, scaled[0]))[:, :5])


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("own", [False, True])
def test_radii_and_graphs_are_scikit_learns(metric, own):
    x, queries = normal(300, 9), None if own else normal(30, 9, seed=1)
    radius = np.quantile(cdist(x, normal(9, 9, seed=2), metric), 0.05)
    ours, theirs = (
        module.NearestNeighbors(metric=metric, radius=radius, algorithm="brute").fit(x)
        for module in (neighbors, sklearn.neighbors)
    )
    for method in ("kneighbors_graph", "radius_neighbors_graph"):
        graphs = [getattr(model, method)(queries, mode="distance") for model in (ours, theirs)]
        assert graphs[0].nnz > 30
        assert_allclose(*(graph.toarray() for graph in graphs))
    for is_sorted in (False, True):
        found = [m.radius_neighbors(queries, sort_results=is_sorted)[1] for m in (ours, theirs)]
        assert_equal(list(found[0]), [row if is_sorted else np.sort(row) for row in found[1]])


def test_tied_votes_go_to_the_lower_label_and_tied_distances_to_the_lower_index():
    model = KNeighborsClassifier(2).fit([[0.3], [2.7], [2.7], [2.7]], ["b", "c", "a", "a"])
    assert model.kneighbors([[0.1]], return_distance=False).tolist() == [[0, 1]]
    assert model.predict([[2.0]]).tolist() == ["a"]


@pytest.mark.parametrize("weights", ["uniform", "distance"])
def test_a_script_with_a_pipeline_and_several_outputs(weights):
    x, y = load_digits(return_X_y=True)
    targets = np.c_[y >= 7, y % 2]

    def script(module):
        steps = (
            StandardScaler(),
            PCA(20, svd_solver="full"),
            module.KNeighborsClassifier(weights=weights),
        )
        grid = {"kneighborsclassifier__p": [1, 2, 3]}
        search = GridSearchCV(make_pipeline(*steps), grid, cv=2, error_score="raise")
        search.fit(x[:600], targets[:600])
        return search.cv_results_["mean_test_score"], search.predict(x[600:])

    assert_equal(script(neighbors), script(sklearn.neighbors))


@pytest.mark.parametrize(
    ("options", "rows", "engine"),
    [
        ({"algorithm": "kd_tree", "n_jobs": -1}, normal(9, 2), "digits-knn"),
        ({"p": 1.0, "n_jobs": 2}, normal(9, 2), "digits-knn"),
        ({"p": 3}, normal(9, 2), "scikit-learn"),
        ({"metric_params": {"w": [1, 2]}}, normal(9, 2), "scikit-learn"),
        ({"metric": "chebyshev"}, normal(9, 2), "scikit-learn"),
        ({"metric": "precomputed"}, abs(normal(9, 9)), "scikit-learn"),
        ({}, csr_matrix(normal(9, 2)), "scikit-learn"),
        ({}, normal(6, 65_537), "scikit-learn"),
    ],
)
def test_the_engine_is_named_and_changes_no_answer(options, rows, engine):
    model = NearestNeighbors().fit(normal(7, 3)).set_params(**options).fit(rows)
    assert model.engine_ == engine
    assert_allclose(
        model.kneighbors(), sklearn.neighbors.NearestNeighbors(**options).fit(rows).kneighbors()
    )
    assert not hasattr(NearestNeighbors(), "engine_")


def test_sparse_queries_go_to_scikit_learn():
    model, queries = KNeighborsRegressor().fit(normal(50, 20), normal(50)), normal(5, 20, seed=1)
    assert_allclose(model.predict(csr_matrix(queries)), model.predict(queries))


@pytest.mark.parametrize("odd", [np.nan, np.inf])
@pytest.mark.parametrize("kind", [KNeighborsClassifier, KNeighborsRegressor])
def test_what_is_not_finite_is_refused_in_scikit_learns_words(odd, kind):
    x, y = normal(9, 2), np.arange(9.0)
    bad_x, bad_y = np.vstack([x[1:], [0, odd]]), np.append(y[1:], odd)
    for name, arguments in (("X", (bad_x, y)), ("y", (x, bad_y))):
        with (
            np.errstate(invalid="ignore"),
            pytest.raises(ValueError, match=f"Input {name} contains"),
        ):
            kind().fit(*arguments)
    with pytest.raises(ValueError, match="Input X contains"):
        kind().fit(x, y).predict(bad_x)


def test_frames_keep_their_names_and_later_changes_are_not_seen():
    x = normal(30, 2)
    model = NearestNeighbors().fit(pd.DataFrame(x, columns=["a", "b"], copy=False))
    expected = model.kneighbors()
    x[:] = 0
    assert_equal(model.kneighbors(), expected)
    with pytest.raises(ValueError, match="feature names"):
        model.kneighbors(pd.DataFrame(x, columns=["b", "a"]))


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("rows", [normal(200, 30).astype("f4"), normal(200, 30).round() / 7])
def test_a_pickle_holds_the_rows_once(metric, rows):
    model = NearestNeighbors(metric=metric).fit(rows)
    stored = pickle.dumps(model)
    assert len(stored) < 1.1 * rows.nbytes
    assert_equal(pickle.loads(stored).kneighbors(), model.kneighbors())


def test_only_this_module_needs_scikit_learn():
    script = "import sys; sys.modules['sklearn'] = None\n"
    script += "from digits_knn import *; import digits_knn.neighbors"
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.stderr.endswith("needs scikit-learn: install the extra `sklearn`\n")
