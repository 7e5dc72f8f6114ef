"""What scikit-learn expects of a classifier, without importing scikit-learn."""

import inspect
import sys
from typing import Any, Self


class Estimator:
    """Treats the arguments of a subclass's `__init__` as its parameters."""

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
            estimator_type="classifier",
            target_tags=TargetTags(required=True),
            classifier_tags=ClassifierTags(),
            input_tags=InputTags(three_d_array=True, positive_only=True),
        )


def sklearn_exception(name: str, base: type[Exception]) -> Any:
    """scikit-learn's class of this name for those who have imported it, else its `base`."""
    return getattr(sys.modules.get("sklearn.exceptions"), name, base)
