"""The classifier on arrays as users have them."""

import pickle

import numpy as np
import oracle
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from digits_knn import KNNClassifier


def flat(images):
    return images.reshape(len(images), -1)


def memory_map(images):
    np.save(f"{len(images)}.npy", images)
    return np.load(f"{len(images)}.npy", mmap_mode="r")


FORMS = {
    "read-only pictures": np.asarray,
    "rows": flat,
    "channel last": lambda x: x[..., None],
    "channel first": lambda x: x[:, None],
    "Fortran": lambda x: np.asfortranarray(flat(x)),
    "Fortran floats": lambda x: np.asfortranarray(x, float),
    "strided": lambda x: np.repeat(x, 2, axis=0)[::2],
    "memory map": memory_map,
    "data frame": lambda x: pd.DataFrame(flat(x)).add_prefix("pixel"),
    "nullable data frame": lambda x: pd.DataFrame(flat(x)).astype("Int64"),
    "lists": lambda x: x.tolist(),
    **{
        kind: lambda x, kind=kind: x.astype(kind) for kind in ("i2", "i8", "u8", ">i4", "f8", ">f8")
    },
    **{f"{kind} / 255": lambda x, kind=kind: x.astype(kind) / 255 for kind in ("f2", "f4", "f8")},
    "/ 255 * 255": lambda x: x.astype("f4") * np.float32(1 / 255) * 255.0,
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("strategy", ["full", "binary", "scale2"])
def test_every_form_gives_the_same(form, strategy, few):
    x, y, queries, _ = few
    model = KNNClassifier(strategy=strategy).fit(FORMS[form](x), y)
    distances, indices = oracle.neighbours(strategy, x, y, queries, 5)
    unit = 255 if form.endswith("/ 255") and strategy != "binary" else 1
    found = model.kneighbors(FORMS[form](queries))
    assert_allclose(found[0], distances / unit, rtol=1e-14)
    assert_array_equal(found[1], indices)


def test_a_threshold_that_leaves_nothing_is_refused(few):
    with pytest.raises(ValueError, match="lower the threshold"):
        KNNClassifier(strategy="binary").fit(few[0] // 16, few[1])
    with pytest.raises(ValueError, match="would be blank"):
        KNNClassifier(strategy="binary").fit(*few[:2]).predict(few[2] // 16)


@pytest.mark.parametrize("value", [np.nan, np.inf, 256, -1, 0.3, 254.9, 1e-9, 2**32 + 7])
def test_no_value_is_rounded_or_wrapped(value, few):
    images = few[0].astype(type(value))
    images[59, 27, 3] = value
    for strategy in ["scale2"] if np.isfinite(value) else ["scale2", "full"]:
        with pytest.raises(ValueError, match=r"X\[59, 27, 3\] is"):
            KNNClassifier(strategy=strategy).fit(images, few[1])
        with pytest.raises(ValueError, match=r"X\[59, 27, 3\] is"):
            KNNClassifier(strategy=strategy).fit(*few[:2]).predict(images)
    if np.isfinite(value):
        for x, query in ((images, few[0][57:]), (few[0], images[57:])):
            distances, indices = KNNClassifier(60).fit(x, few[1]).kneighbors(query)
            assert distances[-1, indices[-1] == 59] == pytest.approx(abs(value), rel=1e-12, abs=0)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda x: (x - x.mean()) / x.std(), "another scale"),
        (lambda x: x[:, 1:], "756 features"),
        (lambda x: x.reshape(-1, 14, 56), "14x56"),
        (lambda x: x[0], r"X\[None\]"),
        (lambda x: x[0].ravel(), r"X\[None\]"),
        (lambda x: x.astype(str), "must hold numbers"),
        (lambda x: np.ma.masked_equal(x, 0), "masked"),
    ],
)
def test_unfit_queries_are_refused(change, cause, few):
    with pytest.raises((ValueError, TypeError), match=cause):
        KNNClassifier().fit(*few[:2]).predict(change(few[2]))


def test_columns_in_another_order_are_refused(few):
    frame = FORMS["data frame"](few[0])
    with pytest.raises(ValueError, match="another order"):
        KNNClassifier().fit(frame, few[1]).predict(frame.iloc[:, ::-1])


def test_other_columns_are_refused(few):
    frame = FORMS["data frame"](few[0])
    shifted = frame.set_axis(["label", *frame.columns[:-1]], axis=1)
    with pytest.raises(ValueError, match="'label' where the training images had 'pixel0'"):
        KNNClassifier().fit(frame, few[1]).predict(shifted)


def test_channels_must_be_on_the_same_axis(few):
    x, queries = (np.stack([a, a // 2, 255 - a], -1) for a in (few[0], few[2]))
    fitted = KNNClassifier().fit(x, few[1])
    for model in (fitted, pickle.loads(pickle.dumps(fitted))):
        assert_array_equal(
            model.predict(flat(queries)), oracle.predict("full", x, few[1], queries, 5)
        )
        with pytest.raises(ValueError, match=r"are 3x28x28 values, but .* are 28x28x3"):
            model.predict(queries.transpose(0, 3, 1, 2))


@pytest.mark.parametrize(
    "labels",
    [
        np.array([f"class {n}" for n in range(300)]),
        np.array([f"class {n}" for n in range(300)], object),
        np.arange(300, dtype=np.int16) - 150,
        np.arange(300, dtype=np.uint64) * 200,
        np.arange(300) * 10**12,
        np.arange(300.0),
        np.arange(300) % 2 == 0,
    ],
)
def test_labels_come_back_as_given(labels, mnist):
    model = KNNClassifier(1).fit(mnist[0][:300], labels)
    assert_array_equal(model.predict(mnist[0][:300]), labels, strict=True)
    assert_array_equal(model.classes_, np.unique(labels), strict=True)


@pytest.mark.parametrize("shape", [(8, 8), (256,), (32, 32, 3), (256, 256)])
@pytest.mark.parametrize("strategy", ["full", "binary"])
def test_rows_of_any_width(shape, strategy):
    images = np.random.default_rng(0).integers(0, 256, (40, *shape), np.uint8)
    labels = np.arange(35) % 3
    found = KNNClassifier(strategy=strategy).fit(images[5:], labels).kneighbors(images[:5])
    assert_array_equal(found, oracle.neighbours(strategy, images[5:], labels, images[:5], 5))


@pytest.mark.parametrize(("width", "squared"), [(784, 50_979_600), (65_536, 4_261_478_400)])
@pytest.mark.parametrize("value", [0, 255])
def test_all_0_against_all_255(width, squared, value):
    model = KNNClassifier(1).fit(np.full((1, width), value), [0])
    assert model.kneighbors(np.full((1, width), 255 - value))[0] == np.sqrt(squared)


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"n_neighbors": 0}, "n_neighbors"),
        ({"n_neighbors": 2.5}, "n_neighbors"),
        ({"n_neighbors": 61}, "only 60"),
        ({"strategy": "fast"}, "choose from"),
        ({"weights": "rank"}, "weights"),
        ({"n_jobs": 0}, "n_jobs"),
        ({"threshold": 256}, "threshold"),
    ],
)
def test_wrong_parameters_are_refused(parameters, cause, few):
    with pytest.raises((ValueError, TypeError), match=cause):
        KNNClassifier(**parameters).fit(*few[:2]).predict(few[2])


def test_wrong_calls_are_refused(few):
    x, y, queries, labels = few
    calls = {
        "not fitted": lambda: KNNClassifier().predict(queries),
        "there are no images": lambda: KNNClassifier().fit(x[:0], y[:0]),
        "60 images but 12 labels": lambda: KNNClassifier().fit(x, labels),
        "limit of 1 to 65536": lambda: KNNClassifier().fit(np.zeros((1, 65_537)), [0]),
        "only 59 other": lambda: KNNClassifier(60).fit(x, y).predict(None),
        "both be strings": lambda: KNNClassifier().fit(x, y).score(queries, labels.astype(str)),
    }
    for cause, call in calls.items():
        with pytest.raises(ValueError, match=cause):
            call()


@pytest.mark.parametrize("nothing", [[], np.zeros((0, 28, 28), np.uint8), np.zeros((0, 784))])
def test_no_queries_give_an_empty_result(nothing, few):
    model = KNNClassifier().fit(*few[:2])
    assert model.predict(nothing).shape == (0,)
    assert model.predict_proba(nothing).shape == (0, 10)
    assert [part.shape for part in model.kneighbors(nothing)] == [(0, 5), (0, 5)]


@pytest.mark.parametrize("strategy", ["full", "binary", "sum", "elastic"])
def test_the_model_does_not_see_later_changes(strategy, few):
    x, y = few[0].copy(), few[1].copy()
    model = KNNClassifier(strategy=strategy).fit(x, y)
    before = model.kneighbors(), model.predict(few[2])
    x[:], y[:] = 0, 0
    np.testing.assert_equal((model.kneighbors(), model.predict(few[2])), before)
