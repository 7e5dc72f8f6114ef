"""The entry point of `digits-knn` and of `python -m digits_knn`."""

import gc
import sys

_INTERRUPTED = 130


def main() -> None:
    try:
        # Ctrl-C may come while the imports are still running.
        gc.disable()
        from digits_knn import cli

        # What they made lives to the end. Collecting among it would take a tenth of a small job.
        gc.freeze()
        gc.enable()
        cli.main()
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)


if __name__ == "__main__":
    main()
