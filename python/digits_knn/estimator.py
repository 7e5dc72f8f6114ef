"""What scikit-learn expects of a classifier, without importing scikit-learn before it asks."""

import inspect
import sys
from typing import Any, Self

from digits_knn import _core
from digits_knn.model import MAX_K, whole


class Estimator:
    """Treats the arguments of a subclass's `__init__` as its parameters."""

    # scikit-learn before 1.6 reads this in place of the tags.
    _estimator_type = "classifier"

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the parameters by name."""
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self, **params: Any) -> Self:
        """Change parameters by name, and return the estimator."""
        known = self.get_params()
        if unknown := sorted(params.keys() - known.keys()):
            raise ValueError(f"Invalid parameter {unknown[0]!r}; choose from {', '.join(known)}")
        vars(self).update(params)
        return self

    def get_metadata_routing(self) -> Any:
        """Tell scikit-learn's metadata routing that `score` can take `sample_weight`."""
        from sklearn.utils.metadata_routing import MetadataRequest

        request = MetadataRequest(owner=type(self).__name__)
        request.score.add_request(param="sample_weight", alias=vars(self).get("_score_request"))
        return request

    def set_score_request(self, *, sample_weight: bool | str | None) -> Self:
        """Say whether, or under which name, routing is to pass `sample_weight` to `score`."""
        self._score_request = sample_weight
        return self

    def __sklearn_clone__(self) -> Self:
        clone = type(self)(**self.get_params())
        if "_score_request" in vars(self):
            clone.set_score_request(sample_weight=self._score_request)
        return clone

    def __repr__(self) -> str:
        defaults = inspect.signature(type(self)).parameters
        changed = (
            f"{name}={value!r}"
            for name, value in self.get_params().items()
            if repr(value) != repr(defaults[name].default)
        )
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags

        return Tags(
            estimator_type=self._estimator_type,
            target_tags=TargetTags(required=True),
            classifier_tags=ClassifierTags(),
            input_tags=InputTags(three_d_array=True),
        )


def threads_for(n_jobs: int | None) -> int | None:
    """None is all the cores that the process may use."""
    if n_jobs is None or n_jobs == -1:
        return None
    jobs = whole("n_jobs", n_jobs, range(-MAX_K, MAX_K + 1))
    if jobs == 0:
        raise ValueError("n_jobs must not be 0")
    return jobs if jobs > 0 else max(1, _core.cores() + 1 + jobs)


def sklearn_exception(name: str, base: type[Exception]) -> Any:
    """scikit-learn's class of this name for those who have imported it, else its `base`."""
    return getattr(sys.modules.get("sklearn.exceptions"), name, base)
