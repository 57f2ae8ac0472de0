"""KEEP's released weights: where its authors keep them, and how their tensors map to ours."""

from cage_audit.weights.checkpoint import Tensors
from cage_audit.weights.pickles import read_torch_archive
from cage_audit.weights.releases import Release, renamed

_LAYERS = {
    r"(conv\d)\.lin": r"\1",
    r"g(\d)_attn\.att\.0": r"pool\1.gate",
    r"g(\d)_attn\.feat": r"pool\1.value",
    r"g(\d)_attn\.glb\.0": r"pool\1.mix",
    r"global_net|gs": "phase",
    r"node_actions": "host_head",
    r"edge_actions": "link_head",
    r"edge_out": "link_out",
    r"global_out": "monitor_head",
    r"out": "value_head",
}


def tensors_of(file: str, data: bytes) -> Tensors:
    agent, saved = file.removesuffix(".pt")[-1], read_torch_archive(data)
    return {
        f"agent{agent}.{network}.{renamed(name, _LAYERS)}": tensor
        for network in ("actor", "critic")
        for name, tensor in saved[network].items()
    }


RELEASE = Release(
    "KEEP",
    "cybermonic/cage-4-submission",
    "2afd652d80ce9d4051a07c23c2538f3dec6bb6c6",
    "weights",
    tensors_of,
    {
        "gnn_ppo-0.pt": "991d96cb5132eec36595f6d407e67b93b2e5045c960dc4d25586e0c0bf124e60",
        "gnn_ppo-1.pt": "27072ef12bab1e1b2ec9b9143845d07af7545c615c92ef44c59b67268cb98502",
        "gnn_ppo-2.pt": "a76ea99d830976aa4c7f370c1fc575746de7c8a1618dd239ff34f0525da11478",
        "gnn_ppo-3.pt": "acca6460545401e47c1dfe30d9f761f4955437b9c13f8098d5856e7995163fe4",
        "gnn_ppo-4.pt": "ea9c664085987f4c191b74f2d4ffa44453461990d0c8cc1c1525ec4d8f7372d2",
    },
)
