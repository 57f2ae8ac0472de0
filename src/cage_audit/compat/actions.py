"""What the actions of both games are: objects that a program builds. An engine executes them."""

from functools import cache
from typing import Any

from cage_audit.compat.guards import Absent, Guarded, Partial

# Of a blue action. The engine is handed the program's own object, and reads it as CybORG would.
HOOKS = "__init__ cost __str__ __repr__ __eq__ __hash__"


@cache
def _placeholders(owner: str, names: str) -> dict[str, Any]:
    return {name: Absent(f"{owner}.{name}") for name in names.split()}


class BaseAction(Partial, metaclass=Guarded):
    _shown: tuple[str, ...] = ()  # the attributes that follow its name in print
    _cost: float = 0
    _parameters = ""  # the original's first attributes, in order, if we lack some of them

    @property
    def cost(self) -> float:
        return self._cost

    def get_params(self) -> dict[str, Any]:
        return _placeholders(type(self).__name__, self._parameters) | vars(self)

    def __str__(self) -> str:
        return " ".join([type(self).__name__, *[f"{getattr(self, name)}" for name in self._shown]])
