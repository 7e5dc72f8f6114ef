"""Print the tables of docs/performance.md: `python benches/run.py [SECTION]...`."""

import os
import subprocess
import sys
from importlib import import_module

SECTIONS = {
    "binary": "library",
    "full": "library",
    "cheap": "library",
    "shapes": "library",
    "single": "library",
    "forced": "library",
    "scaling": "library",
    "processes": "commands",
    "memory": "commands",
}
BLAS_KERNELS = {"avx512": "SkylakeX", "avx2": "Haswell"}
AVX2 = {"DIGITS_KNN_SIMD": "avx2", "FAISS_SIMD_LEVEL": "AVX2"}


def main():
    # Inherited settings could hold the peers' BLAS to an old kernel.
    for name in [name for name in os.environ if name.startswith("OPENBLAS_")]:
        del os.environ[name]
    from digits_knn import _core

    # faiss's own OpenBLAS takes recent CPUs for old ones, and then runs at a quarter of its speed.
    if kernel := BLAS_KERNELS.get(_core.available_backends()[0]):
        os.environ["OPENBLAS_CORETYPE"] = kernel
    import faiss

    print(f"\ndigits-knn runs on {_core.backend()}, faiss on {faiss.SIMDConfig.get_level_name()}.")
    for section in sys.argv[1:] or SECTIONS:
        if section != "forced" or AVX2.items() <= os.environ.items():
            getattr(import_module(SECTIONS[section]), section)()
        elif "avx2" in _core.available_backends():
            subprocess.run([sys.executable, __file__, section], env=os.environ | AVX2, check=True)


if __name__ == "__main__":
    main()
