from pathlib import Path

import pytest
from hypothesis import settings

from digits_knn import load_mnist

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
pytest.register_assert_rewrite("helpers")


@pytest.fixture(scope="session")
def shared():
    """Material that may not be redistributed, kept beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("the course's files and people's pictures are not in ../shared")
    return folder


@pytest.fixture(scope="session")
def mnist():
    arrays = load_mnist()
    for array in arrays:
        array.flags.writeable = False
    return arrays


@pytest.fixture(scope="session")
def few(mnist):
    """A little of MNIST: 60 training and 12 test images."""
    return tuple(array[:count] for array, count in zip(mnist, (60, 60, 12, 12), strict=True))


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
