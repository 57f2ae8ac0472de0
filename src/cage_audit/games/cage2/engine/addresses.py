"""What a reset draws: addresses, and the process ids of everyone's first sessions."""

from cage_audit.games.cage2.engine.hosts import boot, free_pid
from cage_audit.games.cage2.engine.state import Rules, World, has
from cage_audit.games.cage2.spec import NOBODY
from cage_audit.jit import compiled, inlined
from cage_audit.jit.mersenne import below

ADDRESS_BITS = 16  # of 10.0.0.0/16
SHORT_LIST = 15  # up to so many hosts fit a word, a hexadecimal digit each


@compiled
def draw_network(world: World, rules: Rules) -> None:
    world.process_count = world.suspect_count = 0
    for host in range(rules.host_count):
        boot(world, rules, host)
        state = world.hosts[host]
        state.agent_pids[:] = 0
        state.scanned_ports, state.was_restored = 0, False
    _sample(world, 1 << ADDRESS_BITS - rules.widest_bits, rules.subnet_count)
    for subnet in range(rules.subnet_count):
        world.blocks[subnet] = world.sampled[subnet] << rules.widest_bits
    for subnet in range(rules.subnet_count):
        _draw_addresses(world, rules, subnet)
    _list_addresses(world, rules)
    for host in rules.session_hosts[: rules.session_count]:
        pids, slot = world.hosts[host].agent_pids, 0
        while pids[slot]:
            slot += 1
        pids[slot] = free_pid(world, rules, host)


@compiled
def _draw_addresses(world: World, rules: Rules, subnet: int) -> None:
    """Each subnet gets a block that fits the largest, and then a part of that."""
    facts = rules.subnets[subnet]
    world.blocks[subnet] += below(world.stream, 1 << rules.widest_bits - facts.bits) << facts.bits
    _sample(world, (1 << facts.bits) - 2, facts.count)
    for place in range(facts.count):
        host = rules.members[facts.first + place]
        world.addresses[host] = world.blocks[subnet] + 1 + world.sampled[place]


@compiled
def _sample(world: World, size: int, count: int) -> None:
    """`random.sample(range(size), count)`, which draws in one of two ways, into `sampled`."""
    if size <= (21 if count <= 5 else 85 if count <= 21 else 277):
        for index in range(size):
            world.pool[index] = index
        for place in range(count):
            index = below(world.stream, size - place)
            world.sampled[place] = world.pool[index]
            world.pool[index] = world.pool[size - place - 1]
        return
    place = 0
    while place < count:
        world.sampled[place], is_new = below(world.stream, size), True
        for earlier in world.sampled[:place]:
            is_new &= earlier != world.sampled[place]
        place += is_new


@compiled
def _list_addresses(world: World, rules: Rules) -> None:
    """In the order of the hosts. But one that draws an address that an image names comes early."""
    listed = count = 0
    for host in range(rules.host_count):
        for is_own in range(2):
            each = host if is_own else _holder_of(world, rules, rules.hosts[host].stray_address)
            if each != NOBODY and not has(listed, each):
                world.listing[count], listed, count = each, listed | 1 << each, count + 1
    world.short_listing = 0
    for place in range(min(count, SHORT_LIST)):
        world.short_listing |= world.listing[place] << 4 * place


@inlined
def _holder_of(world: World, rules: Rules, address: int) -> int:
    if address != NOBODY:
        for host in range(rules.host_count):
            if world.addresses[host] == address:
                return host
    return NOBODY
