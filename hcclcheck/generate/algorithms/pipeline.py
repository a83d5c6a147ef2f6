"""Pipeline: a ring between servers runs at the same time as a mesh inside each, one server's parts a step."""

from dataclasses import dataclass

from hcclcheck.generate.algorithms.family import Family, Group, Parts, position
from hcclcheck.generate.algorithms.hierarchical import level_sizes
from hcclcheck.generate.algorithms.mesh import Mesh, reduce_scatter_through
from hcclcheck.generate.builder import Rank
from hcclcheck.generate.stages import Step, play, reduce_in_order
from hcclcheck.generate.streams import StreamBuilder


def by_topology(rank: Rank) -> "Pipeline":
    return Pipeline(cards=level_sizes(rank)[0])


@dataclass(frozen=True)
class Pipeline(Family):
    cards: int

    room = 2

    def all_gather(self, stream: StreamBuilder, group: Group, parts: Parts) -> None:
        server, card = divmod(position(stream, group), self.cards)
        servers, (ahead, behind) = len(group) // self.cards, self._neighbours(stream, group)
        for step in range(servers):
            held, coming = self._of_server(parts, server - step), self._of_server(parts, server - step - 1)
            with stream.fork(step < servers - 1) as ring_streams:
                for ring in ring_streams:
                    play(ring, [Step(ahead, [held[card]], behind, [coming[card]])])
                Mesh().all_gather(stream, group[server * self.cards : (server + 1) * self.cards], held)

    def reduce_scatter(self, stream: StreamBuilder, group: Group, parts: Parts) -> None:
        server, card = divmod(position(stream, group), self.cards)
        servers, (ahead, behind) = len(group) // self.cards, self._neighbours(stream, group)
        # The ring's sum so far lands in a slot of its own, and is added once the mesh has added the server's share.
        spare = stream.rank.ccl.at(parts[-1].end)
        for_mesh = spare.at(max(part.size for part in parts) if servers > 1 else 0)
        for step in range(servers):
            finished, current = self._of_server(parts, server - step), self._of_server(parts, server - step - 1)
            mine, slot = current[card], spare.at(0, current[card].size)
            with stream.fork(step > 0) as ring_streams:
                for ring in ring_streams:
                    lend_to, borrow_from = ahead if finished[card].size else None, behind if mine.size else None
                    with ring.handshake(lend_to=lend_to, borrow_from=borrow_from):
                        if mine.size:
                            ring.read(behind, mine, slot)
                mates = group[server * self.cards : (server + 1) * self.cards]
                reduce_scatter_through(stream, mates, current, for_mesh)
            reduce_in_order(stream, [slot] if step else [], mine)

    def _neighbours(self, stream: StreamBuilder, group: Group) -> tuple[int, int]:
        """The same card of the next server, and of the one before."""
        me = position(stream, group)
        return group[(me + self.cards) % len(group)], group[me - self.cards]

    def _of_server(self, parts: Parts, server: int) -> Parts:
        first = server * self.cards % len(parts)
        return parts[first : first + self.cards]
