"""A pytest plugin that runs scikit-learn's own tests of its neighbours on the stand-ins."""

from collections import Counter

import pytest
import sklearn.neighbors

from digits_knn import neighbors
from digits_knn.neighbors.tree import Tree

OWN_METHOD = "reads the private name of scikit-learn's algorithm, which the core replaces"
EXCEPTIONS = {
    "test_auto_algorithm[X1-euclidean-None-brute]": OWN_METHOD,
    "test_auto_algorithm[X2-euclidean-None-brute]": OWN_METHOD,
}
core_answers = Counter()


def counted(method):
    def count(*arguments, **options):
        core_answers[method.__name__] += 1
        return method(*arguments, **options)

    return count


def pytest_configure():
    for name in neighbors.__all__:
        setattr(sklearn.neighbors, name, getattr(neighbors, name))
    Tree.query, Tree.query_radius = counted(Tree.query), counted(Tree.query_radius)


def pytest_collection_modifyitems(items):
    for item in items:
        if reason := EXCEPTIONS.get(item.name):
            item.add_marker(pytest.mark.xfail(reason=reason, strict=True))


def pytest_terminal_summary(terminalreporter):
    terminalreporter.line(
        f"the core answered {core_answers['query']} and {core_answers['query_radius']}"
    )
