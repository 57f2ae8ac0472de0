"""CAGE 2's built-in defenders. They need Numba to load, so each is imported on use."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from cage_audit.core.errors import InputError
from cage_audit.defenders import general
from cage_audit.defenders.built_in import BuiltIn
from cage_audit.defenders.cage2.cardiff_release import RELEASE
from cage_audit.games.cage2.network import as_network, stock_network
from cage_audit.games.cage2.scenario import as_scenario
from cage_audit.games.policy import GENERATOR, RAW_ALERTS, Policy
from cage_audit.weights.checkpoint import Checkpoint

if TYPE_CHECKING:
    from cage_audit.core.arm import Arm
    from cage_audit.train.ppo import Learner


def _cardiff(arm: "Arm", weights: Checkpoint) -> Policy:
    from cage_audit.defenders.cage2.cardiff import Cardiff

    return Cardiff(weights, DEFENDERS["cardiff"].behaviour(arm).own_wrapper)


def _warden(arm: "Arm", weights: Checkpoint) -> Policy:
    from cage_audit.defenders.cage2.warden.defender import Warden

    return Warden(weights, arm.revision)


def _warden_learner() -> "type[Learner]":
    from cage_audit.defenders.cage2.warden.training import WardenLearner

    return WardenLearner


def _unfit(reason: str) -> InputError:
    return InputError(f"{reason} Train ppo there, or play a scripted one, such as react-restore.")


def _check_cardiff(arm: "Arm") -> None:
    if as_network(arm.network).outline != stock_network().outline:
        raise _unfit("CardiffUni's weights fit only the hosts and actions of the stock network.")


def _check_warden(arm: "Arm") -> None:
    scenario = as_scenario(arm.scenario, arm.network)
    if scenario.network != stock_network() or scenario.users_awake:
        raise _unfit("Warden fits only the stock network, with the users asleep.")


def _baseline(title: str, *reads: str, needs: str = "Sleep") -> BuiltIn:
    def check(arm: "Arm") -> None:
        if needs not in (network := as_network(arm.network)).outline.blue_actions:
            raise InputError(f"{title} needs {needs}. Add it to Blue's actions in {network.name}.")

    def build(arm: "Arm", weights: None) -> Policy:
        from cage_audit.defenders.cage2.baselines import BASELINES

        return BASELINES[arm.defender]()

    return BuiltIn(title, build, reads, has_evaluator=True, check=check)


# The challenge's evaluator fits any defender, so each can be played as published.
DEFENDERS = {
    "cardiff": BuiltIn(
        "CardiffUni",
        _cardiff,
        has_weights=True,
        has_evaluator=True,
        release=RELEASE,
        check=_check_cardiff,
    ),
    "warden": BuiltIn(
        "Warden",
        _warden,
        (RAW_ALERTS,),
        has_weights=True,
        has_evaluator=True,
        learner=_warden_learner,
        shipped=Path(__file__).parent / "warden/weights.safetensors",
        budgets=("smoke", "small"),
        check=_check_warden,
    ),
    "ppo": replace(general.DEFENDERS["ppo"], has_evaluator=True),
    "react-remove": _baseline("React with Remove", RAW_ALERTS, needs="Remove"),
    "react-restore": _baseline("React with Restore", RAW_ALERTS, needs="Restore"),
    "restore-in-turn": _baseline("Restore in turn", needs="Restore"),
    "random": _baseline("Random", GENERATOR),
    "random-decoys": _baseline("Random decoys", GENERATOR),
    "sleep": replace(general.DEFENDERS["sleep"], has_evaluator=True),
}
