"""Any defender as a `Policy` for a simulator of someone else's."""

from collections.abc import Callable
from os import PathLike
from typing import Any, NamedTuple

from pydantic import ValidationError

from cage_audit.audit.objects import LocalHost, imported, object_of
from cage_audit.audit.referee import Program
from cage_audit.core.arm import Arm
from cage_audit.core.errors import InputError, explain
from cage_audit.core.game import GameSettings
from cage_audit.core.registry import game_named
from cage_audit.core.rpc import Direct
from cage_audit.core.settings_files import unknown
from cage_audit.games.policy import Sight
from cage_audit.games.simulator import Simulator
from cage_audit.play.attack import AttackEnv
from cage_audit.play.seated import EnvDefender, Seated

_OF_AN_ARM, _OF_AN_OBJECT = ("weights", "patches", "sampler"), ("features", "greedy")


class Player(NamedTuple):
    seat: Callable[[Simulator], Seated]  # call it once
    mends: tuple[str, ...] = ()  # build the simulator with these as `GameSettings.mended`


class _Renewed(Program):
    """It is loaded anew for each episode, as it is under `evaluate`."""

    def start(self, sight: Sight) -> None:
        self._ask("renew", policy_seeds=list(sight.seeds))
        super().start(sight)


def built_in_player(arm: Arm) -> Player:
    assert arm.built_in
    policy, reads = arm.built_in.policy(arm), arm.built_in.reads_in(arm)
    return Player(lambda simulator: Seated(policy, reads, simulator), policy.mends)


def player_of(defender: Any, game: str, settings: GameSettings, **options: Any) -> Player:
    """`defender` is a built-in one's name, a policy file or an object."""
    is_named = isinstance(defender, str | PathLike)
    known = _OF_AN_ARM if is_named else _OF_AN_OBJECT
    if foreign := sorted(options.keys() - known):
        raise unknown("option", foreign[0], known)
    named = {"defender": str(defender), **options} if is_named else {"defender": "sleep"}
    try:
        arm = Arm.model_validate({"game": game, "revision": settings.revision, **named})
    except ValidationError as error:
        raise InputError(explain(error)) from None
    # An environment's may be dicts, which an arm that is stored could not hold.
    arm = arm.model_copy(update={"scenario": settings.scenario, "network": settings.network})
    if is_named and arm.built_in:
        arm.built_in.check(arm)
        return built_in_player(arm)

    module = None if is_named else object_of(defender, arm, **options).module
    host = LocalHost(lambda: module or imported(arm), game, arm.rules.layout(settings))
    host.new_policy()  # so that a fault shows now

    def seat(simulator: Simulator) -> Seated:
        host.simulator = lambda: simulator
        return Seated(_Renewed(Direct(host).call, arm.rules), (), simulator)

    return Player(seat)


def attack_env_of(
    game: str, num_envs: int, defender: Any, seed: int | None, options: dict[str, Any]
) -> AttackEnv:
    rules, own = game_named(game), ("objective", "autoreset", "render_mode", "threads")
    usual = {key: value for key, value in rules.environment.items() if key != "adversary"}
    groups = usual, rules.red_feature_options, own, (*_OF_AN_ARM, *_OF_AN_OBJECT)
    known = [key for keys in groups for key in keys]
    if foreign := sorted(options.keys() - known):
        raise unknown(f"{rules.title} option", foreign[0], known)
    given, features, rest, its = ({k: options[k] for k in keys if k in options} for keys in groups)
    settings = GameSettings(**usual | given)
    seat, mends = player_of(defender, game, settings, **its)
    return AttackEnv(game, num_envs, settings._replace(mended=mends), seat, features, seed, **rest)


def defender_in(env: Any, defender: Any, options: dict[str, Any]) -> EnvDefender:
    inner = getattr(env, "unwrapped", env)
    inner = getattr(inner, "games", inner)  # Stable-Baselines3's
    if not hasattr(inner, "as_actions"):
        raise InputError(f"{env!r:.80} is not one of our environments, such as vector_env makes.")
    batch = inner.batch
    player = player_of(defender, batch.game, batch.settings, **options)
    if lacking := [name for name in player.mends if name not in batch.scenario.fixed]:
        raise InputError(
            f"{defender} brings a wrapper that sees more than this environment's. Make the "
            f"environment with scenario={{'fixed': {lacking}}}, which changes only what blue sees."
        )
    return EnvDefender(player.seat(batch.simulator), inner)
