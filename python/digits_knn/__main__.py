"""The entry point of `digits-knn` and of `python -m digits_knn`."""

import sys

_INTERRUPTED = 130


def main() -> None:
    try:
        # Ctrl-C may come while the imports are still running.
        from digits_knn import cli

        cli.main()
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)


if __name__ == "__main__":
    main()
