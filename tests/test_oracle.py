"""The classifier against the oracle, and what its answers must not depend on."""

import numpy as np
import oracle
import pytest
from helpers import ROOT, digest_of
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from digits_knn import KNNClassifier, _core

ALL_STRATEGIES = [name for name, _ in _core.strategies()]


@given(
    strategy=st.sampled_from(oracle.STRATEGIES),
    weights=st.sampled_from(["uniform", "distance"]),
    values=st.sampled_from([[0, 255], [49, 50], range(256)]),
    count=st.integers(2, 200),
    distinct=st.integers(1, 200),
    k=st.integers(1, 9) | st.integers(1, 200),
    leave_one_out=st.booleans(),
    seed=st.integers(0, 99),
)
def test_answers_match_the_oracle(
    strategy, weights, values, count, distinct, k, leave_one_out, seed
):
    random = np.random.default_rng(seed)
    pool = random.choice(values, (distinct, 28, 28)).astype(np.uint8)
    training, labels = random.choice(pool, count), random.integers(-2, 3, count)
    queries, k = None if leave_one_out else random.choice(pool, 7), min(k, count - 1)
    model = KNNClassifier(k, strategy=strategy, weights=weights).fit(training, labels)
    assert_array_equal(
        model.kneighbors(queries), oracle.neighbours(strategy, training, labels, queries, k)
    )
    assert_array_equal(
        model.predict(queries), oracle.predict(strategy, training, labels, queries, k, weights)
    )


@pytest.mark.parametrize("strategy", oracle.STRATEGIES)
def test_the_index_matches_the_oracle_on_mnist_and_on_noise(strategy, mnist):
    training, labels = mnist[0][:5003], mnist[1][:5003]
    noise = np.random.default_rng(0).integers(0, 256, (3, 28, 28), np.uint8)
    queries = np.concatenate([mnist[2][:9], 255 - training[:2], training[:2], noise, 0 * noise])
    model = KNNClassifier(strategy=strategy).fit(training, labels)
    expected = oracle.neighbours(strategy, training, labels, queries, 5)
    assert_array_equal(model.kneighbors(queries), expected)
    before = model.build_index()._model.usage.indexed
    for number, query in enumerate(queries):
        assert_array_equal(model.kneighbors(query[None]), np.array(expected)[:, number, None])
    assert (model._model.usage.indexed > before) == (strategy != "sum")


@pytest.mark.parametrize("strategy", ["binary", "full"])
def test_an_index_is_built_by_much_work_and_not_by_little(strategy, mnist):
    model = KNNClassifier(strategy=strategy).fit(*mnist[:2])
    for query in mnist[2][:4]:
        model.predict(query[None])
    assert model._model.usage == (4, 0)
    model.predict(mnist[2][:2000])
    assert model._model.usage.indexed > 1990


@pytest.mark.parametrize("strategy", ALL_STRATEGIES)
def test_order_threads_and_batches_change_nothing(strategy, mnist):
    # Duplicates under different labels make ties.
    training, labels = np.tile(mnist[0][:2500], (2, 1, 1)), mnist[1][:5000]
    queries = mnist[2][:1100]
    expected = KNNClassifier(strategy=strategy, n_jobs=2).fit(training, labels).predict(queries)
    order = np.random.default_rng(0).permutation(len(labels))
    model = KNNClassifier(strategy=strategy, n_jobs=1).fit(training[order], labels[order])
    for size, count in ((1, 20), (19, 100), (1024, 1100)):
        batches = np.split(queries[:count], range(size, count, size))
        assert_array_equal(np.concatenate([model.predict(b) for b in batches]), expected[:count])


def test_every_back_end_finds_the_same_neighbours():
    found = dict(
        digest_of(ALL_STRATEGIES, env={"DIGITS_KNN_SIMD": backend})
        for backend in _core.available_backends()
    )
    assert list(found) == _core.available_backends()
    assert len(set(found.values())) == 1


def test_every_strategy_has_an_oracle():
    assert sorted([*oracle.STRATEGIES, *oracle.ELSEWHERE]) == sorted(ALL_STRATEGIES)
    for path, test in oracle.ELSEWHERE.values():
        assert f" {test}(" in (ROOT / path).read_text(encoding="utf-8")


def test_random_distances_are_a_permutation(few):
    model = KNNClassifier(60, strategy="random").fit(*few[:2])
    distances, indices = model.kneighbors(few[2])
    assert (distances == np.arange(1, 61)).all()
    assert (np.sort(indices) == np.arange(60)).all()
    assert len(np.unique(indices, axis=0)) == 12


def test_answers_past_the_first_batch():
    # A batch holds 2**22 neighbours, so with this k it is 1,398 queries.
    training = np.random.default_rng(0).integers(0, 256, (3001, 4), np.uint8)
    labels = np.arange(3001) % 7
    model = KNNClassifier(3000, weights="distance").fit(training, labels)
    for queries in (255 - training, None):
        expected = oracle.neighbours("full", training, labels, queries, 3000)
        assert_array_equal(model.kneighbors(queries), expected)


@pytest.mark.parametrize(("first_two", "answer"), [(125, 3), (120, 2)])
def test_the_courses_example_of_ties(first_two, answer):
    training = np.array([[120], [first_two], [131], [140], [140], [140]])
    model = KNNClassifier().fit(training, [3, 2, 3, 7, 1, 2])
    assert 3 not in model.kneighbors([[0]])[1]
    assert model.predict([[0]]) == [answer]


@pytest.mark.parametrize(("strategy", "most"), [("gradient", 75), ("elastic", 50)])
@pytest.mark.parametrize("k", [3, 5])
def test_the_accurate_strategies_on_mnist(strategy, most, k, mnist):
    predicted = KNNClassifier(k, strategy=strategy).fit(*mnist[:2]).predict(mnist[2])
    assert (predicted != mnist[3]).sum() <= most


@pytest.mark.parametrize("strategy", ALL_STRATEGIES)
def test_k_may_be_the_training_size_and_no_row_is_its_own_neighbour(strategy, few):
    model = KNNClassifier(60, strategy=strategy).fit(*few[:2])
    distances, indices = model.kneighbors(few[2])
    assert (np.sort(indices) == np.arange(60)).all()
    assert (np.diff(distances) >= 0).all()
    assert not (model.kneighbors(None, 59)[1] == np.arange(60)[:, None]).any()
