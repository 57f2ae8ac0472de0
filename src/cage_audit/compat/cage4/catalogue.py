"""Where CAGE 4's CybORG keeps each name that we offer."""

from cage_audit.compat.importer import Catalogue

_ACTIONS = r"Simulator\.Actions(\..*)?"
_WRAPPERS = r"Agents\.Wrappers(\.(Base|Blue|Enterprise).*)?"
_WRAPPER_FILES = (
    "BaseWrapper BlueFixedActionWrapper BlueFlatWrapper BlueEnterpriseWrapper EnterpriseMAE"
)

CATALOGUE = Catalogue(
    offered={
        "(env)?": {"env": "CybORG CYBORG_VERSION"},
        r"Agents(\.SimpleAgents\..*)?": {
            "agents": """BaseAgent ConstantAgent SleepAgent MonitorAgent RandomAgent
                cc4BlueRandomAgent EnterpriseGreenAgent FiniteStateRedAgent DiscoveryFSRed"""
        },
        _WRAPPERS: {
            "wrappers": "BaseWrapper BlueFixedActionWrapper",
            "flat": "BlueFlatWrapper BlueEnterpriseWrapper",
            "rllib": "EnterpriseMAE",
        },
        r"Agents\.Wrappers(\.TrueStateWrapper)?": {"tables": "TrueStateTableWrapper"},
        r"Agents\.Wrappers\.Blue.*": {
            "wrappers": """NUM_MESSAGES MESSAGE_LENGTH EMPTY_MESSAGE DISABLE_SANITY_CHECKS
                SUBNET_USER_FORMAT SUBNET_SERVER_FORMAT SUBNET_ROUTER_FORMAT""",
            "flat": "NUM_SUBNETS NUM_HQ_SUBNETS MAX_USER_HOSTS MAX_SERVER_HOSTS MAX_HOSTS",
        },
        r"Evaluation\.evaluation": {"evaluation": "rmkdir load_submission run_evaluation main"},
        r"Shared(\.Observation)?": {"observation": "Observation"},
        r"Shared(\.Results)?": {"env": "Results"},
        r"Shared(\.Scenarios\.ScenarioGenerator)?": {"generator": "ScenarioGenerator"},
        r"Shared(\.Scenario)?": {"state": "Scenario"},
        r"Shared\.ActionSpace": {"spaces": "ActionSpace"},
        r"Shared\.AgentInterface": {"controller": "AgentInterface"},
        r"Shared\.(BlueRewardMachine|RewardCalculator)": {
            "generator": "BlueRewardMachine RewardCalculator"
        },
        r"Shared\.Enums": {
            ".enums": """TernaryEnum Architecture OperatingSystemType OperatingSystemDistribution
                OperatingSystemVersion OperatingSystemKernelVersion OperatingSystemPatch
                ProcessName ProcessType ProcessVersion ProcessState TransportProtocol AppProtocol
                BuiltInGroups SessionType Path FileType FileVersion FileExt Vulnerability Vendor
                PasswordHashType InterfaceType QueryType DecoyType"""
        },
        r"Shared\.Session": {"state": "Session RedAbstractSession VelociraptorServer"},
        _ACTIONS: {
            "actions": """Action Sleep InvalidAction LocalAction RemoteAction Monitor Analyse Remove
                Restore DecoyAction DeployDecoy ControlTraffic AllowTrafficZone BlockTrafficZone
                DiscoverRemoteSystems DiscoverNetworkServices AggressiveServiceDiscovery
                StealthServiceDiscovery DiscoverDeception ExploitRemoteService PrivilegeEscalate
                DegradeServices Impact Withdraw RedSessionCheck GreenAccessService GreenLocalWork"""
        },
        r"Simulator\.(State|Host|Process|Service|File|Interface|Subnet|HostEvents)": {
            "state": "State Host Process Service File Interface Subnet HostEvents",
            "events": "NetworkConnection",
        },
        r"Simulator\.Scenarios(\..*)?": {
            "generator": "EnterpriseScenarioGenerator",
            ".enums": "SUBNET",
        },
        r"Simulator\.SimulationController": {"controller": "SimulationController"},
    },
    lacking={
        _ACTIONS: """Misinform HTTPRFI HTTPSRFI SSHBruteForce FTPDirectoryTraversal HarakaRCE
            SQLInjection EternalBlue BlueKeep RemoteCodeExecutionOnSMTP DecoyApache DecoyFemitter
            DecoyHarakaSMPT DecoySmss DecoySSHD DecoySvchost DecoyTomcat DecoyVsftpd
            RemoveOtherSessions BlockTraffic EscalateAction""",
        "Agents": "VerboseFSRed RandomSelectRedAgent KeyboardAgent",
    },
    simulator=r"env\.py|Shared/|Simulator/|Agents/SimpleAgents/"
    r"(Base|Constant|EnterpriseGreen|FiniteStateRed|RandomSelectRed)Agent\.py",
    replaced=[
        [f"Agents/Wrappers/{name}.py" for name in _WRAPPER_FILES.split()],
        ["Agents/Wrappers/TrueStateWrapper.py"],
        ["Agents/SimpleAgents/RandomAgent.py"],
        ["Agents/SimpleAgents/FSMRedVariants.py"],
        ["Evaluation/evaluation.py"],
    ],
    borrowed={
        "KeyboardAgent": "Agents.SimpleAgents.KeyboardAgent",
        "VisualiseRedExpansion": "Agents.Wrappers.VisualiseRedExpansion",
    },
)
