"""`EnterpriseMAE`. It is RLlib's `MultiAgentEnv` where RLlib is installed, and works without it."""

from importlib.util import find_spec
from typing import Any

from cage_audit.compat.cage4.flat import BlueEnterpriseWrapper

_BASES: Any = ()
if find_spec("ray") and find_spec("ray.rllib"):
    from ray.rllib.env.multi_agent_env import MultiAgentEnv

    _BASES = (MultiAgentEnv,)


class EnterpriseMAE(BlueEnterpriseWrapper, *_BASES):  # type: ignore[misc]
    def step(self, action_dict: Any = None, messages: Any = None) -> Any:  # type: ignore[override]
        result = super(BlueEnterpriseWrapper, self).step(actions=action_dict, messages=messages)
        _, _, terminated, truncated, _ = result
        terminated["__all__"] = False
        truncated["__all__"] = self.env.environment_controller.determine_done()
        return result
