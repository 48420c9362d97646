"""Where a pickle from release 90fed59 looks for its class."""

from partwise.runtime.lazy import lazy_names

__getattr__ = lazy_names("partwise", {"Searn": "estimators.searn"})
