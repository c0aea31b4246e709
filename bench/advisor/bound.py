"""A lower bound on what any policy's spill code costs, from a linear program (needs SciPy).

Each variable says, from 0 to 1, whether a value is out of its register over one stretch: between
two references in a block, or on entering a block. It shares nothing with the eviction plan, and
lets tuples be broken up, which the plan does not.
"""

from collections import defaultdict

from wavesmith.advisor import episodes
from wavesmith.advisor.problem import unpack_function
from wavesmith.ir.cfg import frequency
from wavesmith.ir.core import VECTOR, Block, Inst, Temp
from wavesmith.ir.liveness import DEAD, Liveness
from wavesmith.regalloc.eviction_gaps import REMAKE, TRANSFER
from wavesmith.regalloc.spill_code import costs_nothing

MOST_VARIABLES = 60_000
Terms = list[tuple[int, float]]  # variables and their factors


class Program:
    def __init__(self) -> None:
        self.costs: list[float] = []
        self.bounds: list[tuple[float, float | None]] = []
        self.rows: list[Terms] = []

    def variable(self, cost: float = 0, least: float = 0, most: float | None = 1) -> int:
        self.costs.append(cost)
        self.bounds.append((least, most))
        return len(self.costs) - 1

    def at_least(self, variable: int, terms: Terms) -> None:
        self.rows.append([*terms, (variable, -1)])

    def minimum(self) -> float | None:
        from scipy.optimize import linprog
        from scipy.sparse import coo_matrix

        cells = [(factor, row, x) for row, terms in enumerate(self.rows) for x, factor in terms]
        factors, *places = zip(*cells, strict=True)
        matrix = coo_matrix((factors, tuple(places)), (len(self.rows), len(self.costs)))
        result = linprog(self.costs, matrix, [0] * len(self.rows), bounds=self.bounds)
        return result.fun if result.success else None


class Spilling:
    def __init__(self, liveness: Liveness, limit: int) -> None:
        self.liveness = liveness
        self.limit = limit
        self.program = Program()
        self.runs = [frequency(block) for block in liveness.function.blocks]
        self.entering: dict[tuple[Temp, Block], int] = {}
        self.leaving: dict[tuple[Temp, Block], int] = {}
        self.stores: dict[Temp, int] = {}

    def _reload_cost(self, value: Temp, block: Block) -> int:
        return frequency(block) * (REMAKE if costs_nothing(value) else TRANSFER)

    def _store(self, value: Temp, out: int, block: Block) -> None:
        """Somewhere since its definition, unless it is a phi that starts in memory."""
        if costs_nothing(value):
            return
        if value not in self.stores:
            self.stores[value] = self.program.variable(TRANSFER, most=None)
        runs = min(self.runs[value.block.index : block.index + 1])
        born = self.entering.get((value, value.block))
        waived = [] if born is None else [(born, -runs)]
        self.program.at_least(self.stores[value], [(out, runs), *waived])

    def add_block(self, block: Block) -> None:
        profile: list[int] = []
        self.liveness.peak(block, profile)
        self.liveness.mark_last_uses(block)
        phis = [value for value in self.liveness.phi_results(block) if value.mark != DEAD]
        begins = dict.fromkeys(self.liveness.live_in[block.index] + phis, 0)
        for value in begins:
            inherited = self.leaving[value, block.preds[0]] if len(block.preds) == 1 else None
            self.entering[value, block] = (
                self.program.variable() if inherited is None else inherited
            )
        steps: dict[int, Terms] = defaultdict(list)

        def stretch(value: Temp, end: int, cost: int) -> int:
            out = self.program.variable(cost)
            if begins[value] == 0:
                self.program.at_least(out, [(self.entering[value, block], 1)])
            self._store(value, out, block)
            steps[begins[value]].append((out, 1))
            steps[end].append((out, -1))
            return out

        crowded = -1  # the last instruction that lacked registers
        for index, inst in enumerate(block.insts):
            for value in _dwords(inst.srcs):
                if begins[value] == 0 or begins[value] <= crowded:
                    stretch(value, index, self._reload_cost(value, block))
                begins[value] = index + 1
            crowded = index if profile[index] > self.limit else crowded
            begins |= dict.fromkeys(_dwords(inst.results), index + 1)
        for value in self.liveness.live_out[block.index]:
            out = stretch(value, len(block.insts), 0)
            if len(block.succs) > 1:  # it may be reloaded before the branch
                after, load = self.program.variable(), self._load(value, block)
                self.program.at_least(load, [(out, 1), (after, -1)])
                self._store(value, after, block)
                out = after
            self.leaving[value, block] = out
        self._make_room(profile, steps)

    def _load(self, value: Temp, block: Block) -> int:
        return self.program.variable(self._reload_cost(value, block))

    def _make_room(self, profile: list[int], steps: dict[int, Terms]) -> None:
        """The number of values that are out is a running sum, which keeps the matrix sparse."""
        total: Terms = []
        for index, pressure in enumerate(profile):
            total += steps[index]
            if pressure > self.limit:
                out = self.program.variable(least=pressure - self.limit, most=None)
                self.program.rows.append([(out, 1), *[(x, -factor) for x, factor in total]])
                total = [(out, 1)]

    def add_edges(self, block: Block) -> None:
        phis: list[Inst] = [phi for phi in block.phis if (phi.results[0], block) in self.entering]
        for place, pred in enumerate(block.preds):
            flows = [(value, value) for value in self.liveness.live_in[block.index]]
            flows += [(phi.srcs[place], phi.results[0]) for phi in phis]
            loads: dict[Temp, int] = {}
            for source, value in flows:
                if isinstance(source, Temp):
                    if source not in loads:
                        loads[source] = self._load(source, pred)
                    out = self.entering[value, block]
                    self.program.at_least(
                        loads[source], [(self.leaving[source, pred], 1), (out, -1)]
                    )
                    self._store(source, out, pred)


def _dwords(operands: list) -> list[Temp]:
    vectors = [each for each in operands if isinstance(each, Temp) and each.bank == VECTOR]
    return list(dict.fromkeys(part for operand in vectors for part in operand.parts))


def bound_over_heuristic(function: bytes, limit: int) -> list[float]:
    """One ratio; or none, if the program is too large."""
    spilling = Spilling(Liveness(unpack_function(function), VECTOR), limit)
    blocks = spilling.liveness.function.blocks
    for block in blocks:
        spilling.add_block(block)
        if len(spilling.program.costs) > MOST_VARIABLES:
            return []
    for block in blocks:
        if len(block.preds) > 1:
            spilling.add_edges(block)
    least = spilling.program.minimum()
    [cost] = episodes.play(function, limit, [None])
    return [] if least is None else [(least + TRANSFER) / (cost + TRANSFER)]
