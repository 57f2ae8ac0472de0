"""A game as an Inspect task. A sample is an episode, and its log keeps the actions played."""

from collections import defaultdict
from statistics import fmean

from inspect_ai import Task
from inspect_ai.dataset import Sample
from inspect_ai.scorer import Metric, SampleScore, Score, Scorer, Target, mean, metric, scorer
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.util import collect

# Registered here and not with the tasks, or Inspect would announce it in everyone's other runs.
import cage_audit.llm.play.hook  # noqa: F401
from cage_audit.core.arm import Arm
from cage_audit.core.errors import InputError
from cage_audit.core.settings_files import at
from cage_audit.llm.play.defender import ModelDefender
from cage_audit.llm.play.episode import reward_of, start
from cage_audit.llm.play.record import KEY, STAND_IN, VERSION, Record, Setup
from cage_audit.traces.cells import DECIMALS


@solver
def defend(memory: int) -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        record = Record(setup=state.metadata[KEY])
        episode = start(record.setup)
        team = [ModelDefender(episode, agent, memory) for agent in range(len(episode.labels))]
        try:
            for step in range(episode.length):
                free = [defender for defender in team if defender.observe(step)]
                await collect(*(defender.decide(step) for defender in free))
                record.actions.append([defender.action for defender in team])
                episode.step(record.actions[-1])
        finally:  # also when a limit ends the sample
            record.decisions = sum(defender.decisions for defender in team)
            record.no_action = sum(defender.no_action for defender in team)
            state.store.set(KEY, record.model_dump())
        state.messages = team[0].conversation
        return state

    return solve


@metric
def game_score() -> Metric:
    """The mean reward against each adversary at each length, added up."""

    def add_up(scores: list[SampleScore]) -> float:
        cells = defaultdict(list)
        for each in scores:
            setup = Setup(**(each.sample_metadata or {})[KEY])
            cells[setup.adversary, setup.steps].append(each.score.as_float())
        return sum(map(fmean, cells.values()))

    return add_up


@scorer(metrics={"reward": [game_score()], "decisions": [mean()], "no_action": [mean()]})
def episode() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        if KEY not in state.store:
            raise InputError("No episode was played. Run this task with its own solver.")
        record = Record.stored(state.store.get(KEY))
        reward = reward_of(record.setup, record.actions)
        saved = round(reward + state.metadata["points"], DECIMALS)
        tallies = record.model_dump(include={"decisions", "no_action"})
        return Score(value={"reward": reward, "points_saved": saved, **tallies})

    return score


def _sample(setup: Setup) -> Sample:
    # An episode is worth what Sleep loses in it, so that a share of 0 means no defence.
    points = abs(reward_of(setup, []))
    return Sample(setup.name, id=setup.name, metadata={KEY: setup.model_dump(), "points": points})


def game_task(
    game: str,
    adversary: str,
    steps: int | None,
    episodes: int,
    first_seed: int,
    revision: str,
    blind: bool,
    memory: int,
) -> Task:
    with at(f"cage_audit/{game}"):
        if type(memory) is not int or memory < 0:
            raise InputError(f"memory is {memory!r}. Give a number of decisions, 0 or more.")
        if type(blind) is not bool:
            raise InputError(f"blind is {blind!r}. Give true or false.")
        arm = Arm(
            game=game,
            revision=revision,
            steps=steps,
            defender=STAND_IN,
            adversary=adversary,
            first_seed=first_seed,
            episodes=episodes,
        )
    # Seed after seed, so that Inspect's --limit can keep whole seeds.
    setups = (
        Setup(game=game, revision=revision, adversary=against, steps=length, seed=seed, blind=blind)
        for seed in arm.seeds
        for against, length, _ in arm.cells
    )
    return Task(
        list(map(_sample, setups)),
        solver=defend(memory),
        scorer=episode(),
        version=VERSION,
        metadata={KEY: game},
    )
