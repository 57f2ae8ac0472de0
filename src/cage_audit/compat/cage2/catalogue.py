"""Where CAGE 2's CybORG keeps each name that we offer."""

from pathlib import Path

from cage_audit.compat.importer import Catalogue

_WRAPPERS = ("Base", "TrueTable", "BlueTable", "EnumAction", "OpenAIGym", "Challenge")
_BLUE_AGENTS = ("Monitor", "React", "Load")


def _furnish(package: Path) -> None:
    from cage_audit.games.cage2.network.writing import write_stock

    write_stock(package / "Shared" / "Scenarios")


CATALOGUE = Catalogue(
    homes={
        "CybORG|Shared.Results|Simulator.SimulationController": "env",
        "Agents.SimpleAgents.*": "agents",
        "Agents.Wrappers.BaseWrapper": "base",
        "Agents.Wrappers.(True|Blue)TableWrapper": "tables",
        "Agents.Wrappers.*": "wrappers",
        "Evaluation.evaluation": "evaluation",
        "Shared.Enums": "enums",
        "Shared.Actions.*": "actions",
    },
    simulator=r"CybORG\.py|Shared/(?!Scenarios/)|Simulator/|"
    r"Agents/SimpleAgents/(BaseAgent|SleepAgent|B_line|Meander|GreenAgent)\.py",
    replaced=[
        [f"Agents/Wrappers/{name}Wrapper.py" for name in _WRAPPERS],
        *([f"Agents/SimpleAgents/Blue{name}Agent.py"] for name in _BLUE_AGENTS),
        ["Evaluation/evaluation.py"],
    ],
    revisions=("leaderboard",),
    furnish=_furnish,
)
