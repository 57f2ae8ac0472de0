"""The disclosure card: what a reader must know to use a score. It is made from traces alone."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from cage_audit.core import registry
from cage_audit.core.errors import InputError, explain
from cage_audit.core.versions import check_version
from cage_audit.report.scorecard.games import extras_of
from cage_audit.stats.intervals import Estimate, t_interval
from cage_audit.stats.variance import within_share
from cage_audit.traces import upgrades
from cage_audit.traces.cells import by_cell, by_unit
from cage_audit.traces.reader import Trace
from cage_audit.traces.schema import chosen_settings

FORMAT_VERSION = 4
BUSY_FLAG, TRUE_STATE = "busy flag", "true state"
_GENERATORS = "its own, with Python's, numpy's and torch's generators seeded"
# The settings of an arm that a card's own keys account for. Any other goes under `settings`.
_TOLD = {
    *("game", "revision", "scenario", "steps", "adversary", "protocol", "first_seed", "episodes"),
    *("defender", "weights", "patches", "sampler", "draw"),
    *("rule", "gap", "budget", "delivery", "cap", "prices", "blind", "network"),
}

ByDraw = list[list[float]]  # [draw][episode]
Conduct = dict[str, Any]


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Artifact(_Part):
    name: str
    team: str = ""
    technique: str = ""
    sha256: str | None = None  # of a program's files and those that it opened, or of the weights
    patches: list[str] = []
    features: list[str] | None = None  # the options of `vector_env` by which it saw and acted


class Simulator(_Part):
    backend: str
    cage_audit: str
    commit: str | None = None
    cyborg_revision: str
    repeats_cyborg: bool | None = None  # whether our engine, as it played, replayed recordings
    modified_source: str | None = None  # the digest of a checkout that is not that revision


class Scenario(_Part):
    name: str = "default"
    changes: dict[str, Any] = {}
    network: str | None = None  # its name, if it is not the game's own. `changes` has its digest.


class Adversary(_Part):
    name: str
    sha256: str  # of its definition


class Read(_Part):
    kind: str  # busy flag, true state, reward or seed
    file: str | None = None
    line: int | None = None
    code: str | None = None


class Score(_Part):
    mean: float
    low: float | None
    high: float | None
    by_draw: ByDraw = Field(min_length=1)
    cut_short: dict[int, ByDraw] = {}  # over the fewer steps on which others are scored

    @classmethod
    def of(cls, by_draw: ByDraw, cut_short: dict[int, ByDraw] | None = None) -> Self:
        mean, *ends = (round(float(x), 6) for x in _estimate(by_draw))
        low, high = (None if np.isnan(end) else end for end in ends)
        return cls(mean=mean, low=low, high=high, by_draw=by_draw, cut_short=cut_short or {})

    def part(self, episodes: slice) -> Self:
        def rows(by_draw: ByDraw) -> ByDraw:
            return [row[episodes] for row in by_draw]

        return self.of(rows(self.by_draw), {n: rows(each) for n, each in self.cut_short.items()})

    @property
    def estimate(self) -> Estimate:
        return _estimate(self.by_draw)


def _estimate(by_draw: ByDraw) -> Estimate:
    return t_interval(np.mean(by_draw, axis=0))


class Worst(_Part):
    """The lowest mean against the attackers that were tried. Another may do worse."""

    adversary: str
    episodes: int
    mean: float
    low: float | None
    high: float | None
    budget: int | None = None  # the seeds that a search played, if one found the attacker

    @property
    def estimate(self) -> Estimate:
        return Estimate(*(np.nan if x is None else x for x in (self.mean, self.low, self.high)))


class Card(_Part):
    """`docs/evaluating.md` explains each key."""

    version: int = FORMAT_VERSION
    game: str
    revision: str
    scenario: Scenario
    steps: int | None  # None for a score that adds several lengths
    artifact: Artifact
    simulator: Simulator
    adversary: Adversary
    first_seed: int
    episodes: int = Field(ge=1)
    draws: list[int | None]
    protocol: str
    steps_scored: int
    sampler: str
    supervisor: str | None
    cap: float | None
    prices: dict[str, Any] | None
    blind: bool
    settings: dict[str, Any] = {}  # any others of its arm that are not the default
    privileged_reads: list[Read]
    possible_reads: list[Read] = []  # the audit cannot tell
    repeatable: bool | None  # None if no episode was played twice
    carries_memory: bool | None = None  # from one episode to the next; None if that is unknown
    notes: list[str]
    sampling_share: float | None
    claimed_score: float | None  # the mean of what the wrapper returned, if it changed the reward
    spend: dict[str, float] = {}  # the mean of each kind that the defender reported
    cells: dict[str, float] = {}  # the means that its score adds, if there are several
    score: Score
    executed_score: Score
    worst: Worst | None = None
    worst_executed: Worst | None = None

    @model_validator(mode="after")
    def _has_every_episode(self) -> Self:
        for score in (self.score, self.executed_score):
            for by_draw in (score.by_draw, *score.cut_short.values()):
                if [len(row) for row in by_draw] != [self.episodes] * len(self.draws):
                    raise ValueError("Its scores do not match its episodes and draws.")
            if abs(score.mean - score.estimate.value) > 1e-5:
                raise ValueError("Its mean is not that of its episodes.")
        return self

    @property
    def read_kinds(self) -> list[str]:
        return sorted({read.kind for read in self.privileged_reads})

    @property
    def possible_kinds(self) -> list[str]:
        return sorted({read.kind for read in self.possible_reads})

    @property
    def seeds(self) -> range:
        """Those on which it can be paired with another result."""
        can_pair = self.protocol == "per-episode" and "seed" not in self.read_kinds
        return range(self.first_seed, self.first_seed + self.episodes * can_pair)

    def named(self, name: str) -> Self:
        return self.model_copy(update={"artifact": self.artifact.model_copy(update={"name": name})})

    def cut_to(self, steps: int) -> Self:
        """Scored on its first `steps` alone, if it can be."""
        scores = {name: getattr(self, name).cut_short for name in ("score", "executed_score")}
        if not all(steps in each for each in scores.values()):
            return self
        cut = {name: Score.of(each[steps]) for name, each in scores.items()}
        return self.model_copy(update=cut | {"steps_scored": steps})

    def on_seeds(self, seeds: range) -> Self:
        kept = slice(seeds.start - self.first_seed, seeds.stop - self.first_seed)
        scores = {name: getattr(self, name).part(kept) for name in ("score", "executed_score")}
        return self.model_copy(update=scores | {"first_seed": seeds.start, "episodes": len(seeds)})


def built_in_reads(arm: dict[str, Any], busy_check: bool) -> list[str]:
    """What one of our own defenders, or any defender's supervisor, is told."""
    team = (registry.built_in(arm.get(key, ""), arm["game"]) for key in ("defender", "teammates"))
    busy = busy_check or arm["delivery"] != "fired"
    truth = any(each and TRUE_STATE in each.reads for each in team) or arm["rule"] in ("O1", "O2")
    return [BUSY_FLAG] * busy + [TRUE_STATE] * truth


def _but_for_draw(trace: Trace) -> dict[str, Any]:
    arm = trace.header["arm"] | {"draw": None}
    if "submission" in trace.header:  # it is known by its digest, wherever it lay
        arm["defender"] = None
    return trace.header | {"draw": None, "commit": None, "arm": arm}


def card_of(
    draws: Sequence[Trace],
    others: Iterable[Trace] = (),
    repeatable: bool | None = None,
    attacked: Sequence[Trace] = (),
) -> Card:
    """`draws` differ only in their draw. What the program did in `others` is disclosed too.

    `attacked` are against other adversaries, and give the worst case.
    """
    first, header, arm = draws[0], draws[0].header, draws[0].header["arm"]
    if any(_but_for_draw(trace) != _but_for_draw(first) for trace in draws):
        raise InputError("These traces differ in more than their draw. Make a card for each.")
    if len({trace.header["draw"] or 0 for trace in draws}) < len(draws):
        raise InputError("Two of these traces have the same draw. Name each draw once.")
    scored = [episode for trace in draws for episode in trace.episodes]
    conducts = [episode.conduct for trace in (*draws, *others) for episode in trace.episodes]
    reads = [Read(kind=kind) for kind in built_in_reads(arm, header["busy_check"])]
    reads += _listed("reads", conducts)
    score, executed = _scores(draws)
    by_seed = np.transpose(score.by_draw)
    share = float(within_share(by_seed)) if min(by_seed.shape) > 1 else np.nan
    claims = [episode.conduct.get("claimed") for episode in scored]
    has_claim = None not in claims and any(read.kind == "reward" for read in reads)
    cells = by_cell((each.cell for each in scored), (each.total for each in scored))
    files = _files_opened(conducts)
    return Card(
        **{key: arm[key] for key in ("game", "revision", "steps", "first_seed", "episodes")},
        scenario=Scenario(
            name=Path(arm["scenario"]).name,
            changes=header["scenario"],
            network=header.get("network", {}).get("name"),
        ),
        artifact=_artifact(header, files),
        simulator=_simulator(header),
        adversary=_adversary(header),
        draws=[trace.header["draw"] for trace in draws],
        protocol=arm["protocol"],
        steps_scored=sum({each.cell: each.steps_scored for each in first.episodes}.values()),
        sampler=_sampler(header),
        supervisor=_supervisor(arm),
        cap=arm["cap"],
        prices=header["prices"],
        blind=arm["blind"],
        settings={key: value for key, value in chosen_settings(arm).items() if key not in _TOLD},
        privileged_reads=list(dict.fromkeys(reads)),
        possible_reads=_possible_reads(first, conducts, reads),
        repeatable=repeatable,
        carries_memory=next((c["carries_memory"] for c in conducts if "carries_memory" in c), None),
        notes=_notes(conducts, files),
        sampling_share=None if np.isnan(share) else round(share, 6),
        claimed_score=float(np.array(claims).mean()) if has_claim else None,
        spend=_spend([each.conduct for each in scored], by_seed.size),
        cells={cell: round(float(np.mean(v)), 6) for cell, v in cells.items() if len(cells) > 1},
        score=score,
        executed_score=executed,
        **_worst(attacked),
    )


def _worst(attacked: Sequence[Trace]) -> dict[str, Any]:
    names, found = [_adversary(trace.header).name for trace in attacked], {}
    by_kind = zip(*(_scores([trace]) for trace in attacked), strict=True)
    for key, scores in zip(("worst", "worst_executed"), by_kind, strict=False):
        name, score = min(zip(names, scores, strict=True), key=lambda pair: pair[1].mean)
        figures = score.model_dump(include={"mean", "low", "high"})
        found[key] = Worst(adversary=name, episodes=len(score.by_draw[0]), **figures)
    return found


def _scores(draws: Sequence[Trace]) -> tuple[Score, Score]:
    """The official one, and that of executed effects."""
    game, arm = draws[0].game, draws[0].header["arm"]
    executed_scores = registry.game_named(game).executed_scores
    shorter = extras_of(game).shorter_scorings(arm, draws[0].episodes[0])
    official: dict[int | None, ByDraw] = {steps: [] for steps in (None, *shorter)}
    executed: dict[int | None, ByDraw] = {steps: [] for steps in official}
    for trace, length in ((trace, length) for trace in draws for length in official):
        totals, effects = [], []
        for _, steps in trace:
            if length:
                steps = steps._replace(scored=steps.scored & (steps.scored.cumsum(1) <= length))
            totals += (steps.reward * steps.scored).sum(axis=1).tolist()
            effects += executed_scores(steps).tolist()
        cells = [episode.cell for episode in trace.episodes]
        official[length].append(by_unit(cells, totals))
        executed[length].append(by_unit(cells, effects))
    one, other = (
        Score.of(each[None], {steps: each[steps] for steps in shorter})
        for each in (official, executed)
    )
    return one, other


def _listed(key: str, conducts: Iterable[Conduct]) -> list[Read]:
    places = (tuple(place.items()) for conduct in conducts for place in conduct.get(key, ()))
    return [Read(**dict(place)) for place in dict.fromkeys(places)]


def _possible_reads(stock: Trace, conducts: list[Conduct], reads: list[Read]) -> list[Read]:
    """A chance to read is ruled out only where the stock episodes were played again without it."""
    if (submission := stock.header.get("submission")) is None or submission.get("checked"):
        return []
    if all("doubts" in conduct for conduct in conducts):
        cleared = _listed("cleared", conducts)
        possible = _listed("doubts", conducts)
        possible += _listed("chances", (episode.conduct for episode in stock.episodes))
        possible += (read for read in _listed("chances", conducts) if read not in cleared)
    else:
        possible = [Read(kind=BUSY_FLAG), Read(kind=TRUE_STATE)]  # nothing watched for doubts
    known = {read.kind for read in reads}
    return [read for read in dict.fromkeys(possible) if read.kind not in known]


def _files_opened(conducts: list[Conduct]) -> list[tuple[str, str]]:
    """Each name with its digest. Those that begin with $ are variables, and no part of it."""
    inputs = {item for conduct in conducts for item in conduct.get("inputs", {}).items()}
    return sorted(item for item in inputs if not item[0].startswith("$"))


def _notes(conducts: list[Conduct], files: list[tuple[str, str]]) -> list[str]:
    notes = [note for conduct in conducts for note in conduct.get("notes", ())]
    names = [name for name, _ in files]
    notes += (
        f"{Path(name).name} changed while it played, so its episodes are not of one defender."
        for name in names
        if names.count(name) > 1
    )
    return list(dict.fromkeys(notes))


def _spend(conducts: list[Conduct], seeds: int) -> dict[str, float]:
    spent = [conduct.get("spend", {}) for conduct in conducts]
    kinds = sorted({kind for each in spent for kind in each})
    return {kind: sum(each.get(kind, 0) for each in spent) / seeds for kind in kinds}


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def _artifact(header: dict[str, Any], files: list[tuple[str, str]]) -> Artifact:
    if submission := header.get("submission"):
        # Without their folders, so that it is the same on another machine.
        opened = sorted((Path(name).name, digest) for name, digest in files)
        digest = _digest([submission["sha256"], opened]) if opened else submission["sha256"]
        names = {key: submission[key] for key in ("name", "team", "technique")}
        features = submission.get("features")
        return Artifact(**names, sha256=digest, features=None if features is None else [*features])
    arm, weights = header["arm"], header["weights"]
    name = arm["defender"] + (f" ({Path(arm['weights']).name})" if arm["weights"] else "")
    is_ppo = arm["defender"] == "ppo"
    features = sorted(registry.game_named(arm["game"]).usual_features) if is_ppo else None
    digest = weights and weights["digest"]
    return Artifact(name=name, sha256=digest, patches=arm["patches"], features=features)


def _simulator(header: dict[str, Any]) -> Simulator:
    if digest := header["backend"].get("source_digest"):
        release = registry.parts_of(header["arm"]["game"]).original().release_digest
        digest = None if digest.startswith(release) else digest
    return Simulator(
        backend=header["backend"]["name"],
        modified_source=digest,
        commit=header.get("commit"),
        **{key: header[key] for key in ("cage_audit", "cyborg_revision", "repeats_cyborg")},
    )


def _adversary(header: dict[str, Any]) -> Adversary:
    name = Path(header["arm"]["adversary"]).name
    return Adversary(name=name, sha256=_digest(header["adversary"]))


def _sampler(header: dict[str, Any]) -> str:
    arm = header["arm"]
    if "submission" in header:
        return header["submission"].get("sampler", _GENERATORS)
    if header["greedy"]:
        return "greedy"
    if header["weights"]:
        return arm["sampler"] if "sampler" in registry.game_named(arm["game"]).options else "none"
    return "uniform" if arm["defender"].startswith("random") else "none"


def _supervisor(arm: dict[str, Any]) -> str | None:
    budget = f", budget {arm['budget']}" * (arm["budget"] is not None)
    return arm["rule"] and f"{arm['rule']}, gap {arm['gap']}{budget}, {arm['delivery']}"


def _is_parquet(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"PAR1"


def card_from(values: dict[str, Any], file: Path) -> Card:
    """From the JSON that any release wrote."""
    version = check_version(values["version"], FORMAT_VERSION, file, "card")
    return Card.model_validate(upgrades.card(values, version) | {"version": FORMAT_VERSION})


def read_card(path: Path) -> Card:
    """From a card, an audit's folder or a trace."""
    if path.suffix == ".parquet" or (path.is_file() and _is_parquet(path)):
        return card_of([Trace(path)])
    file = path / "card.json" if path.is_dir() else path
    if not file.is_file():
        raise InputError(f"{file} does not exist. Name a finished audit, a card.json or a trace.")
    try:
        return card_from(json.loads(file.read_bytes()), file)
    except ValidationError as error:
        raise InputError(f"{file} is not a whole card. {explain(error)}") from None
    except (json.JSONDecodeError, UnicodeDecodeError, KeyError, TypeError):
        raise InputError(f"{file} is cut off, or is not a card. Make it again.") from None
