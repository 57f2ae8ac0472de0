"""The users, when they are awake: on half of the steps they scan a host."""

from cage_audit.games.cage2.engine.hosts import open_ports, take_ephemeral_ports
from cage_audit.games.cage2.engine.state import USER_SHELL, USERS_ROW, Rules, World
from cage_audit.games.cage2.spec import NOBODY
from cage_audit.jit import compiled
from cage_audit.jit.mersenne import below


@compiled
def run_users(world: World, rules: Rules) -> None:
    """No firewall stops them. To blue, their scan looks just like red's."""
    targets = rules.users_targets
    world.users_choice = below(world.stream, len(targets)) if below(world.stream, 2) else NOBODY
    if world.users_choice == NOBODY or targets[world.users_choice] == NOBODY:
        return
    host, alert = targets[world.users_choice], world.users_alert
    listeners = rules.hosts[host].listeners
    for process in world.processes[: world.process_count]:
        listeners += process.host == host and process.program < USER_SHELL
    take_ephemeral_ports(world, host, listeners, alert, USERS_ROW)
    if listeners and rules.hosts[host].is_watched:
        alert.host, alert.connections, alert.ports = host, listeners, open_ports(world, rules, host)
