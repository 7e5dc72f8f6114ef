"""What values mean: an image's answer never depends on its batch, its type or the interface."""

import json

import numpy as np
import oracle
import pytest
from helpers import output, refusal
from numpy.testing import assert_allclose, assert_array_equal, assert_equal

from digits_knn import KNNClassifier, _core, load_images

STRATEGIES = [name for name, _ in _core.strategies()]
WITHOUT_UNIT = ("binary", "gradient", "elastic", "random")
SCALES = {"bytes": lambda x: x, "/255": lambda x: x / 255, "/256": lambda x: x / 256}


@pytest.fixture
def ink(few):
    return few[0] > 99, few[1], few[2] > 99


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("divisor", [255, 256])
def test_distances_are_in_the_callers_units(strategy, divisor, few):
    x, y, queries, _ = few
    model = KNNClassifier(strategy=strategy, weights="distance")
    distances, indices = model.fit(x, y).kneighbors(queries)
    shares = model.predict_proba(queries)
    found = model.fit(x / divisor, y).kneighbors(queries / divisor)
    assert_allclose(found[0] * (1 if strategy in WITHOUT_UNIT else divisor), distances, rtol=1e-14)
    assert_array_equal(found[1], indices)
    assert_array_equal(model.predict_proba(queries / divisor), shares)


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_zeros_and_ones_are_paper_and_ink_in_every_type(strategy, ink):
    x, y, queries = ink
    model = KNNClassifier(strategy=strategy)
    found = model.fit(x, y).kneighbors(queries)
    for fitted, asked in ("BB", "qq", "dd", "?f", "dB"):
        assert_equal(model.fit(x.astype(fitted), y).kneighbors(queries.astype(asked)), found)
    if strategy != "random":
        distances, indices = model.fit(255 * x, y).kneighbors(255 * queries)
        assert_allclose(found[0] * (1 if strategy in WITHOUT_UNIT else 255), distances)
        assert_array_equal(found[1], indices)


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("scale", ["bits", "/255"])
def test_black_and_white_goes_with_grey_fractions_in_any_batch(strategy, scale, ink, few):
    training = ink[0] if scale == "bits" else few[0] / 255
    model = KNNClassifier(strategy=strategy).fit(training, few[1])
    distances, indices = model.kneighbors(np.r_[ink[2], few[2] / 255])
    assert_equal(model.kneighbors(ink[2]), (distances[:12], indices[:12]))
    if strategy in oracle.STRATEGIES:
        pixels, queries = np.round(255 * training), np.r_[255 * ink[2], few[2]]
        assert_array_equal(indices, oracle.neighbours(strategy, pixels, few[1], queries, 5)[1])


@pytest.mark.parametrize("strategy", ["full", "binary", "scale7", "elastic"])
@pytest.mark.parametrize("other", ["/255", "/256", "bits"])
def test_scales_do_not_mix(strategy, other, few):
    scales = SCALES | {"bits": lambda x: x >= 50}
    for fitted, asked in (("bytes", other), (other, "bytes")):
        model = KNNClassifier(strategy=strategy).fit(scales[fitted](few[0]), few[1])
        with pytest.raises(ValueError, match="scale"):
            model.predict(scales[asked](few[2]))


@pytest.mark.parametrize("step", [1, 4, 7])
def test_bits_against_bytes_are_refused_alone_and_in_a_batch(step, ink, few):
    x, grey, bits = (images[:, 3::step, 3::step] for images in (few[0], few[2], ink[2][:1]))
    model = KNNClassifier().fit(x, few[1])
    for queries, place in ((bits, 0), (np.r_[grey, bits], 12)):
        with pytest.raises(ValueError, match=rf"^X\[{place}\]: the image holds only 0 and 1"):
            model.predict(queries)


@pytest.mark.parametrize(("width", "fitted", "asked"), [(3, 9, 2), (3, 2, 9), (40, 200, 2)])
@pytest.mark.parametrize("strategy", ["full", "sum"])
def test_among_small_numbers_0_and_1_are_numbers(strategy, width, fitted, asked):
    random = np.random.default_rng(0)
    x, y = random.integers(0, fitted, (30, width)), np.arange(30) % 3
    x[0] = 1
    queries = np.r_[random.integers(0, asked, (5, width)), x[:2]]
    model = KNNClassifier(strategy=strategy).fit(x, y)
    distances, indices = oracle.neighbours(strategy, x, y, queries, 5)
    for batch in (slice(5), slice(5, 6), slice(None)):
        assert_equal(model.kneighbors(queries[batch]), (distances[batch], indices[batch]))


@pytest.mark.parametrize("scale", [*SCALES.values(), lambda x: x > 99])
def test_a_blank_or_faint_image_is_answered_alone(scale, few):
    model = KNNClassifier(strategy="binary").fit(scale(few[0]), few[1])
    queries = scale(np.r_[0 * few[2][:1], few[2][:1] // 8, few[2]])
    alone = [model.predict(query[None])[0] for query in queries]
    assert_array_equal(alone, model.predict(queries))


def test_rounding_noise_is_dropped_but_tiny_data_is_not(few):
    noise = np.random.default_rng(0).normal(0, 1e-13, few[0].shape)
    found = KNNClassifier().fit(few[0] + noise, few[1]).kneighbors(few[2] - 1e-22)
    assert_equal(found, oracle.neighbours("full", *few[:3], 5))
    with pytest.raises(ValueError, match="only tiny values"):
        KNNClassifier(strategy="scale2").fit(few[0] * 1e-20, few[1])
    tiny = KNNClassifier().fit(few[0] * 1e-20, few[1]).kneighbors(few[2] * 1e-20)
    assert_array_equal(tiny[1], found[1])


@pytest.mark.parametrize("strategy", ["full", "scale4", "binary", "elastic"])
@pytest.mark.parametrize("scale", [lambda x: x > 99, lambda x: (x > 99) * 1, SCALES["/255"]])
def test_the_command_finds_what_the_library_does(strategy, scale, few):
    x, queries = scale(few[0]), scale(few[2])
    np.savez("a.npz", x_train=x, y_train=few[1], x_test=queries)
    answers = json.loads(output("predict", "-t", strategy, "--train", "a.npz", "a.npz", "--json"))
    found = [[[n[key] for n in a["neighbours"]] for a in answers] for key in ("distance", "index")]
    assert_equal(found, KNNClassifier(3, strategy=strategy).fit(x, few[1]).kneighbors(queries))


def test_a_file_of_bits_goes_with_course_text_unless_it_also_has_bytes(ink, few):
    np.savez("train.npz", x=ink[0], y=ink[1])
    np.savez("bits.npz", x=ink[2])
    np.savez("mixed.npz", x=np.r_[few[2][:1], ink[2]])
    output("convert", "train.npz", "train.in")
    printed = output("predict", "-t", "full", "--train", "train.in", "bits.npz").splitlines()
    assert [int(line.split()[1]) for line in printed] == list(oracle.predict("full", *ink, 3))
    assert "mixed.npz, image 2: " in refusal("predict", "--train", "train.in", "mixed.npz")


@pytest.mark.parametrize("name", ["b.csv", "b.npz", "b.idx"])
def test_bits_are_written_as_bits(name, ink):
    np.savez("a.npz", x=ink[0], y=ink[1])
    output("convert", "a.npz", name, "-n", 50)
    assert_array_equal(load_images(name)[0], ink[0][:50])
