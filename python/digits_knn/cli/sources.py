"""The samples that `-d`, `--train` and `--test` select."""

from pathlib import Path

from digits_knn.files.loading import load, load_idx_folder
from digits_knn.samples import Samples


def training_samples(folder: Path | None, train: str | None) -> Samples:
    return load_idx_folder(folder, "train") if train is None else load(train, "train")


def test_samples(folder: Path | None, test: str | None, training: Samples) -> Samples:
    if test is None:
        return load_idx_folder(folder, "test")
    return load(test, "test", training.pixel_count)
