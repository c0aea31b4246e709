import random

import pytest

from wavesmith import InputError
from wavesmith.uniformity.plain import Block, extra_live_out, find_cycles, find_divergent
from wavesmith.uniformity.plain import Instruction as Op

LANE = Op(["lane"], kind="lane")


def test_a_register_that_is_set_before_and_updated_inside():
    blocks = {
        "entry": Block([LANE, Op(["r"])], ["loop"]),
        "loop": Block([Op(["r"], ["r"]), Op(["c"], ["r", "lane"])], ["loop", "done"], "c"),
        "done": Block([Op(["a"], ["r"])]),
    }
    assert extra_live_out(blocks) == {frozenset(["loop"]): {"r"}}
    assert find_divergent(blocks) == {"lane", "c", "a"}


def test_a_value_that_passes_through_a_loop_without_a_preheader():
    blocks = {
        0: Block([LANE], [1]),
        1: Block([Op(["k"], ["n"])], [2, "loop"], "n"),
        2: Block([], ["loop"]),
        "loop": Block([Op(["j"], ["j"]), Op(["c"], ["j", "lane"])], ["loop", "done"], "c"),
        "done": Block([Op(["a"], ["j"]), Op(["b"], ["k"])]),
    }
    assert extra_live_out(blocks) == {frozenset(["loop"]): {"j"}}
    assert find_divergent(blocks) == {"lane", "c", "a"}


def test_an_exit_contributes_only_what_is_live_on_its_edge():
    blocks = {
        "entry": Block([Op(["x", "y"])], ["loop", "done"], "n"),
        "loop": Block([Op(["x", "y"])], ["loop", "done"], "n"),
        "done": Block([Op([], ["z"])], phis={"z": {"entry": "x", "loop": "y"}}),
    }
    assert extra_live_out(blocks) == {frozenset(["loop"]): {"y"}}


def test_nested_and_irreducible_cycles():
    blocks = {
        "entry": Block([], ["a", "b"], "n"),
        "a": Block([Op(["x"])], ["inner"]),
        "inner": Block([Op(["y"])], ["inner", "b"], "n"),
        "b": Block([Op([], ["y"])], ["a", "done"], "n"),
        "done": Block([Op([], ["x"])]),
    }
    outer, inner = frozenset(["a", "inner", "b"]), frozenset(["inner"])
    assert find_cycles(blocks) == [outer, inner]
    assert extra_live_out(blocks) == {outer: {"x"}, inner: {"y"}}
    assert extra_live_out(blocks, [["inner"]]) == {inner: {"y"}}
    with pytest.raises(InputError, match="overlaps another without nesting"):
        extra_live_out(blocks, [["a", "b"], ["b", "inner"]])


@pytest.mark.parametrize(
    ("blocks", "message"),
    [
        ({0: Block([], [1])}, "there is no block 1"),
        ({0: Block([], [0, 1]), 1: Block()}, "needs a condition"),
        ({0: Block([Op(["x"], kind="odd")])}, "'odd' is not one"),
    ],
)
def test_bad_input(blocks, message):
    with pytest.raises(InputError, match=message):
        find_divergent(blocks)


def random_function(rng, backward):
    """Registers in capitals are written once, so that each write has a verdict of its own."""
    count, blocks = rng.randint(3, 14), {}
    for label in range(count):
        insts = [LANE] * (label == 0)
        for number in range(rng.randint(0, 3)):
            reads = rng.sample("abcde", rng.randint(0, 2)) + ["lane"] * (rng.random() < 0.06)
            name = f"R{label}.{number}"
            insts += [Op([name], reads), Op([rng.choice("abcde")], [name])]
        succs = [label + 1][: label + 1 < count]
        if succs and rng.random() < 0.6:
            succs.append(rng.randrange(0 if rng.random() < backward else label + 1, count))
        insts.append(Op([f"C{label}"], [rng.choice(["lane", *"abcde"]), rng.choice("abcde")]))
        blocks[label] = Block(insts, succs, f"C{label}")
    return blocks


def simulate(blocks, lanes=12, steps=150):
    """The registers that some write gives different values. Lanes leave a loop together."""
    cycles = find_cycles(blocks)
    frames = [{"lane": lane} for lane in range(lanes)]
    waiting, differing = {0: frames}, set()
    label = 0
    while waiting and (steps := steps - 1):
        label = next_block(blocks, cycles, waiting, label)
        here = waiting.pop(label)
        for inst in blocks[label].instructions:
            if inst is not LANE:
                name = inst.writes[0]
                salt = sum(map(ord, name))
                for frame in here:
                    frame[name] = hash((salt, *(frame.get(read, 0) for read in inst.reads)))
                differing |= {name} if len({frame[name] for frame in here}) > 1 else set()
        succs = blocks[label].successors
        for frame in here if succs else []:
            waiting.setdefault(succs[frame[f"C{label}"] // 7 % len(succs)], []).append(frame)
    return differing


def next_block(blocks, cycles, waiting, last):
    """Finish this trip of the innermost cycle that has lanes, then go round it again."""
    for cycle in [*sorted((c for c in cycles if last in c), key=len), set(blocks)]:
        inside = [label for label in waiting if label in cycle]
        if inside:
            return min(inside, key=lambda label: (label == min(cycle), label))


def is_in_layout_order(blocks):
    """Whether every cycle is a run of blocks that is entered at its first."""
    return all(
        len(cycle) == max(cycle) - min(cycle) + 1
        and all(
            s == min(cycle) or s not in cycle for b in blocks.keys() - cycle for s in blocks[b][1]
        )
        for cycle in find_cycles(blocks)
    )


def test_whatever_differs_in_a_simulation_is_called_divergent():
    rng, seen, spared = random.Random(1), 0, 0
    for _ in range(600):
        blocks = random_function(rng, backward=0.5)
        if is_in_layout_order(blocks):
            divergent, differing = find_divergent(blocks), simulate(blocks)
            assert differing <= divergent, blocks
            seen += len(differing)
            spared += sum(f"C{label}" not in divergent for label in blocks)
    assert seen > 500 and spared > 500


def has_disjoint_paths(blocks, branch, join):
    """By Menger's theorem: no one block or edge cuts the join off from the branch."""

    def reaches(without):
        seen = {s for s in blocks[branch].successors if (branch, s) != without}
        for label in range(branch + 1, join):
            if label in seen and label != without:
                seen.update(blocks[label].successors)
        return join in seen

    return all(reaches(cut) for cut in [*range(branch + 1, join), (branch, join)])


def test_joins_are_exactly_where_disjoint_paths_meet():
    rng = random.Random(2)
    for _ in range(150):
        count = rng.randint(3, 30)
        succs = [{b + 1, rng.randrange(b + 1, count)} for b in range(count - 1)] + [set()]
        parting = {b for b in range(count) if rng.random() < 0.15}
        blocks = {
            b: Block(
                [LANE] * (b == 0),
                sorted(succs[b]),
                "lane" if b in parting else "n",
                {b: {pred: f"from {pred}" for pred in range(b) if b in succs[pred]}},
            )
            for b in range(count)
        }
        joins = {
            j for b in parting for j in range(b + 1, count) if has_disjoint_paths(blocks, b, j)
        }
        assert find_divergent(blocks) == joins | {"lane"}
