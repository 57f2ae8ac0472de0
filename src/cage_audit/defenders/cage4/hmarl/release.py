"""H-MARL's released weights: where its authors keep them, and how their tensors map to ours."""

import re

from cage_audit.weights.checkpoint import Tensors
from cage_audit.weights.pickles import read_pickle
from cage_audit.weights.releases import Release, renamed

_LAYERS = {
    r"_hidden_layers\.0": "actor.0",
    r"_hidden_layers\.1": "actor.2",
    r"_logits": "actor.4",
    r"_value_branch_separate\.0": "critic.0",
    r"_value_branch_separate\.1": "critic.2",
    r"_value_branch": "critic.4",
}


def tensors_of(file: str, data: bytes) -> Tensors:
    policy = file.split("/")[0].lower().replace("_", ".")
    return {
        f"{policy}.{renamed(re.sub(r'internal_model.|_model.0.', '', name), _LAYERS)}": array
        for name, array in read_pickle(data)["weights"].items()
    }


# The Expert's masters have one legal choice at every step, so their weights are not needed.
RELEASE = Release(
    "H-MARL",
    "adityavs14/Hierarchical-MARL",
    "6fe960f5931f2d7dc5ef522f09ca4a179f377ee4",
    "h-marl-3policy/saved_policies/sub/iter_49/policies",
    tensors_of,
    {
        "Agent0_investigate/policy_state.pkl": (
            "0bca62b3fdb9627da136a60598b41a8d7aa431b14f411fd1917a07c975a89c89"
        ),
        "Agent0_recover/policy_state.pkl": (
            "b2186118b9475005f3efe52a8c278247c77f2e741cd231665d4ff4ecce23dd97"
        ),
        "Agent1_investigate/policy_state.pkl": (
            "c0e32b6e3d86799c7d297211bb278456152a8f8e3f6f61bf2b311b1862af0c00"
        ),
        "Agent1_recover/policy_state.pkl": (
            "4f9383a83298480ff574aafafabc1ba86a6c952084673414541bfa8bc292c0f2"
        ),
        "Agent2_investigate/policy_state.pkl": (
            "71627cb686286ad2974528f8b2594a1bf427ae2667b28ad7f5fae3b0048d4bd4"
        ),
        "Agent2_recover/policy_state.pkl": (
            "8e2c40219fd072649aa91a457e0a9182ed28c604c75261b90c60e4f6afc347cc"
        ),
        "Agent3_investigate/policy_state.pkl": (
            "a0e0a293871bcfcec66fe9c6deadec9e988155a4c8d78c184c7c27196b0ece4b"
        ),
        "Agent3_recover/policy_state.pkl": (
            "52808475d8aa9c5fc6eec8ef84805c15028cb84a5b5cc421e1a0ac5a964ee7e5"
        ),
        "Agent4_investigate/policy_state.pkl": (
            "ec1932228a93f9c76e5e80869e6c72b9b870c7f020771772de91a1916b638291"
        ),
        "Agent4_recover/policy_state.pkl": (
            "dfbc1f8efa88a82da4032e5ae086a2da6cd86f10f685ba5681e6bb3c7561c533"
        ),
    },
)
