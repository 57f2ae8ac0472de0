"""Where CAGE 2's CybORG keeps each name that we offer."""

from cage_audit.compat.importer import Catalogue

_ACTIONS = r"Shared\.Actions(\..*)?"
_WRAPPERS = ("Base", "TrueTable", "BlueTable", "EnumAction", "OpenAIGym", "Challenge")
_BLUE_AGENTS = ("Monitor", "React", "Load")

CATALOGUE = Catalogue(
    offered={
        "": {"env": "CYBORG_VERSION"},
        "CybORG": {"env": "CybORG"},
        r"Agents(\.SimpleAgents\..*)?": {
            "agents": """BaseAgent SleepAgent B_lineAgent RedMeanderAgent BlueMonitorAgent
                BlueReactRemoveAgent BlueReactRestoreAgent BlueLoadAgent"""
        },
        rf"Agents\.Wrappers(\.({'|'.join(_WRAPPERS)})Wrapper)?": {
            "base": "BaseWrapper",
            "tables": "TrueTableWrapper BlueTableWrapper",
            "wrappers": "EnumActionWrapper OpenAIGymWrapper ChallengeWrapper",
        },
        r"Evaluation\.evaluation": {"evaluation": "MAX_EPS wrap main"},
        r"Shared(\.Results)?": {"env": "Results"},
        r"Shared\.Enums": {
            "enums": """TrinaryEnum Architecture OperatingSystemType OperatingSystemDistribution
                OperatingSystemVersion SessionType Path FileType"""
        },
        _ACTIONS: {
            "actions": """Action Sleep InvalidAction Monitor Analyse Remove Restore DecoyApache
                DecoyFemitter DecoyHarakaSMPT DecoySmss DecoySSHD DecoySvchost DecoyTomcat
                DecoyVsftpd DiscoverRemoteSystems DiscoverNetworkServices ExploitRemoteService
                PrivilegeEscalate Impact"""
        },
        r"Simulator\.SimulationController": {"env": "SimulationController"},
    },
    lacking={
        _ACTIONS: """Misinform GreenPingSweep GreenPortScan GreenConnection HTTPRFI HTTPSRFI
            SSHBruteForce FTPDirectoryTraversal HarakaRCE SQLInjection EternalBlue BlueKeep""",
        "Agents": "GreenAgent HeuristicRed KeyboardAgent TestAgent DebuggingAgent",
        r"Agents\.Wrappers": "FixedFlatWrapper RedTableWrapper ReduceActionSpaceWrapper",
    },
    simulator=r"CybORG\.py|Shared/(?!Scenarios/Scenario)|Simulator/|"
    r"Agents/SimpleAgents/(BaseAgent|SleepAgent|B_line|Meander|GreenAgent)\.py",
    replaced=[
        [f"Agents/Wrappers/{name}Wrapper.py" for name in _WRAPPERS],
        *([f"Agents/SimpleAgents/Blue{name}Agent.py"] for name in _BLUE_AGENTS),
        ["Evaluation/evaluation.py"],
    ],
    borrowed={"CybORG": "CybORG"},
    revisions=("leaderboard",),
    anchor="CybORG.py",
)
