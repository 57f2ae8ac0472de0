"""The paper's ways to train KEEP, as the patches that make them."""

_REPAIRS = ("edge-head", "seed-shuffle", "seed-workers")
_F = (*_REPAIRS, "five-of-25", "fresh-networks")

TRAINING_ARMS = {
    "F": _F,
    "N": (*_F, "keep-check-off"),
    "S": (*_REPAIRS, "five-of-25"),
    "R": (*_REPAIRS, "fresh-networks", "read-all-25"),
    "continuation": ("distinct-envs", "edge-head", "five-of-25", "warm-start"),
}
