"""The classifier among scikit-learn's tools."""

import warnings

import numpy as np
import pytest
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone, is_classifier
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import parametrize_with_checks

from digits_knn import KNNClassifier

REAL_VALUES = "fits real numbers that are not bytes, which are refused"
CANNOT_APPLY = dict.fromkeys(
    [
        "check_classifiers_classes",
        "check_classifiers_one_label",
        "check_classifiers_train",
        "check_dict_unchanged",
        "check_dont_overwrite_parameters",
        "check_dtype_object",
        "check_estimators_dtypes",
        "check_estimators_fit_returns_self",
        "check_estimators_nan_inf",
        "check_estimators_overwrite_params",
        "check_estimators_pickle",
        "check_f_contiguous_array_estimator",
        "check_fit2d_1feature",
        "check_fit2d_1sample",
        "check_fit2d_predict1d",
        "check_fit_check_is_fitted",
        "check_fit_idempotent",
        "check_fit_score_takes_y",
        "check_methods_sample_order_invariance",
        "check_methods_subset_invariance",
        "check_n_features_in",
        "check_n_features_in_after_fitting",
        "check_pipeline_consistency",
        "check_readonly_memmap_input",
        "check_supervised_y_2d",
    ],
    REAL_VALUES,
)


def each_check(estimator, **options):
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".* does not inherit from")
        return parametrize_with_checks([estimator], **options)


@each_check(KNNClassifier(), expected_failed_checks=lambda _: CANNOT_APPLY, xfail_strict=True)
def test_estimator_checks(estimator, check):
    check(estimator)


def as_bytes(X):
    """Rounds the checks' real numbers, and leaves alone whatever is meant to be refused."""
    array = np.asarray(X)
    if array.dtype.kind not in "fO" or array.ndim != 2:
        return X
    array = array.astype(float)
    return np.where(np.isfinite(array) & (array >= 0), np.minimum(np.round(array * 20), 255), array)


class Rounding(KNNClassifier):
    """Lets the checks that cannot apply as they stand test everything but the conversion."""

    def fit(self, X, y):
        return super().fit(as_bytes(X), y)

    def _queries(self, X, threads):
        return super()._queries(as_bytes(X), threads)


@each_check(Rounding(weights="distance"))
def test_estimator_checks_on_rounded_data(estimator, check):
    check(estimator)


@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize("leave_one_out", [False, True])
def test_the_same_answers_where_nothing_ties(weights, leave_one_out, mnist):
    # Two classes and an odd k cannot tie, and some queries are at distance zero.
    x, y = mnist[0][:500].reshape(500, -1), np.where(mnist[1][:500] % 2, "odd", "even")
    queries = None if leave_one_out else mnist[0][450:650].reshape(200, -1)
    ours = KNNClassifier(weights=weights).fit(x, y)
    theirs = KNeighborsClassifier(weights=weights, algorithm="ball_tree").fit(x, y)
    assert (np.diff(theirs.kneighbors(queries, 6)[0]) > 0).all()
    assert_allclose(ours.kneighbors(queries), theirs.kneighbors(queries))
    assert_allclose(ours.predict_proba(queries), theirs.predict_proba(queries))
    assert_array_equal(ours.predict(queries), theirs.predict(queries))
    weighted = {"y": y[: 500 if leave_one_out else 200]}
    weighted["sample_weight"] = np.arange(len(weighted["y"]))
    assert ours.score(queries, **weighted) == pytest.approx(theirs.score(queries, **weighted))


def test_leaving_one_out_keeps_its_duplicates():
    model = KNNClassifier(2).fit([[9], [9], [9], [9], [200]], [0, 0, 0, 0, 1])
    assert model.kneighbors(return_distance=False).tolist() == [
        [1, 2],
        [0, 2],
        [0, 1],
        [0, 1],
        [0, 1],
    ]


def test_metadata_routing(few):
    x, y = few[0].reshape(60, -1), few[1]
    right = KNNClassifier().fit(x, y).predict(x) == y
    with sklearn.config_context(enable_metadata_routing=True):
        assert make_pipeline(KNNClassifier()).fit(x, y).score(x, y) == right.mean() < 1
        weighted = clone(make_pipeline(KNNClassifier().set_score_request(sample_weight=True)))
        assert weighted.fit(x, y).score(x, y, sample_weight=right) == 1
        with pytest.raises(ValueError, match="not explicitly set"):
            make_pipeline(KNNClassifier()).fit(x, y).score(x, y, sample_weight=right)


def test_clone_pipeline_and_searches(mnist):
    x, y = mnist[0][:600], mnist[1][:600]
    model = clone(KNNClassifier(3, strategy="binary"))
    assert repr(model) == "KNNClassifier(n_neighbors=3, strategy='binary')"
    assert is_classifier(model)
    assert cross_val_score(model, x, y, cv=3).min() > 0.7
    pipeline = make_pipeline(FunctionTransformer(lambda images: images / 255), model)
    grid = {
        "knnclassifier__strategy": ["sum", "gradient"],
        "knnclassifier__n_neighbors": np.array([1, 3]),
    }
    search = GridSearchCV(pipeline, grid, cv=3, n_jobs=2, error_score="raise").fit(x, y)
    best = search.best_estimator_[-1]
    assert (best.strategy, best.n_features_in_, list(best.classes_)) == (
        "gradient",
        784,
        [*range(10)],
    )
