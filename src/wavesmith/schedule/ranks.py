"""Orders for the list scheduler to start from. Each keeps the given order where it has no view."""

from __future__ import annotations

from typing import Final

from wavesmith.schedule.graph import Node

_INDEX_BITS: Final = 24


def by_loads(nodes: list[Node]) -> list[Node]:
    """What waits behind more loads goes later, so that other work can fill the wait."""
    return _by_longest_path(nodes, True)


def by_depth(nodes: list[Node]) -> list[Node]:
    """By the earliest time at which each could issue: the critical path is served first."""
    return _by_longest_path(nodes, False)


def by_demand(nodes: list[Node]) -> list[Node]:
    """Each only when the next store, or the next result of the block, needs it."""
    order: list[Node] = []
    visited = [0] * len(nodes)  # of each one's `before`; one more once it is in the order
    for root in nodes:
        work = [root] if root.dependents == 0 or not root.results else []
        while work:
            node = work[-1]
            count = visited[node.index]
            visited[node.index] = count + 1
            if count < len(node.before):
                work.append(node.before[count])
            else:
                work.pop()
                if count == len(node.before):
                    order.append(node)
    return order


def _by_longest_path(nodes: list[Node], only_loads: bool) -> list[Node]:
    depths = [0] * len(nodes)
    keys: list[int] = []
    for position, node in enumerate(nodes):
        depth = 0
        for index, earlier in enumerate(node.before):
            delay = node.delays[index] if earlier.figures.is_load or not only_loads else 0
            depth = max(depth, depths[earlier.index] + delay)
        depths[node.index] = depth
        keys.append(depth << _INDEX_BITS | position)
    keys.sort()
    return [nodes[key & (1 << _INDEX_BITS) - 1] for key in keys]
