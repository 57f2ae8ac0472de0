"""What is not offered stops, and what is offered survives being held, copied and subclassed."""

import copy
import pickle
from importlib import import_module

import numpy as np
import pytest

from cage_audit.compat.cage4 import actions, names
from cage_audit.compat.cage4.agents import (
    EnterpriseGreenAgent,
    SleepAgent,
)
from cage_audit.compat.cage4.controller import SimulationController
from cage_audit.compat.cage4.env import CybORG
from cage_audit.compat.cage4.flat import BlueFlatWrapper
from cage_audit.compat.cage4.generator import BlueRewardMachine, EnterpriseScenarioGenerator
from cage_audit.compat.cage4.red_agents import FiniteStateRedAgent
from cage_audit.compat.cage4.state import Host
from cage_audit.compat.limits import NeedsCyborg
from cage_audit.games.cage4.engine.layout import SUBNET_NAMES
from cage_audit.games.cage4.engine.mission import PENALTY, POLICY_ALLOWS, USERS_REACH

HOST = "restricted_zone_a_subnet_server_host_0"


@pytest.fixture(autouse=True)
def imported(cyborg):
    cyborg()
    assert import_module("CybORG").CybORG is CybORG


def build(red=FiniteStateRedAgent, green=EnterpriseGreenAgent, kind=EnterpriseScenarioGenerator):
    return CybORG(kind(SleepAgent, red, green, steps=120), seed=5)


def subclass(base, **contents):
    return type("Mine", (base,), contents)


def state_of(simulator):
    return simulator.environment_controller.state


def one_red_differs(simulator):
    simulator.step()
    simulator.environment_controller.agent_interfaces["red_agent_2"].agent.prioritise_servers = True
    simulator.step()


def hand_red_back(simulator):
    simulator.step("red_agent_0", actions.Sleep())
    simulator.step()


@pytest.mark.parametrize(
    ("deed", "named"),
    [
        (lambda s: setattr(state_of(s), "mission_phase", 2), "State.mission_phase"),
        (lambda s: state_of(s).blocks.setdefault("internet_subnet", []), "writing into the state"),
        (lambda s: state_of(s).hosts[HOST].processes.clear(), "writing into the state"),
        (lambda s: setattr(state_of(s).sessions["red_agent_0"][0], "username", "root"), "username"),
        (lambda s: setattr(s.environment_controller, "step_count", 9), "step_count"),
        (lambda s: state_of(s).sessions_count, "State.sessions_count"),
        (lambda s: actions.Monitor(0, "blue_agent_0").execute(state_of(s)), "Action.execute"),
        (lambda s: setattr(actions.Restore, "execute", print), "Restore.execute"),
        (lambda s: setattr(actions.Sleep(), "execute", print), "Action.execute"),
        (lambda s: setattr(actions.Impact, "__init__", print), "Impact.__init__"),
        (lambda s: setattr(Host, "restore", print), "Host.restore"),
        (lambda s: setattr(SimulationController, "step", print), "SimulationController.step"),
        (lambda s: setattr(BlueRewardMachine, "calculate_reward", print), "calculate_reward"),
        (lambda s: build(green=subclass(EnterpriseGreenAgent)), "users with logic"),
        (lambda s: build(kind=subclass(EnterpriseScenarioGenerator, MAX_USER_HOSTS=11)), "over 10"),
        (
            lambda s: build(kind=subclass(EnterpriseScenarioGenerator, _generate_hosts=print)),
            "Mine._generate_hosts",
        ),
        (one_red_differs, "a change to red in mid-episode"),
        (hand_red_back, "handing red_agent_0 back"),
        (lambda s: s.step("green_agent_0", actions.Sleep()), "a user with logic of its own"),
    ],
)
def test_what_the_engine_would_not_see_stops_with_its_line(deed, named):
    with pytest.raises(NeedsCyborg, match=named) as error:
        deed(build())
    assert f"{__file__}, line" in str(error.value)
    assert "original CybORG" in str(error.value)
    assert not isinstance(error.value, Exception)


def rest_of_episode(env):
    return [env.step({"blue_agent_0": step % 82})[1]["blue_agent_0"] for step in range(90)]


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_plays_on_alone_as_the_original_does(clone):
    env = BlueFlatWrapper(build())
    env.reset()
    held = state_of(env.env).sessions, env.env.environment_controller.agent_interfaces
    for _ in range(20):
        env.step()
    twin = clone(env)
    rewards = rest_of_episode(twin)
    assert env.env.environment_controller.step_count == 20
    assert rest_of_episode(env) == rewards
    assert sum(rewards) < 0
    assert list(state_of(twin.env).sessions["red_agent_0"]) == list(held[0]["red_agent_0"])


def test_a_state_held_past_a_reset_stays_that_episodes():
    simulator = build()
    for _ in range(50):
        simulator.step()
    past = state_of(simulator)
    pids = [process.pid for process in copy.deepcopy(past).hosts[HOST].processes]
    simulator.reset()
    assert past.mission_phase == 1
    assert [process.pid for process in past.hosts[HOST].processes] == pids
    assert [process.pid for process in state_of(simulator).hosts[HOST].processes] != pids


def test_a_reds_table_that_changes_in_mid_episode_is_followed():
    shared = FiniteStateRedAgent().state_transitions_probability
    simulator = build(subclass(FiniteStateRedAgent, state_transitions_probability=lambda _: shared))

    def verbs():
        for _ in range(15):
            simulator.step()
            yield simulator.get_last_action("red_agent_0")[0].name

    assert len(set(verbs())) > 2
    shared.update({state: [1.0] for state in shared})
    assert set(list(verbs())[4:]) == {"DiscoverRemoteSystems"}


def test_hooks_that_a_program_changes_are_called():
    class Counting(CybORG):
        steps = 0

        def parallel_step(self, *arguments, **named):
            self.steps += 1
            return super().parallel_step(*arguments, **named)

    generator = EnterpriseScenarioGenerator(SleepAgent, FiniteStateRedAgent, EnterpriseGreenAgent)
    plain, hooked = (BlueFlatWrapper(kind(generator, seed=1)) for kind in (CybORG, Counting))
    for _ in range(30):
        ours, theirs = plain.step({"blue_agent_1": 35}), hooked.step({"blue_agent_1": 35})
        np.testing.assert_equal(ours, theirs)
    assert hooked.env.steps == 30
    plain.observation_change = lambda agent, observation: "mine"
    assert plain.step()[0]["blue_agent_0"] == "mine"


def test_the_tables_kept_for_a_python_without_numba_are_the_engines():
    assert names.SUBNETS == SUBNET_NAMES
    graphs = BlueFlatWrapper(build()).comms_policies
    for phase in range(3):
        table = BlueRewardMachine("Blue").get_phase_rewards(phase)
        for number, subnet in enumerate(SUBNET_NAMES[:-1]):
            assert [-points for points in table[subnet].values()] == [*PENALTY[phase, number, :3]]
            visited = names.visited_from(subnet, phase)
            assert [other in visited for other in SUBNET_NAMES] == [*USERS_REACH[phase, number]]
            allowed = [graphs[phase].has_edge(subnet, other) for other in SUBNET_NAMES]
            assert allowed == [*POLICY_ALLOWS[phase, number]]
