"""What a pickle holds of a fitted model: its training images, and the settings of the fit."""

from typing import Any

import numpy as np

from digits_knn import _core
from digits_knn.arrays import to_core_type, to_model_labels
from digits_knn.model import Model, Settings
from digits_knn.samples import Samples

# Format 1 is the same, but its images are never real numbers.
FORMAT = 2
# The stored bytes are the caller's values times a factor. With 1, they may be bytes or bits.
_FACTORS = {"/255": 255.0, "/256": 256.0}


def store(model: Model) -> dict[str, Any]:
    return {
        "images": np.frombuffer(*model.training_values()).reshape(-1, *model.shape),
        "class_numbers": np.array(model.class_numbers),
        "factor": _FACTORS.get(model.scale, 1.0),
        "is_real": model.scale == "real",
        "settings": {
            "strategy": model.strategy,
            "threshold": model.settings.threshold,
            "seed": model.settings.seed,
        },
    }


def check_format(stored: int) -> None:
    if stored not in range(1, FORMAT + 1):
        raise ValueError(f"the model is stored in format {stored}; upgrade digits-knn to open it")


def restore(stored: dict[str, Any], name: str) -> Model:
    array, settings = np.ascontiguousarray(stored["images"]), dict(stored["settings"])
    scale = {factor: scale for scale, factor in _FACTORS.items()}.get(stored["factor"])
    if stored.get("is_real"):
        images = _core.Images.from_reals(to_core_type(array).data, array.shape[1:], None)
    else:
        images = _core.Images(array.data, array.shape[1:], scale)
    training = Samples(name, images, to_model_labels(stored["class_numbers"]))
    return Model(training, settings.pop("strategy"), Settings(**settings))
