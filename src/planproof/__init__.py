"""Test an implementation plan against its repository, then the code against the plan.

The names in `__all__` are the whole public library. Each is loaded on first use, so that `check` starts fast.
"""

import sys
from importlib import import_module
from types import ModuleType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from planproof.api.checking import CheckResult, check
    from planproof.api.resuming import resume
    from planproof.api.reviewing import plan, review
    from planproof.errors import PlanproofError
    from planproof.review.result import Result

__version__ = "0.1.0"
__all__ = ["CheckResult", "PlanproofError", "Result", "__version__", "check", "plan", "resume", "review"]

_HOMES = {
    "CheckResult": "api.checking",
    "PlanproofError": "errors",
    "Result": "review.result",
    "check": "api.checking",
    "plan": "api.reviewing",
    "resume": "api.resuming",
    "review": "api.reviewing",
}


class _Package(ModuleType):
    def __getattr__(self, name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)

    def __setattr__(self, name: str, value: object) -> None:
        # Importing the subpackage `review` would put it in the place of the function `review`.
        if not (name in _HOMES and isinstance(value, ModuleType)):
            super().__setattr__(name, value)


sys.modules[__name__].__class__ = _Package
