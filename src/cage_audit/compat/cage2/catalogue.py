"""Where CAGE 2's CybORG keeps each name that we offer."""

from pathlib import Path

from cage_audit.compat.importer import Catalogue

_WRAPPERS = (  # each with those that it is built on
    "Base",
    "EnumAction Base",
    "OpenAIGym Base",
    "TrueTable Base",
    "BlueTable TrueTable Base",
    "RedTable TrueTable Base",
    "Challenge BlueTable RedTable TrueTable EnumAction OpenAIGym Base",
)
_AGENTS = ("B_line", "Meander", "BlueMonitorAgent", "BlueReactAgent", "BlueLoadAgent")


def _furnish(package: Path) -> None:
    from cage_audit.games.cage2.network.writing import write_stock

    write_stock(package / "Shared" / "Scenarios")


CATALOGUE = Catalogue(
    homes={
        "CybORG|Shared.(Results|Logger)": "env",
        "Simulator.SimulationController": "controller",
        "Simulator.*|Shared.Scenario": "state",
        "Shared.Observation": "true_state",
        "Shared.(ActionSpace|AgentInterface)": "interfaces",
        "Shared.(Red|Blue)RewardCalculator": "rewards",
        "Agents.SimpleAgents.(B_line|Meander)": "attackers",
        "Agents.SimpleAgents.*": "agents",
        "Agents.Wrappers.BaseWrapper": "base",
        "Agents.Wrappers.(True|Blue)TableWrapper": "tables",
        "Agents.Wrappers.RedTableWrapper": "red_table",
        "Agents.Wrappers.*": "wrappers",
        "Evaluation.evaluation": "evaluation",
        "Shared.Enums": "enums",
        "Shared.Actions.*": "actions",
    },
    simulator=r"Shared/(?!Scenarios/)|Simulator/|"
    r"Agents/SimpleAgents/(BaseAgent|SleepAgent|GreenAgent)\.py",
    replaced=[
        *([f"Agents/Wrappers/{name}Wrapper.py" for name in each.split()] for each in _WRAPPERS),
        *([f"Agents/SimpleAgents/{name}.py"] for name in _AGENTS),
        ["CybORG.py"],  # it only hands each call to the controller
        ["Evaluation/evaluation.py"],
    ],
    engine="controller",
    optional=("controller", "state"),
    revisions=("leaderboard",),
    furnish=_furnish,
)
