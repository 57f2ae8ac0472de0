"""A torch module, or a Stable-Baselines3 model, as a policy file's `act_batch`."""

import hashlib
import inspect
from collections.abc import Callable
from itertools import compress, product
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from cage_audit.core.arm import Arm
from cage_audit.core.errors import InputError
from cage_audit.train.forward import sampled
from cage_audit.train.networks import Inputs, first_state, outputs_of

ActBatch = Callable[[str, NDArray, dict[str, Any]], NDArray]
_SAME_FEATURES = "Play it with the game and the features that it was trained on."


def act_batch_of(network: Any, greedy: bool = False) -> ActBatch:
    """It samples an action, as in training, or if `greedy` takes the likeliest."""
    return (_of_model if hasattr(network, "predict") else _of_module)(network, greedy)


def _of_module(network: nn.Module, greedy: bool) -> ActBatch:
    @torch.no_grad()
    def act_batch(agent: str, observations: NDArray, info: dict[str, Any]) -> NDArray:
        memory, masks = info["memory"], info["action_mask"]
        device = next(network.parameters(), torch.zeros(0)).device
        if not memory:
            memory["state"] = first_state(network, len(masks), device)
        inputs: Inputs = torch.tensor(observations, dtype=torch.float32, device=device)
        if graph := info.get("graph"):
            inputs = graph._make(torch.tensor(each, device=device) for each in graph)
        learning = [each for each in network.modules() if each.training]
        try:
            for each in learning:
                each.training = False
            outputs, _, memory["state"] = outputs_of(network, inputs, memory["state"], masks.shape)
        finally:
            for each in learning:
                each.training = True
        logits = outputs.double().cpu().numpy()
        if not np.isfinite(np.where(masks, logits, -np.inf).max(axis=1)).all():
            raise InputError("The network gave logits that are not finite. Check its weights.")
        if greedy:
            return _if_free(np.where(masks, logits, -np.inf).argmax(axis=1), info)
        return _if_free(sampled(logits, masks, info["random"]), info)

    return act_batch


def _if_free(actions: NDArray, info: dict[str, Any]) -> NDArray:
    return np.where(info["free"], actions, info["view"].action("Sleep"))


def _of_model(model: Any, greedy: bool) -> ActBatch:
    takes_masks = "action_masks" in inspect.signature(model.predict).parameters
    scaling = getattr(model, "get_vec_normalize_env", lambda: None)()

    def act_batch(agent: str, observations: NDArray, info: dict[str, Any]) -> NDArray:
        given, taken = (observations.shape[1:], info["action_mask"].shape[1]), _sizes(model)
        if given != taken:
            raise InputError(
                f"The model takes observations of shape {taken[0]} and has {taken[1]} actions, "
                f"but was given {given[0]} and {given[1]}. {_SAME_FEATURES}"
            )
        seen, masks = observations.astype(np.float32), info["action_mask"] & info["free"][:, None]
        masks[:, info["view"].action("Sleep")] = True
        actions, info["memory"]["state"] = model.predict(
            scaling.normalize_obs(seen) if scaling else seen,
            state=info["memory"].get("state"),
            deterministic=greedy,
            **{"action_masks": masks} if takes_masks else {},
        )
        return actions

    return act_batch


def _sizes(model: Any) -> tuple[Any, Any]:
    return model.observation_space.shape, getattr(model.action_space, "n", None)


def features_for(network: Any, arm: Arm) -> dict[str, bool]:
    """For one that names none. A model's spaces tell which it was trained on."""
    if not hasattr(network, "predict"):
        return {}
    game = arm.rules
    simulator = game.simulator([0], arm.settings._replace(**_first_cell(arm)))
    for choices in product((False, True), repeat=len(game.feature_options)):
        features = dict.fromkeys(compress(game.feature_options, choices), True)
        layout = simulator.features(**features).layout
        if _sizes(network) == (layout.highs.shape[1:], layout.action_counts.max()):
            return features
    shape, actions = _sizes(network)
    raise InputError(
        f"The model takes observations of shape {shape} and has {actions} actions, which no "
        f"features of {game.title} give. {_SAME_FEATURES}"
    )


def _first_cell(arm: Arm) -> dict[str, Any]:
    return {"adversary": arm.cells[0].adversary, "steps": arm.cells[0].steps}


def digest_of(network: Any) -> str:
    """Of its weights."""
    digest = hashlib.sha256()
    module = network if isinstance(network, nn.Module) else network.policy
    for name, tensor in module.state_dict().items():
        digest.update(name.encode() + tensor.cpu().flatten().view(torch.uint8).numpy().tobytes())
    return digest.hexdigest()
