"""A user's defender in this process: a function, a network, a model, or a policy file."""

import importlib.util
import random
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cage_audit.audit.process import for_host
from cage_audit.audit.programs import our_code, source_of
from cage_audit.audit.runner import loading
from cage_audit.audit.runner.answers import BadAnswerError
from cage_audit.audit.runner.policy_adapter import (
    Batched,
    Plain,
    Policy,
    features_in,
    policy_in,
    seating_of,
)
from cage_audit.audit.runner.turns import Turns
from cage_audit.core.arm import Arm
from cage_audit.core.errors import InputError, printable
from cage_audit.core.game import Batch, Layout, Played
from cage_audit.core.registry import parts_of
from cage_audit.core.rpc import Direct
from cage_audit.core.user_files import is_library
from cage_audit.games.features import checked_features
from cage_audit.games.simulator import Simulator

OF_AN_OBJECT = "features", "greedy", "name"
_UNSEEN = (
    "It was an object in the caller's Python. So the audit cannot tell what code it ran, what it "
    "read, or whether it remembered one episode in the next. Audit a policy file to learn those."
)
_WEIGHTS_ALONE = "Its digest is of its weights, and not of its code."


class Object(NamedTuple):
    """A defender that is already in memory."""

    module: Any  # it has what a policy file would define
    technique: str
    digest: str | None = None  # of its weights
    greedy: bool = False

    @property
    def name(self) -> str:
        """As an arm's defender."""
        return f"<{self.module.NAME}>"

    @property
    def episodes_at_once(self) -> int:
        return (Batched if hasattr(self.module, "act_batch") else Plain).episodes_at_once

    def play(self, arm: Arm, *_: Any) -> Played:
        """As `programs.play`. It runs on this thread, and its batches are fixed."""
        about = {
            "name": self.module.NAME,
            "team": printable(str(getattr(self.module, "TEAM", ""))),
            "technique": self.technique,
            "sha256": self.digest,
            "features": checked_features(arm.rules, features_in(self.module)),
            **({"sampler": "greedy"} if self.greedy else {}),
        }
        return Played({"submission": about, **our_code()}, self._batches(arm))

    def _batches(self, arm: Arm) -> Iterator[Batch]:
        host = LocalHost(lambda: self.module, arm.game, arm.rules.layout(arm.settings))
        host.notes, host.seeds_samplers = [_UNSEEN, *[_WEIGHTS_ALONE] * bool(self.digest)], True
        referee = parts_of(arm.game).referee()(Direct(host).call, False)
        host.simulator = lambda: referee.simulator
        with _samplers_put_back():
            for batches in referee.play(arm, self.episodes_at_once, None):
                yield from batches


def defender_and_arm(given: Any, options: dict[str, Any]) -> tuple[Object | None, Arm]:
    """`options` are an arm's and, for an object, those of `object_of`."""
    own = {key: options[key] for key in OF_AN_OBJECT if key in options}
    settings = {key: value for key, value in options.items() if key not in own}
    if isinstance(given, str | PathLike):
        if own:
            raise InputError(
                f"Only an object takes {next(iter(own))}. A policy file sets FEATURES and NAME."
            )
        return None, Arm.model_validate(settings | {"defender": str(given)})
    found = object_of(given, Arm.model_validate(settings | {"defender": "<>"}), **own)
    return found, Arm.model_validate(settings | {"defender": found.name})


def object_of(
    defender: Any, arm: Arm, features: Any = None, name: str | None = None, greedy: bool = False
) -> Object:
    """`arm` gives the game. `features` stand in for the object's own `FEATURES`."""
    own = {k: getattr(defender, k) for k in ("FEATURES", "NAME", "TEAM") if hasattr(defender, k)}
    own |= {} if features is None else {"FEATURES": features}
    if features is not None and not isinstance(features, dict):
        raise InputError(f"features must be a dict, such as {{'memory': True}}, not {features!r}.")
    packages = {kind.__module__.partition(".")[0] for kind in type(defender).__mro__}
    acts = {k: getattr(defender, k) for k in ("act", "act_batch") if hasattr(defender, k)}
    title, digest = getattr(defender, "__name__", type(defender).__name__), None
    if is_network := not packages.isdisjoint({"torch", "stable_baselines3"}):
        from cage_audit.train import acting

        digest = acting.digest_of(defender)
    if is_network and (hasattr(defender, "predict") or "act_batch" not in acts):
        if "FEATURES" not in own:
            own["FEATURES"] = acting.features_for(defender, arm)
        acts = {"act_batch": acting.act_batch_of(defender, greedy)}
        technique = "a network that " + ("takes its likeliest action" if greedy else "samples")
    elif greedy:
        raise InputError("Only a network or a model can be played greedily. Leave greedy out.")
    elif acts:
        technique = "an object"
    elif callable(defender) and not isinstance(defender, type):
        if title in ("act", "act_batch"):  # as in a policy file, with its neighbours
            beside = getattr(defender, "__globals__", {})
            own = {key: beside[key] for key in ("FEATURES", "NAME") if key in beside} | own
        acts, technique = {"act_batch" if title == "act_batch" else "act": defender}, "a function"
    else:
        raise InputError(
            f"{defender!r:.80} is no defender. Give a name, a file, a function act(agent, "
            "observation, info), a torch module or a Stable-Baselines3 model."
        )
    own["NAME"] = re.sub("[<>]", "", printable(str(name or own.get("NAME", title))))[:300]
    return Object(SimpleNamespace(**own, **acts), technique, digest, greedy)


class LocalHost:
    """Answers a `Program` as a runner's `Host` does. `load` gives what a policy file defines."""

    simulator: Callable[[], Simulator]
    notes: list[str] = []
    seeds_samplers = False  # the process's own, which its owner may be using

    def __init__(self, load: Callable[[], Any], game: str, layout: Layout) -> None:
        self._load, self._parts, self._turns = load, parts_of(game), Turns(-1)
        self._seating = seating_of(for_host(layout), self._parts.host().view)

    def new_policy(self, world: int = 0) -> Policy:
        if not (policy := policy_in(self._load(), self._seating, self._turns)):
            raise InputError(
                "To play within an environment, a defender needs act(agent, observation, info) or "
                "act_batch(agent, observations, info). A submission runs its own loop."
            )
        policy.raw_observation = lambda agent: self._parts.raw_observation(
            self.simulator(), world, [*self.simulator().layout.agents].index(agent)
        )
        return policy

    def on_renew(self, policy_seeds: list[int], is_serial: bool = False) -> None:
        """`act` plays one episode, so each world gets a policy of its own."""
        first, worlds = self.new_policy(), range(len(policy_seeds))
        self._policies = [(first, slice(None))]
        if isinstance(first, Plain):
            self._policies = [(self.new_policy(w) if w else first, slice(w, w + 1)) for w in worlds]
        for policy, own in self._policies:
            policy.seed(policy_seeds[own])
        if self.seeds_samplers:
            loading.seed_samplers(policy_seeds[0])

    def on_features(self) -> dict[str, Any] | None:
        return self._policies[0][0].features

    def on_start(self, masks: NDArray[np.int8], **rest: Any) -> None:
        for policy, own in self._policies:
            policy.start(masks[own], **rest)

    def on_decide(self, step: int, **arrays: NDArray) -> tuple[Any, Any, Any]:
        try:
            choices, messages, spends = zip(
                *(
                    policy.decide(step=step, **{key: each[own] for key, each in arrays.items()})
                    for policy, own in self._policies
                ),
                strict=True,
            )
        except BadAnswerError as error:
            raise InputError(f"{error.agent}, at step {step}, {error}.") from None
        return np.concatenate(choices), np.concatenate(messages), spends[0]

    def on_conduct(self) -> dict[str, Any]:
        return {"notes": self.notes}

    def on_announce(self, episodes: str) -> None:
        pass

    def on_has_wrapper(self) -> bool:
        return False

    def on_needs_wrappers(self, has_team: bool) -> bool:
        return False


def imported(arm: Arm) -> Any:
    """A new copy of its policy file, with new copies of the modules beside it."""
    with source_of(arm) as source:
        folder, known = source.package or source.folder, {*sys.modules}
        file = source.folder / f"{source.entry.replace('.', '/')}.py"
        if str(source.folder) not in sys.path:
            sys.path.append(str(source.folder))  # for what it imports later
        sys.path.insert(0, str(source.folder))
        try:
            if source.entry.startswith("submission"):
                return None
            if source.package:
                return importlib.import_module(source.entry)
            spec: Any = importlib.util.spec_from_file_location(f"policy_{source.entry}", file)
            sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(module)
            return module
        finally:
            sys.path.remove(str(source.folder))
            for name in {*sys.modules} - known:
                own = vars(sys.modules[name]).get("__file__") or ""
                is_own = Path(own).is_relative_to(folder) and own.endswith(".py")
                if is_own and (source.package or not is_library(own)):
                    del sys.modules[name]


@contextmanager
def _samplers_put_back() -> Iterator[None]:
    """An evaluation between two updates must not reseed the training."""
    torch: Any = sys.modules.get("torch")
    states = random.getstate(), np.random.get_state(), torch and torch.get_rng_state()
    try:
        yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])
        if torch:
            torch.set_rng_state(states[2])
