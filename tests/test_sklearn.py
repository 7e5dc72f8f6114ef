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


def exceptions(estimator):
    tied_vote = "expects the argmax of predict_proba, but a tied vote goes to the nearest"
    return {"check_classifiers_train": tied_vote} if estimator.weights == "uniform" else {}


def each_check(*estimators):
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".* does not inherit from")
        return parametrize_with_checks(
            estimators, expected_failed_checks=exceptions, xfail_strict=True
        )


@each_check(KNNClassifier(), KNNClassifier(weights="distance"))
def test_estimator_checks(estimator, check):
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
