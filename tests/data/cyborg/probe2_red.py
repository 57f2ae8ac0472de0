"""python probe2_red.py SEED EPISODES [--full] [FILE]: CAGE 2's true state, and all of red's side.

Each line is a step, a subject and a digest of it. `probe2/` holds the original's lines.
"""

import copy
import hashlib
import inspect
import random
import sys
from contextlib import suppress

from CybORG import CybORG
from CybORG.Agents import B_lineAgent, BlueReactRemoveAgent, GreenAgent, RedMeanderAgent, SleepAgent
from CybORG.Agents.Wrappers import ChallengeWrapper, RedTableWrapper
from CybORG.Shared import Actions

STOCK = str(inspect.getfile(CybORG))[:-10] + "/Shared/Scenarios/Scenario2.yaml"
PATH = sys.argv[-1] if sys.argv[-1].endswith(".yaml") else STOCK
SEED, EPISODES = map(int, sys.argv[1:3])
PARTS = {"Files": "All", "Services": ["All"], "Interfaces": "IP Address", "Sessions": "Red"}


def show(step, **subjects):
    texts = {name: repr(value) for name, value in subjects.items()}
    if "--full" in sys.argv:
        print(*(f"{step} {name} {text}" for name, text in texts.items()), sep="\n")
    else:
        digests = (hashlib.sha256(text.encode()).hexdigest()[:4] for text in texts.values())
        print(step, *map("{}:{}".format, texts, digests))


def draw(kind, space, share_known=0.97):
    """An action of that kind, mostly on what the agent knows."""
    named = {}
    for name in inspect.signature(kind).parameters:
        if name == "priority":
            named[name] = random.choice([None, None, Actions.SSHBruteForce, Actions.HTTPRFI])
        else:
            is_careful = random.random() < share_known
            named[name] = random.choice([k for k, v in space[name].items() if v or not is_careful])
    return kind(**named)


class Dice(SleepAgent):
    """It draws from the simulator's generator, in the middle of a step."""

    def get_action(self, observation, action_space):
        kinds = list(action_space["action"])
        common = [kind for kind in kinds if kind.__name__[:3] in ("Dis", "Exp", "Pri", "Rem")]
        action = draw(random.choice(kinds + common * 4), action_space)
        return Actions.Sleep() if would_crash(action) else action

    def train(self, results):
        show("train", told=[results.reward, str(results.action), results.next_observation])


def would_crash(action):
    """CybORG cannot escalate on a host that only a named exploit has entered."""
    base = simulator.environment_controller.state.sessions["Red"][0]
    is_escalation = type(action) is Actions.PrivilegeEscalate
    return is_escalation and action.hostname not in [*base.operating_system, base.host]


def facts(part, names):
    return [getattr(part, name) for name in names.split()]


def objects(state):
    hosts = [
        [
            facts(host, "hostname os_type distribution version patches sessions info"),
            [facts(p, "name pid ppid user path connections version decoy_type") for p in host.processes],
            [facts(file, "name path density signed") for file in host.files],
            {name: (each["active"], each["process"]) for name, each in host.services.items()},
        ]
        for host in state.hosts.values()
    ]
    sessions = [
        [each.get_state(), facts(each, "host name parent"), type(each).__name__]
        for agent in state.sessions.values()
        for each in agent.values()
    ]
    first = facts(state.sessions["Red"][0], "ports operating_system ot_service")
    subnets = [facts(each, "name cidr ip_addresses nacls") for each in state.subnets.values()]
    return hosts, sessions, first, state.sessions["Blue"][0].sus_pids, state.sessions_count, subnets


def look(step):
    controller = simulator.environment_controller
    sides = list(controller.agent_interfaces)
    parts = simulator.get_true_state(dict.fromkeys(controller.scenario.hosts, PARTS))
    for entry in list(parts.values())[1:]:
        for file in entry.get("Files", ()):
            file["Username"] = str(file.get("Username"))
    last = simulator.get_last_action("Red")
    show(
        step,
        truth=simulator.get_agent_state("True"),
        parts=parts,
        objects=objects(controller.state),
        seen=[simulator.get_observation(side) for side in sides],
        spaces=[simulator.get_action_space(side) for side in ("Blue", "Red")],
        actions=[str(simulator.get_last_action(side)) for side in sides],
        exploit=str(vars(last).get("sub_action", "-")) if last else None,
        rewards=[simulator.get_rewards(), last and [*map(simulator.get_reward_breakdown, ("Blue", "Red"))]],
        stream=random.getstate(),
    )


random.seed(SEED)
for red in Dice, B_lineAgent, RedMeanderAgent:
    simulator = CybORG(PATH, "sim", agents={"Red": red, "Blue": Dice, "Green": GreenAgent})
    look("built")
    for _ in range(EPISODES):
        show("reset", seen=simulator.reset().observation)
        for step in range(80):
            if step == 40:
                with suppress(TypeError):  # the original cannot be copied
                    simulator = copy.deepcopy(simulator)
            result = simulator.step(random.choice([None, "Blue", "Red"]))
            show(step, result=[result.observation, result.reward, result.done, str(result.action)])
            look(step)

simulator = CybORG(PATH, "sim", agents={"Blue": BlueReactRemoveAgent})
env = ChallengeWrapper("Red", simulator)
for _ in range(EPISODES):
    show("reset", seen=env.reset().tolist(), count=env.get_action_space())
    for step in range(80):
        listed, space = env.env.env.possible_actions, simulator.get_action_space("Red")
        wanted = Dice().get_action(None, space)
        aim = [getattr(wanted, name, None) for name in ("ip_address", "hostname", "subnet")]
        index = next(
            number
            for number, each in enumerate(listed)
            if type(each) is type(wanted)
            and aim == [getattr(each, name, None) for name in ("ip_address", "hostname", "subnet")]
        )
        try:
            seen, reward, done, info = env.step(index)
        except (TypeError, KeyError, IndexError) as error:  # as on a scan that is blocked
            show(step, error=type(error))
            continue
        table = env.env.env.env
        tables = [str(table.get_table(mode)) for mode in ("red_table", "true_table")]
        show(step, result=[seen.tolist(), reward, done, info["action_space"]], tables=tables)

env, agent = RedTableWrapper(simulator, output_mode="raw"), RedMeanderAgent()
simulator.environment_controller.agent_interfaces["Blue"].agent = SleepAgent()
result = env.reset("Red")
for step in range(30):
    result = env.env.step("Red", agent.get_action(result.observation, result.action_space))
    show(step, result=[result.observation, result.reward], memory=vars(agent))
