"""A quick run of random kernels. `python -m bench.random_kernels` is the long one."""

import math
import random

import numpy as np
import pytest

from bench.corpus import ALL_TARGETS, TARGETS, WAVE64_TARGETS
from bench.random_kernels import compile_with, fault, generate_for
from tests.support.random_kernels import (
    FEATURES,
    Case,
    Undefined,
    floats,
    generate,
    make_case,
    shrink,
)
from tests.support.random_kernels.arithmetic import lane_function
from tests.support.random_kernels.model import FLOAT, HALF, I8, I32, Node, binary, const

needs_llc = pytest.mark.needs("llc-22", "ld.lld-22")


def case_for(target, seed, features=FEATURES, size=20):
    return make_case(generate_for(target, seed, features, size))


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("seed", range(12))
def test_our_code_agrees_with_the_reference(target, seed):
    assert fault(case_for(target, seed), target, "ours") is None


@pytest.mark.parametrize("target", ALL_TARGETS[2:] + WAVE64_TARGETS)
@pytest.mark.parametrize("seed", range(12, 15))
def test_so_does_our_code_for_the_other_targets(target, seed):
    assert fault(case_for(target, seed), target, "ours", check=True) is None


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("seed", range(12))
def test_so_does_our_code_for_the_shapes_that_passes_look_for(target, seed):
    assert fault(case_for(target, seed, ("idioms", "global", "lds")), target, "ours") is None


@needs_llc
@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("seed", range(4))
def test_llcs_code_agrees_with_the_reference(target, seed):
    features = set(FEATURES) - {"rare", "irreducible"}  # llc 22 gets some of these wrong
    assert fault(case_for(target, seed, features), target, "llc") is None


def test_a_seed_always_gives_the_same_case():
    assert case_for("gfx942", 5) == case_for("gfx942", 5) != case_for("gfx942", 6)


def test_without_features_there_is_one_block_of_plain_integers():
    text = "".join(case_for("gfx942", seed, ()).text for seed in range(5))
    assert not any(word in text for word in ("br ", "float", " x i", "i64 ", "atomic", "div "))


def test_a_saved_case_loads_again(tmp_path):
    case = case_for("gfx1100", 1)
    case.save(tmp_path / "k.ll")
    assert Case.load(tmp_path / "k.ll") == case


@needs_llc
def test_a_planted_miscompile_is_caught_and_shrunk():
    def fails(case):
        return bool(case.run(compile_with("llc", case.text.replace(" sub ", " add "), "gfx942")))

    kernel = generate(3, 64, ("branches", "loops"), 12)
    whole = make_case(kernel)
    assert fails(whole)
    small = shrink(kernel, fails)
    assert fails(small)
    assert small.text.count("\n") < min(30, whole.text.count("\n") / 3)


@pytest.mark.parametrize(
    "node, operands",
    [
        (binary("udiv", const(I32, 0), 0), (1, 0)),
        (binary("sdiv", const(I8, 0), 0), (0x80, 0xFF)),
        (binary("shl", const(I8, 0), 0), (1, 8)),
        (Node("fptosi", I8, [const(HALF, 0)]), (floats.encode(HALF, 128),)),
        (Node("bitcast", I32, [const(FLOAT, 0)]), (floats.encode(FLOAT, math.nan),)),
    ],
)
def test_the_reference_refuses_what_llvm_leaves_open(node, operands):
    with pytest.raises(Undefined):
        lane_function(node)(*operands)


@pytest.mark.parametrize("type, dtype", [(HALF, "2"), (FLOAT, "4")])
def test_the_reference_rounds_as_numpy_does(type, dtype):
    rng = random.Random(0)
    values = [rng.randint(-(2**26), 2**26) * 2.0 ** rng.randint(-180, 110) for _ in range(3000)]
    values += [rng.randint(-4096, 4096) * 2.0 ** rng.randint(-26, 6) for _ in range(3000)]
    with np.errstate(over="ignore"):
        expected = np.array(values).astype(f"f{dtype}").view(f"u{dtype}").tolist()
    assert [floats.encode(type, value) for value in values] == expected
