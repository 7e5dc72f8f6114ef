"""Print the tables of docs/performance.md: `python benches/run.py [SECTION]...`.

With `DIGITS_KNN_SIMD=avx2`, the peers are held to AVX2 as well.
"""

import os
import sys
from importlib import import_module

SECTIONS = {
    "binary": "library",
    "full": "library",
    "cheap": "library",
    "floats": "floats",
    "random_floats": "floats",
    "overheads": "floats",
    "single": "library",
    "sweep": "sweep",
    "scaling": "library",
    "processes": "commands",
    "start": "commands",
    "memory": "commands",
}
# faiss's own OpenBLAS takes recent CPUs for old ones, and then runs at a quarter of its speed.
PEERS_SETTINGS = {
    "avx512": {"OPENBLAS_CORETYPE": "SkylakeX"},
    "avx-vnni": {"OPENBLAS_CORETYPE": "Haswell"},
    "avx2": {
        "OPENBLAS_CORETYPE": "Haswell",
        "FAISS_SIMD_LEVEL": "AVX2",
        "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    },
}


def main():
    from digits_knn import _core

    # Inherited settings could hold the peers' BLAS to an old kernel.
    for name in [name for name in os.environ if name.startswith("OPENBLAS_")]:
        del os.environ[name]
    os.environ |= PEERS_SETTINGS.get(_core.backend(), {})
    import faiss
    import peers

    if _core.backend() == "avx2":
        peers.hold_numkong_to_avx2()
    print(f"\ndigits-knn runs on {_core.backend()}, faiss on {faiss.SIMDConfig.get_level_name()}.")
    for section in sys.argv[1:] or SECTIONS:
        getattr(import_module(SECTIONS[section]), section)()


if __name__ == "__main__":
    main()
