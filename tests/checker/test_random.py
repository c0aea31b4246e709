"""Random programs with branches and loops, against a search of every state of the hardware."""

import random

import pytest

from wavesmith.checker.inputs import check
from wavesmith.repair.driver import fix

TARGET = "gfx942:xnack-"
_SPELLING = {
    "load": "global_load_dword v{}, v0, s[0:1]",
    "lds": "ds_read_b32 v{}, v0",
    "scalar": "s_load_dword s{}, s[0:1], 0",
    "store": "global_store_dword v0, v{}, s[0:1]",
    "use": "v_mov_b32 v20, v{}",
    "use_scalar": "s_mov_b32 s20, s{}",
    "vmcnt": "s_waitcnt vmcnt({})",
    "lgkmcnt": "s_waitcnt lgkmcnt({})",
    "branch": "s_cbranch_scc1 L{}",
    "nothing": "s_mov_b32 s21, {}",
}
_REGISTERS = {"load": (2, 3, 4), "lds": (5, 6), "scalar": (8, 9), "use_scalar": (8, 9)}
_REGISTERS |= dict.fromkeys(["store", "use"], (2, 3, 4, 5, 6))


def random_program(seed):
    chance = random.Random(seed)
    length = chance.randrange(4, 13)
    kinds = chance.choices(list(_SPELLING), [3, 2, 1, 1, 3, 1, 3, 2, 2, 0], k=length)
    others = {"branch": range(length), "vmcnt": (0, 0, 1, 2), "lgkmcnt": (0, 0, 1)}
    return [(kind, chance.choice((_REGISTERS | others)[kind])) for kind in kinds]


def spell(program):
    rows = [f"L{n}: {_SPELLING[kind].format(value)}" for n, (kind, value) in enumerate(program)]
    return "\n".join([*rows, "s_endpgm\n"])


def goes_wrong(program):
    """Whether any path touches a register too early. Operations finish as late as they may."""
    work, seen = [(0, (), (), frozenset())], set()
    while work:
        state = work.pop()
        at, vector, lds, scalars = state
        if state in seen or at == len(program):
            continue
        seen.add(state)
        kind, value = program[at]
        if value in {"use": vector + lds, "store": vector + lds}.get(kind, ()):
            return True
        if kind in ("scalar", "use_scalar") and value in scalars:
            return True
        # An older copy of a register changes nothing, and no wait here is for more than 2.
        if kind in ("load", "store"):
            vector = _push(vector, value if kind == "load" else 0)
        elif kind == "lds":
            lds = _push(lds, value)
        elif kind == "scalar":
            scalars |= {value}
        elif kind == "vmcnt":
            vector = vector[:value]
        elif kind == "lgkmcnt" and not (value and scalars):
            lds, scalars = lds[:value], frozenset()
        work += [
            (to, vector, lds, scalars) for to in {at + 1, value if kind == "branch" else at + 1}
        ]
    return False


def _push(queue, register):
    queue = (register, *queue)
    return queue[:3] + tuple(sorted(set(queue[3:])))


def errors(text):
    return [each for each in check(text, TARGET, notes=False) if each.severity == "error"]


@pytest.mark.parametrize("first", range(0, 600, 100))
def test_errors_and_notes_agree_with_the_search(first):
    outcomes = set()
    for seed in range(first, first + 100):
        program = random_program(seed)
        found = check(spell(program), TARGET)
        wrong = goes_wrong(program)
        outcomes.add(wrong)
        assert any(each.severity == "error" for each in found) == wrong, spell(program)
        notes = {each.line - 1: each for each in found if each.severity == "note"}
        for at, (kind, _) in enumerate(program):
            if not wrong and kind.endswith("cnt"):
                needed = goes_wrong([*program[:at], ("nothing", 0), *program[at + 1 :]])
                could_go = at in notes and notes[at].kind == "needless-wait" and not notes[at].mend
                assert not (needed and could_go), spell(program)
                assert needed or at in notes, spell(program)
    assert outcomes == {False, True}


def test_fix_leaves_no_error_and_tighten_adds_none():
    relaxed = 0
    for seed in range(150):
        mended = bytes(fix(spell(random_program(seed)), TARGET)).decode()
        assert not check(mended, TARGET, notes=False), mended
        tightened = fix(mended, TARGET, tighten=True)
        # Had it gone too far, it would have had to put a wait back.
        assert all(change.new.count("\n") <= 1 for change in tightened.changes), mended
        assert not errors(bytes(tightened).decode())
        relaxed += len(tightened.changes)
    assert relaxed > 150
