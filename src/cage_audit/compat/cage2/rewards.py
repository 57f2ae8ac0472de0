"""CybORG's rewards, to the last bit: it rounds each of their two parts, and adds them."""

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:  # an audited program's own Python may be handed a `HostReward`
    from cage_audit.games.cage2.network import Network


class HostReward(NamedTuple):
    confidentiality: float
    availability: float


class Losses(NamedTuple):
    """Blue's, as a step ends."""

    network: "Network"
    rooted: frozenset[int]
    down: frozenset[int]

    def rewards(self) -> dict[str, float]:
        hosts = self.network.hosts
        access = round(sum(hosts[host].access_cost for host in self.rooted), 1)
        impact = round(sum(hosts[host].impact_cost for host in self.down), 1)
        return {"Blue": -impact + -access, "Green": 0.0, "Red": round(access + impact, 1)}

    def by_host(self, sign: int) -> dict[str, HostReward]:
        return {
            host.name: HostReward(
                sign * host.access_cost if number in self.rooted else 0,
                sign * host.impact_cost if number in self.down else 0,
            )
            for number, host in enumerate(self.network.hosts)
        }
