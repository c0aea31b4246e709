"""How much each instruction weighs: 8 to the power of its loop depth.

Loops are the nested strongly connected components of the control-flow graph, so irreducible ones
count too. A far branch is a branch, and a callee weighs as much as its call sites together.
Code that no kernel reaches, such as padding, weighs nothing.
"""

import re
from collections import Counter
from collections.abc import Iterable

from bench.measure.listing import Instruction, Listing

LOOP_WEIGHT = 8
SGPR = re.compile(r"s\[?(\d+)")
NUMBER = re.compile(r"-?(0x[0-9a-f]+|\d+)")

Graph = dict[int, list[int]]


def _sgpr(operand: str) -> int | None:
    match = SGPR.match(operand)
    return int(match[1]) if match else None


def _computed_targets(listing: Listing) -> dict[int, int]:
    """Where each s_setpc and s_swappc goes, by following s_getpc's result in address order.

    A call whose address cannot be followed, say through a spill, goes to the function whose
    address was formed last.
    """
    functions = set(listing.symbols.values())
    known: dict[int | None, int] = {}  # the low halves of addresses, by SGPR
    last_function = None
    targets = {}
    for inst in listing.instructions:
        if not inst.mnemonic.startswith(("s_", "v_read")):
            continue
        first, second, third, *_ = *inst.operands.split(", "), "", ""
        value = None
        if inst.mnemonic == "s_setpc_b64":
            targets[inst.address] = known.get(_sgpr(first))
        elif inst.mnemonic == "s_swappc_b64":
            callee = known.get(_sgpr(second))
            targets[inst.address] = callee if callee in functions else last_function
        elif inst.mnemonic == "s_getpc_b64":
            value = inst.address + 4
        elif inst.mnemonic in ("s_mov_b32", "s_mov_b64"):
            value = known.get(_sgpr(second))
        elif inst.mnemonic in ("s_add_u32", "s_add_co_u32") and NUMBER.fullmatch(third):
            if _sgpr(second) in known:
                value = (known[_sgpr(second)] + int(third, 0)) % 2**32
                last_function = value if value in functions else last_function
        known.pop(_sgpr(first), None)
        if value is not None and _sgpr(first) is not None:
            known[_sgpr(first)] = value
    return {address: target for address, target in targets.items() if target is not None}


def _branch_target(inst: Instruction) -> int:
    dwords = (inst.word & 0x7FFF) - (inst.word & 0x8000)
    return inst.address + 4 + 4 * dwords


def _control_flow(listing: Listing) -> tuple[Graph, dict[int, int]]:
    """Each instruction's successors, and each call's callee, all by address."""
    computed = _computed_targets(listing)
    functions = set(listing.symbols.values())
    addresses = [inst.address for inst in listing.instructions]
    graph: Graph = {}
    calls = {}
    for inst, following in zip(listing.instructions, [*addresses[1:], None], strict=True):
        target = computed.get(inst.address)
        successors = [following]
        if inst.mnemonic in ("s_endpgm", "s_code_end"):
            successors = []
        elif inst.mnemonic == "s_branch":
            successors = [_branch_target(inst)]
        elif inst.mnemonic.startswith("s_cbranch"):
            successors.append(_branch_target(inst))
        elif inst.mnemonic == "s_setpc_b64":
            successors = [] if target in functions else [target]
        if target in functions:
            calls[inst.address] = target
        graph[inst.address] = [address for address in successors if address is not None]
    return graph, calls


def _postorder(graph: Graph, roots: Iterable[int], seen: set[int]) -> list[int]:
    """The nodes of `graph` that the roots reach without passing through `seen`, which grows."""
    order = []
    stack = [(None, iter(roots))]
    while stack:
        for successor in stack[-1][1]:
            if successor in graph and successor not in seen:
                seen.add(successor)
                stack.append((successor, iter(graph[successor])))
                break
        else:
            order.append(stack.pop()[0])
    return order[:-1]


def _reverse(graph: Graph) -> Graph:
    predecessors: Graph = {node: [] for node in graph}
    for node, successors in graph.items():
        for successor in successors:
            if successor in graph:
                predecessors[successor].append(node)
    return predecessors


def _cycles(graph: Graph) -> list[set[int]]:
    """The strongly connected components that hold a cycle, by Kosaraju's method."""
    predecessors = _reverse(graph)
    seen: set[int] = set()
    cycles = []
    for node in reversed(_postorder(graph, graph, set())):
        if node not in seen:
            members = _postorder(predecessors, [node], seen)
            if len(members) > 1 or node in graph[node]:
                cycles.append(set(members))
    return cycles


def loop_depths(graph: Graph, entry: int) -> dict[int, int]:
    """The depth of each node that `entry` reaches."""
    depths = dict.fromkeys(_postorder(graph, [entry], set()), 0)
    reached = {node: graph[node] for node in depths}
    predecessors = _reverse(reached)
    regions = [reached]
    while regions:
        for cycle in _cycles(regions.pop()):
            headers = {n for n in cycle if n == entry or not cycle.issuperset(predecessors[n])}
            for node in cycle:
                depths[node] += 1
            regions.append({node: graph[node] for node in cycle - headers})
    return depths


def weigh(listing: Listing, kernels: Iterable[str]) -> Counter[int]:
    """The weight of the instruction at each address, for one run of each kernel."""
    graph, calls = _control_flow(listing)
    entries = Counter(listing.symbols[name] for name in kernels)
    depths = {entry: loop_depths(graph, entry) for entry in {*entries, *calls.values()}}
    callees = {entry: [calls[n] for n in body if n in calls] for entry, body in depths.items()}
    weights: Counter[int] = Counter()
    for entry in reversed(_postorder(callees, list(entries), set())):
        runs = entries[entry]
        for address, depth in depths[entry].items():
            weight = runs * LOOP_WEIGHT**depth
            weights[address] += weight
            if address in calls:
                entries[calls[address]] += weight
    return weights
