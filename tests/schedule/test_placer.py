"""The list scheduler on random graphs."""

from hypothesis import given, settings
from hypothesis import strategies as st

from wavesmith.ir import generic as g
from wavesmith.ir.core import Inst
from wavesmith.ir.op import DS, MFMA, SALU, VALU, VMEM, Op
from wavesmith.model.costs import Cost
from wavesmith.schedule.costs import Figures
from wavesmith.schedule.graph import Graph, Value
from wavesmith.schedule.hints import honour_hints
from wavesmith.schedule.placer import place
from wavesmith.schedule.ranks import by_depth, by_loads

UNITS = [VALU, SALU, DS, VMEM, VALU | MFMA]
MASKS = st.sampled_from([0, 1, 2, 4, 8, 0x10, 0x80, 0x82, 0x7FF])
HINTS = st.tuples(
    st.sampled_from([g.SCHEDULE_BARRIER, g.SCHEDULE_GROUP]), MASKS, st.integers(0, 3), st.booleans()
)
WORK = st.tuples(
    st.sampled_from(UNITS), st.lists(st.integers(0, 99), max_size=3), st.integers(0, 9)
)


def make_graph(steps):
    graph = Graph([])
    for position, step in enumerate(steps):
        cost = Cost()
        if len(step) == 4:
            mods = {"mask": step[1], "size": step[2], "sync_id": int(step[3])}
            graph.insts.append(Inst(step[0], [], [], mods))
            graph.close(graph.add(position, Figures(step[0], cost)), False)
            continue
        unit, picks, chance = step
        cost.issue, cost.occupancy = 4, 32 if unit & MFMA else 4
        graph.insts.append(Inst(Op("work", unit), [], []))
        node = graph.add(position, Figures(graph.insts[-1].op, cost))
        for number in sorted({pick % len(graph.values) for pick in picks if graph.values}):
            value = graph.values[number]
            node.follow(value.maker, 10 * chance)
            node.sources.append(value)
            value.readers.append(node)
        node.results.append(Value(node, 0))
        graph.values += node.results
        graph.close(node, chance == 0)
    return graph


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.lists(WORK | HINTS, max_size=40), st.integers(1, 12), st.sampled_from([by_depth, by_loads])
)
def test_any_order_keeps_the_dependences_and_counts_its_registers(steps, limit, ranking):
    graph = make_graph(steps)
    honour_hints(graph.nodes)
    order = place(graph, ranking(graph.nodes), limit)
    where = {node: position for position, node in enumerate(order.nodes)}
    assert len(where) == len(order.nodes) == len(graph.nodes)
    assert all(where[earlier] < where[node] for node in graph.nodes for earlier in node.before)
    work = [node for node, step in zip(graph.nodes, steps, strict=True) if len(step) == 3]
    for boundary in [node for node in work if steps[node.index][2] == 0]:
        assert all((where[n] < where[boundary]) == (n.index < boundary.index) for n in work)
    spans = [(where[v.maker], max(map(where.get, v.readers))) for v in graph.values if v.readers]
    live = [sum(start < point <= end for start, end in spans) for point in range(len(steps) + 1)]
    assert order.peak == max(live)
