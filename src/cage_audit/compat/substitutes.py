"""Two imports that came with CybORG, and that its programs make mostly for their annotations."""

import linecache
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, NoReturn

from cage_audit.compat.limits import callers, is_library

_GYM = ("gym", "gym.spaces", "gym.utils", "gym.utils.seeding")
_RAY = ("ray", "ray.rllib", "ray.rllib.env", "ray.rllib.env.multi_agent_env")


class MultiAgentEnv:
    pass


def _rest_of_ray(name: str) -> NoReturn:
    raise AttributeError(f"{name} needs Ray, which is not installed.")


class Substitutes:
    """Asked last, so only for what is not installed. It answers programs, and never libraries."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        frame = next(callers(), None) if name in _GYM + _RAY else None
        if frame is None or is_library(frame):
            return None
        line = linecache.getline(frame.f_code.co_filename, frame.f_lineno)
        if name in _RAY and "MultiAgentEnv" not in line:
            return None
        return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        if module.__name__ in _RAY:
            vars(module).update(MultiAgentEnv=MultiAgentEnv, __getattr__=_rest_of_ray)
        else:
            successor = import_module(module.__name__.replace("gym", "gymnasium"))
            vars(module).update({k: v for k, v in vars(successor).items() if k[0] != "_"})
