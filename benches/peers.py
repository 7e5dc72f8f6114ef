"""The other libraries, each at its best settings. All start from uint8 arrays of shape (n, width).

A peer takes (training rows, queries, k, threads) and returns the sorted distances of each
query's neighbours: squared Euclidean, or differing bits.
"""

from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec

import numkong
import numpy as np
from sklearn.neighbors import NearestNeighbors

# Trees only win on narrow rows, and rotating only on wide ones; elsewhere they take minutes.
MAX_TREE_WIDTH = 16
MIN_PANORAMA_WIDTH = 96
MAX_PANORAMA_WIDTH = 784


def pack_bits(pixels):
    """faiss has fast kernels only for some sizes of code, so a digit's 98 bytes become 128."""
    codes = np.packbits(pixels >= 50, axis=1)
    padded = np.zeros((len(codes), 1 << (codes.shape[1] - 1).bit_length()), np.uint8)
    padded[:, : codes.shape[1]] = codes
    return padded


def faiss_binary_index(training):
    import faiss

    codes = pack_bits(training)
    index = faiss.IndexBinaryFlat(8 * codes.shape[1])
    index.add(codes)
    return index


def faiss_float_index(training, description="Flat"):
    import faiss

    floats = training.astype(np.float32)
    index = faiss.index_factory(training.shape[1], description)
    index.train(floats)
    index.add(floats)
    return index


def panorama(width):
    return f"PCA{width},FlatL2Panorama8_512"


def faiss_binary(training, queries, k, threads):
    return faiss_binary_index(training).search(pack_bits(queries), k)[0]


def faiss_flat(training, queries, k, threads):
    return faiss_float_index(training).search(queries.astype(np.float32), k)[0]


def faiss_panorama(training, queries, k, threads):
    index = faiss_float_index(training, panorama(training.shape[1]))
    return index.search(queries.astype(np.float32), k)[0]


def sklearn_brute(training, queries, k, threads, search=NearestNeighbors, algorithm="brute"):
    model = search(n_neighbors=k, algorithm=algorithm, n_jobs=threads)
    model.fit(training.astype(np.float32))
    return model.kneighbors(queries.astype(np.float32))[0] ** 2


def sklearn_tree(training, queries, k, threads):
    return sklearn_brute(training, queries, k, threads, algorithm="kd_tree")


def intelex(training, queries, k, threads):
    from sklearnex.neighbors import NearestNeighbors

    return sklearn_brute(training, queries, k, threads, search=NearestNeighbors)


def smallest_by_argpartition(distances, k):
    return np.take_along_axis(distances, np.argpartition(distances, k - 1)[:, :k], 1)


def smallest_by_columns(distances, k):
    """Fold each row into columns; the k smallest lie in the k columns with the smallest minima."""
    columns = np.gcd(distances.shape[1], 1000)
    if columns <= 4 * k:
        return smallest_by_argpartition(distances, k)
    folded = distances.reshape(len(distances), -1, columns)
    best = np.argpartition(folded.min(1), k - 1)[:, None, :k]
    return smallest_by_argpartition(np.take_along_axis(folded, best, 2).reshape(len(best), -1), k)


def hold_numkong_to_avx2():
    for name, is_enabled in numkong.get_capabilities().items():
        if is_enabled and name not in ("serial", "haswell"):
            numkong.disable_capability(name)


def numkong_search(distances, packed, sizes, queries, smallest):
    """NumKong computes distances but has no top k, so numpy picks the neighbours."""
    rows, k, threads = sizes

    def nearest(batch):
        return smallest(np.asarray(distances(batch, packed)), k)

    batches = np.array_split(queries, max(threads, len(queries) * rows // 6_000_000))
    with ThreadPoolExecutor(threads) as pool:
        return np.sort(np.concatenate(list(pool.map(nearest, batches))))


def numkong_plain(training, queries, k, threads, smallest=smallest_by_argpartition):
    packed, sizes = numkong.dots_pack(training, dtype="uint8"), (len(training), k, threads)
    return numkong_search(numkong.euclideans_packed, packed, sizes, queries, smallest) ** 2


def numkong_binary(training, queries, k, threads):
    codes, asked = (np.packbits(pixels >= 50, axis=1) for pixels in (training, queries))
    packed, sizes = numkong.hammings_pack(codes, dtype="uint1"), (len(training), k, threads)
    return numkong_search(numkong.hammings_packed, packed, sizes, asked, smallest_by_columns)


def numkong_tuned(training, queries, k, threads):
    return numkong_plain(training, queries, k, threads, smallest_by_columns)


# Beside faiss, scikit-learn's limit on BLAS threads also holds its own loops to one thread.
KEPT_FROM_FAISS = (sklearn_brute, sklearn_tree, intelex)
BINARY_PEERS = {"faiss": faiss_binary, "NumKong + tuned top k": numkong_binary}


def euclidean_peers(width):
    peers = {"scikit-learn": sklearn_brute, "faiss Flat": faiss_flat}
    if find_spec("sklearnex"):
        peers["intelex"] = intelex
    if width <= MAX_TREE_WIDTH:
        peers["scikit-learn k-d tree"] = sklearn_tree
    if MIN_PANORAMA_WIDTH <= width <= MAX_PANORAMA_WIDTH:
        peers["faiss Panorama"] = faiss_panorama
    # A sum does not fit a byte.
    if width > 1:
        peers |= {"NumKong + argpartition": numkong_plain, "NumKong + tuned top k": numkong_tuned}
    return peers


def sklearn_floats(training, queries, metric, search=NearestNeighbors):
    """These three take floats as they are, and return true distances."""
    return search(metric=metric, n_jobs=-1).fit(training).kneighbors(queries)[0]


def intelex_floats(training, queries, metric):
    from sklearnex.neighbors import NearestNeighbors

    return sklearn_floats(training, queries, metric, NearestNeighbors)


def faiss_floats(training, queries, metric):
    import faiss

    if metric == "cosine":
        training, queries = training.astype(np.float32), queries.astype(np.float32)
        faiss.normalize_L2(training), faiss.normalize_L2(queries)
        return 1 - faiss.knn(queries, training, 5, faiss.METRIC_INNER_PRODUCT)[0]
    if metric == "manhattan":
        return faiss.knn(queries, training, 5, faiss.METRIC_L1)[0]
    return np.sqrt(faiss.knn(queries, training, 5)[0])


def features(strategy, rows):
    """What a numpy user would compute for each strategy."""
    if strategy.startswith("downsample"):
        return np.ascontiguousarray(rows[:, :: int(strategy[-1])])
    if strategy.startswith("scale"):
        side = int(strategy[-1])
        bands = rows.reshape(len(rows), -1, side, 28).sum(2, dtype=np.uint16)
        blocks = sum(bands[:, :, column::side] for column in range(side))
        return (blocks // side**2).astype(np.uint8).reshape(len(rows), -1)
    if strategy == "sum":
        return rows.sum(1, dtype=np.uint32, keepdims=True)
    return rows
