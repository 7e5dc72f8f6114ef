"""The idx mode as a scikit-learn user would write it. Prints the error in percent."""

import gzip
import sys
from pathlib import Path

import numpy as np
from sklearn.neighbors import KNeighborsClassifier


def read(name, header):
    packed = Path(sys.argv[1], f"{name}-ubyte.gz").read_bytes()
    return np.frombuffer(gzip.decompress(packed), np.uint8, offset=header)


def samples(part):
    images = read(f"{part}-images-idx3", 16).reshape(-1, 784)
    return images.astype(np.float32), read(f"{part}-labels-idx1", 8)


model = KNeighborsClassifier(1, algorithm="brute", n_jobs=-1).fit(*samples("train"))
print(100 - 100 * model.score(*samples("t10k")))
