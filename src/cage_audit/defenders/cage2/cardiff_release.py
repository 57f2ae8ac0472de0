"""CardiffUni's released weights: one network for each attacker."""

from cage_audit.weights.checkpoint import Tensors
from cage_audit.weights.pickles import read_torch_archive
from cage_audit.weights.releases import Release


def _tensors(file: str, data: bytes) -> Tensors:
    attacker = file.split("/")[0]
    return {f"{attacker}.{name}": tensor for name, tensor in read_torch_archive(data).items()}


RELEASE = Release(
    "CardiffUni",
    "john-cardiff/-cyborg-cage-2",
    "ddbf3e55d17484b1bdd62b02daff72b7774330df",
    "Models",
    _tensors,
    {
        "bline/model.pth": "2600259b0376c1ff701db2eed311309cd7131a1691f5dd739129ffcf0d83b0e6",
        "meander/model.pth": "6b0cc55065165ebff46bd514c10fc15d416b9984338f2131c6df03a47c3a4315",
    },
)
