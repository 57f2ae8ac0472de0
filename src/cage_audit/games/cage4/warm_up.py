"""The least play that compiles each part's kernels into the cache."""

from collections.abc import Callable

from cage_audit.core.arm import Arm
from cage_audit.defenders.cage4.hmarl.defender import Hmarl
from cage_audit.defenders.cage4.keep.defender import Keep
from cage_audit.games.cage4.engine.simulator import Simulator
from cage_audit.jit.samplers import Method, discard_words, seeded_samplers
from cage_audit.play.evaluate import evaluate


def _engine() -> None:
    evaluate(Arm(defender="random", rule="O1", episodes=1))
    evaluate(Arm(defender="r2", episodes=1, cap=1))


def _decide_once(defender: Keep | Hmarl) -> None:
    simulator, samplers = Simulator([0]), seeded_samplers(Method.MKL, [0])
    discard_words(samplers, 1)
    simulator.reset()
    defender.begin(simulator)
    defender.act(simulator, samplers)


WARM_UPS: dict[str, Callable[[], None]] = {
    "engine": _engine,
    "keep": lambda: _decide_once(Keep(None)),
    "hmarl": lambda: _decide_once(Hmarl(None)),
}
