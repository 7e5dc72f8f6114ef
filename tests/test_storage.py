"""Stored models."""

import gzip
import pickle

import joblib
import numpy as np
import pytest
from helpers import ROOT
from numpy.testing import assert_array_equal, assert_equal

from digits_knn import KNNClassifier, _core

SCALES = {
    "bytes": lambda x: x,
    "fractions": lambda x: x / 255,
    "256ths": lambda x: x / 256,
    "bits": lambda x: x > 99,
}


@pytest.mark.parametrize("strategy", [name for name, _ in _core.strategies()])
@pytest.mark.parametrize("scale", SCALES)
def test_models_survive_pickle_and_joblib(strategy, scale, few):
    x, queries = SCALES[scale](few[0]), SCALES[scale](few[2])
    model = KNNClassifier(3, strategy=strategy, threshold=99, random_state=7).fit(
        x, few[1].astype(str)
    )
    # A change that has not been fitted must not leak into the stored model.
    model.set_params(strategy="sum", threshold=1)
    joblib.dump(model, "model.joblib")
    for restored in (pickle.loads(pickle.dumps(model)), joblib.load("model.joblib", mmap_mode="r")):
        assert restored.get_params() == model.get_params()
        assert_equal(restored.kneighbors(queries), model.kneighbors(queries))
        assert_array_equal(restored.predict(None), model.predict(None))


def test_a_model_stored_in_format_1_opens(few):
    stored = pickle.loads((ROOT / "tests" / "stored" / "format-1.pickle").read_bytes())
    fresh = KNNClassifier(3, strategy="scale2", weights="distance")
    fresh.fit(few[0][:12] / 255, np.char.add("digit ", few[1][:12].astype(str)))
    assert stored.get_params() == fresh.get_params()
    assert_array_equal(stored.classes_, fresh.classes_)
    assert_array_equal(stored.predict_proba(few[2] / 255), fresh.predict_proba(few[2] / 255))


def test_format_1_models_of_every_kind_predict_as_they_did():
    stored = gzip.decompress((ROOT / "tests" / "stored" / "format-1-kinds.pickle.gz").read_bytes())
    kinds = pickle.loads(stored)
    assert len(kinds) == 57
    for name, (model, queries, predicted) in kinds.items():
        assert_array_equal(model.predict(queries), predicted, name)


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.int64])
@pytest.mark.parametrize("power", [1, 1.1])
def test_models_of_real_numbers_survive(dtype, power, few):
    x, queries = ((images.astype(float) ** power - 99).astype(dtype) for images in few[::2])
    model = KNNClassifier().fit(x, few[1])
    joblib.dump(model, "model.joblib")
    assert_equal(joblib.load("model.joblib", "r").kneighbors(queries), model.kneighbors(queries))


def test_models_stored_in_format_2_predict_as_they_did():
    kinds = pickle.loads((ROOT / "tests" / "stored" / "format-2.pickle").read_bytes())
    assert len(kinds) == 3
    for name, (model, queries, predicted) in kinds.items():
        assert_array_equal(model.predict(queries), predicted, name)


def test_a_later_format_is_refused():
    state = KNNClassifier().__getstate__() | {"format": 3}
    with pytest.raises(ValueError, match="upgrade digits-knn"):
        KNNClassifier().__setstate__(state)
