"""Take several steps of each matrix sum at a time, where the sums alone overflow the registers.

Those that do not fit are loaded and stored on each pass over the tile. With more steps in a pass
there are fewer passes, though more operands are live, so more sums are out.
"""

from __future__ import annotations

from typing import Final

from wavesmith.ir.op import MFMA, WMMA
from wavesmith.schedule.graph import Graph, Node
from wavesmith.schedule.placer import Order, place

_STEPS: Final = (2, 4, 8)  # in a pass


def fewest_passes(graph: Graph, thriftiest: Order, limit: int) -> Order:
    """`thriftiest` takes one step at a time. Leaves the steps of the best order as partners."""
    chains = _find_chains(graph)
    if sum([len(chain[0].results) for chain in chains]) <= limit:
        return thriftiest
    length = max([len(chain) for chain in chains])
    best, best_steps, least = thriftiest, 1, length * (thriftiest.peak - limit)
    for steps in _STEPS:
        if steps > length:
            break
        _pair_up(chains, steps)
        order = place(graph, thriftiest.nodes, 0)
        spilled = -(-length // steps) * (order.peak - limit)
        operands = (order.peak - thriftiest.peak) * steps // (steps - 1)
        if 4 * operands > 3 * limit:  # they would spill too
            break
        if spilled < least:
            best, best_steps, least = order, steps, spilled
    _pair_up(chains, best_steps)
    return best


def _find_chains(graph: Graph) -> list[list[Node]]:
    """Of matrix instructions, each the only reader of the last, whose sums outlive the block."""
    chains: list[list[Node]] = []
    for node in graph.nodes:
        if _is_matrix(node) and node.results and node.results[0].is_live_out:
            chain = [node]
            while (earlier := _step_before(chain[-1])) is not None:
                chain.append(earlier)
            chains.append(chain)
    return chains


def _is_matrix(node: Node) -> bool:
    return node.inst.op.flags & (MFMA | WMMA) != 0


def _step_before(node: Node) -> Node | None:
    for earlier in node.before:
        if _is_matrix(earlier) and earlier.results and earlier.results[0].readers == [node]:
            return None if earlier.results[0].is_live_out else earlier
    return None


def _pair_up(chains: list[list[Node]], steps: int) -> None:
    """Chains run backwards, as the placer does."""
    for chain in chains:
        for index in range(1, len(chain)):
            chain[index - 1].partner = chain[index] if index % steps else None
