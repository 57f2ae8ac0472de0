"""Where CAGE 4's CybORG keeps each name that we offer."""

from cage_audit.compat.importer import Catalogue

_WRAPPER_FILES = (
    "BaseWrapper BlueFixedActionWrapper BlueFlatWrapper BlueEnterpriseWrapper EnterpriseMAE"
)

CATALOGUE = Catalogue(
    homes={
        "env|Shared.Results": "env",
        "Agents.SimpleAgents.(.*RedAgent|FSMRedVariants)": "red_agents",
        "Agents.SimpleAgents.*": "agents",
        "Agents.Wrappers.(BaseWrapper|BlueFixedActionWrapper)": "wrappers",
        "Agents.Wrappers.Blue.*": "flat",
        "Agents.Wrappers.EnterpriseMAE": "rllib",
        "Agents.Wrappers.TrueStateWrapper": "tables",
        "Evaluation.evaluation": "evaluation",
        "Shared.Observation": "observation",
        "S.*ScenarioGenerator|Shared.(BlueRewardMachine|RewardCalculator)": "generator",
        "Shared.ActionSpace": "spaces",
        "Shared.AgentInterface|Simulator.SimulationController": "controller",
        "Shared.Enums": ".enums",
        "Simulator.Actions.*": "actions",
        "Shared.(Scenario|Session)": "state",
        "Simulator.(State|Host|HostEvents|Process|Service|File|Interface|Subnet)": "state",
    },
    simulator=r"env\.py|Shared/|Simulator/|Agents/SimpleAgents/"
    r"(Base|Constant|EnterpriseGreen|FiniteStateRed)Agent\.py",
    replaced=[
        [f"Agents/Wrappers/{name}.py" for name in _WRAPPER_FILES.split()],
        ["Agents/Wrappers/TrueStateWrapper.py"],
        ["Agents/SimpleAgents/RandomAgent.py"],
        ["Agents/SimpleAgents/RandomSelectRedAgent.py"],
        ["Agents/SimpleAgents/FSMRedVariants.py"],
        ["Evaluation/evaluation.py"],
    ],
)
