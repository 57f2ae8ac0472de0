"""Two imports that came with CybORG, and that its programs make mostly for their annotations."""

import linecache
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, NoReturn

from cage_audit.compat.limits import callers, is_library

_GYM = ("gym", "gym.spaces", "gym.utils", "gym.utils.seeding")
_RAY = ("ray", "ray.rllib", "ray.rllib.env", "ray.rllib.env.multi_agent_env")
NAMES = _GYM + _RAY


class MultiAgentEnv:
    pass


class Substitutes:
    """Asked last, so only for what is not installed. It answers programs, and never libraries."""

    def answers(self, name: str) -> bool:
        frame = next(callers(), None) if name in NAMES else None
        if frame is None or is_library(frame):
            return False
        line = linecache.getline(frame.f_code.co_filename, frame.f_lineno)
        return name in _GYM or "MultiAgentEnv" in line or "multi_agent_env" in line

    def rest_of_ray(self, name: str) -> NoReturn:
        raise AttributeError(f"{name} needs Ray, which is not installed.")

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        return ModuleSpec(name, self, is_package=True) if self.answers(name) else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        if module.__name__ in _RAY:
            vars(module).update(MultiAgentEnv=MultiAgentEnv, __getattr__=self.rest_of_ray)
        else:
            successor = import_module(module.__name__.replace("gym", "gymnasium"))
            vars(module).update({k: v for k, v in vars(successor).items() if k[0] != "_"})
