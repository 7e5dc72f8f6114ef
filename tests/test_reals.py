"""Real numbers that are no pixels, in the classifier and the commands; and every k at once."""

import json

import numpy as np
import pytest
from helpers import output, refusal
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from digits_knn import KNNClassifier, _core, load_images

SCALES = {
    "bytes": lambda x: x,
    "0 to 1": lambda x: x / 255,
    "-1 to 1": lambda x: x / 127.5 - 1,
    "normalised": lambda x: (x / 255 - 0.1307) / 0.3081,
    "blurred": lambda x: (x + np.roll(x, 1, 1) * 0.37) / 1.37,
}


@pytest.fixture
def usps(mnist):
    """Like USPS: 16x16, from -1 to 1, to four decimals."""
    images = np.sqrt(mnist[0][:260, 6:22, 6:22] / 255).reshape(260, -1)
    return (2 * images - 1).round(4), mnist[1][:260]


def nearest(x, y, queries, k):
    distances = cdist(queries, x)
    indices = np.array([np.lexsort((y, row))[:k] for row in distances])
    return np.take_along_axis(distances, indices, 1), indices


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.int64])
def test_ties_go_to_the_lower_label_and_then_the_lower_index(dtype):
    random = np.random.default_rng(0)
    x = random.choice(random.normal(0, 1e4, (40, 20)), 300).astype(dtype)
    y, queries = random.integers(0, 4, 300), random.normal(0, 1e4, (30, 20))
    model = KNNClassifier(9).fit(x, y)
    assert_allclose(model.kneighbors(queries), nearest(x, y, queries, 9), rtol=1e-12)
    others = [[i for i in row if i != own][:9] for own, row in enumerate(nearest(x, y, x, 10)[1])]
    assert model.kneighbors()[1].tolist() == others


def test_a_tied_vote_goes_to_the_nearest():
    assert KNNClassifier(2).fit([[-0.3], [0.7]], [5, 1]).predict([[0.1], [0.3]]).tolist() == [5, 1]


@pytest.mark.parametrize("size", [1e-310, 1e-20, 1e300])
def test_distance_weights_at_any_size(size):
    model = KNNClassifier(3, weights="distance").fit(
        np.array([[-1.0], [3], [3.5]]) * size, [0, 1, 1]
    )
    assert_allclose(model.predict_proba([[-0.5 * size]]), [[0.7887, 0.2113]], atol=1e-4)


@pytest.mark.parametrize("fitted", SCALES)
@pytest.mark.parametrize("asked", SCALES)
def test_queries_on_another_scale_are_refused(fitted, asked, few):
    x, queries = SCALES[fitted](few[0]), SCALES[asked](few[2])
    model = KNNClassifier().fit(x, few[1])
    if fitted == asked or {fitted, asked} == {"bytes", "blurred"}:
        flat = [rows.reshape(len(rows), -1) for rows in (x, queries)]
        assert_allclose(model.kneighbors(queries), nearest(flat[0], few[1], flat[1], 5))
        assert_array_equal(model.predict(queries[3:4]), model.predict(queries)[3:4])
    elif {fitted, asked} != {"-1 to 1", "normalised"}:
        with pytest.raises(ValueError, match="scale both alike"):
            model.predict(queries)


def test_one_raw_image_is_refused_but_a_blank_one_is_not(few):
    model = KNNClassifier().fit(SCALES["normalised"](few[0]), few[1])
    with pytest.raises(ValueError, match="X: the images are on another scale"):
        model.predict(few[2][:1])
    assert model.predict(0 * few[2][:1]).shape == (1,)


@pytest.mark.parametrize("query", [0.5, 0.2, 1.1, 1, 7, -3])
def test_a_few_numbers_may_look_like_any_scale(query):
    for x in ([[0], [1], [2], [3]], [[0], [0.5], [0.25], [0.75]], [[0], [1], [1], [0]]):
        found = KNNClassifier(4).fit(x, [0] * 4).kneighbors([[query]])[0]
        assert_allclose(found, [np.sort(abs(np.ravel(x) - query))])


@pytest.mark.parametrize("strategy", [name for name, _ in _core.strategies() if name != "full"])
def test_other_strategies_say_that_they_need_pixels(strategy, few):
    model, real = KNNClassifier(strategy=strategy), SCALES["-1 to 1"](few[0])
    for call in (lambda: model.fit(real, few[1]), lambda: model.fit(*few[:2]).predict(real)):
        with pytest.raises(ValueError, match=r"X\[0, 0, 0\] is -1, but this strategy needs pixels"):
            call()


@pytest.mark.parametrize("strategy", ["full", "binary", "elastic", "random"])
@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize("leave_one_out", [False, True])
def test_scores_are_those_of_each_k_from_one_search(strategy, weights, leave_one_out, mnist):
    x, y, ks = mnist[0][:300], mnist[1][:300], [7, 1, 40, 2, 7]
    asked = (None, y) if leave_one_out else (mnist[2][:90], mnist[3][:90])
    model = KNNClassifier(strategy=strategy, weights=weights).fit(x, y)
    scores = model.scores(*asked, iter(ks))
    assert sum(model._model.usage) in (len(asked[1]), 0)
    expected = [np.mean(model.set_params(n_neighbors=k).predict(asked[0]) == asked[1]) for k in ks]
    assert_allclose(scores, expected)


@pytest.mark.parametrize("ks", [[], [0], [61], [1.5], 3])
def test_scores_refuses_a_wrong_k(ks, few):
    with pytest.raises((TypeError, ValueError)):
        KNNClassifier().fit(*few[:2]).scores(*few[2:], ks)


def write(name, x, y):
    if name.endswith(".npz"):
        np.savez(name, x=x.reshape(-1, 16, 16), y=y)
    elif name.endswith(".csv"):
        np.savetxt(name, np.c_[x, y], delimiter=",")
    else:
        np.savetxt(name, np.c_[y, x], "%.4f", newline=" \n")
    return name


@pytest.mark.parametrize("suffix", ["", ".csv", ".npz"])
def test_the_commands_take_usps(suffix, usps):
    x, y = usps
    train, test = write(f"a{suffix}", x[:200], y[:200]), write(f"b{suffix}", x[200:], y[200:])
    distances, indices = nearest(x[:200], y[:200], x[200:], 1)
    right = (y[indices[:, 0]] == y[200:]).sum()
    both = ["--train", train, "--test", test]
    assert output("mnist", *both, "--report", "r.html").startswith(f"full 1 60 {right} ")
    [score] = json.loads(output("compare", *both, "-k", 1, "--json"))
    assert (score["strategy"], score["correct"]) == ("full", right)
    answers = json.loads(output("predict", "--train", train, test, "-k", 1, "--json"))
    assert_allclose([answer["neighbours"][0]["distance"] for answer in answers], distances[:, 0])
    assert f"{train}: unlike full, the binary strategy needs pixels" in refusal(
        "mnist", *both, "-t", "binary"
    )
    for copy in ("copy.csv", "copy.npz"):
        output("convert", test, copy)
        assert_array_equal(load_images(copy)[0].reshape(60, -1), x[200:])
    assert "needs pixels" in refusal("convert", test, "copy.idx")


def test_the_commands_refuse_what_cannot_be_compared(usps, few):
    x, y = usps
    write("a.csv", x, y), write("raw.csv", ((x + 1) * 127.5).round(), y)
    assert "raw.csv: the images are on another scale" in refusal(
        "mnist", "--train", "a.csv", "--test", "raw.csv"
    )
    np.savez("real.npz", x=few[0] / 127.5 - 1, y=few[1])
    assert "course text needs pixels" in refusal("convert", "real.npz", "real.in")
    output("convert", "mnist:test", "ink.in", "-n", 5)
    assert "have no scale" in refusal("mnist", "--train", "real.npz", "--test", "ink.in")


@pytest.mark.parametrize("end", [0, 64])
def test_the_label_is_found_among_standardised_features(end):
    random = np.random.default_rng(0)
    x, y = random.normal(size=(200, 64)), random.integers(0, 10, 200)
    np.savetxt("a.csv", np.insert(x, end, y, axis=1), delimiter=",")
    images, labels = load_images("a.csv")
    assert_array_equal(images.reshape(200, -1), x)
    assert_array_equal(labels, y)
