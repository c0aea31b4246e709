"""Choosing what spills: the plan, policy files and users' advisors."""

import random
import re
from pathlib import Path

import numpy as np
import pytest
from support.ir import TARGETS, launch, mapping
from support.pressured_kernels import mixed, mixing_loop

import wavesmith
from wavesmith.advisor import episodes
from wavesmith.advisor.costs import spill_traffic
from wavesmith.advisor.instructions import extract_instructions
from wavesmith.advisor.kernels import Source
from wavesmith.advisor.policies import Advisor
from wavesmith.advisor.record import best_column
from wavesmith.advisor.replay import replay
from wavesmith.advisor.search import search
from wavesmith.cli.main import main
from wavesmith.regalloc.eviction_features import FEATURES, KINDS, ONE, kind_of, segments_of
from wavesmith.regalloc.eviction_gaps import TRANSFER
from wavesmith.regalloc.eviction_network import format_network, read_network
from wavesmith.regalloc.eviction_plan import Plan, Policy

VERSION_1 = Path(__file__).with_name("version1.policy")
INPUTS = np.random.default_rng(0).integers(1, 1 << 32, 128, np.uint32)


def build(eviction, target="gfx1100", **options):
    return wavesmith.compile(mixing_loop(), target, max_vgprs=24, eviction=eviction, **options)


def traffic(text, policy):
    kernels = []
    Source("k.ll", text, "gfx1100").compile(
        lambda kernel, target: policy, 24, lambda step, kernel: kernels.append(kernel)
    )
    return spill_traffic(kernels[-1])


def at_random(observation, chance=random.Random(1)):  # noqa: B008
    return chance.choice(observation["mask"].nonzero()[0])


def worst(observation):
    return observation["priority"][observation["mask"] == 1].argmin()


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("eviction", ["heuristic", "learned", VERSION_1, at_random, worst])
def test_any_policy_gives_right_code(target, eviction):
    code, out = build(eviction, target, validate=True), np.zeros(64, np.uint32)
    launch(code, INPUTS, out)
    assert code.kernels["k"].scratch_bytes > 0
    assert (out == mixed(INPUTS)).all()


def test_the_default_is_the_learned_policy():
    def build_with(**options):
        return bytes(wavesmith.compile(mixing_loop(40), "gfx1100", max_vgprs=32, **options))

    assert build_with() == build_with(eviction="learned") != build_with(eviction="heuristic")


def test_an_advisor_decides_and_can_reproduce_a_policy():
    heuristic, from_file = bytes(build("heuristic")), bytes(build(VERSION_1))
    assert bytes(build(best_column)) == heuristic != bytes(build(worst))
    assert bytes(build(Advisor(best_column, columns=3, policy=VERSION_1))) == from_file != heuristic


def test_an_observation_describes_its_columns():
    seen = []

    def advise(observation):
        seen.append(dict(observation))
        return best_column(observation)

    build(Advisor(advise, columns=129))
    for tensors in seen:
        legal = tensors["mask"] == 1
        assert 1 < legal.sum() < 128 and not legal[-1]
        assert tensors["relief"].max() == tensors["liverange_size"].max() == 1
        assert (tensors["instructions_mapping"].any(axis=1)[:-1] == legal[:-1]).all()
        assert (tensors["instructions"][tensors["instructions_mapping"].any(axis=0)] > 1).all()
        assert set(tensors["mbb_frequencies"]) <= {0, 1, 8} and tensors["lack"] > 0
    assert any(tensors["instructions_mapping"][-1].any() for tensors in seen)
    assert seen[0]["progress"] > seen[-1]["progress"] > 0


@pytest.mark.parametrize("answer", [32, 33, -1, 0.0, None, "0", 1 << 70])
def test_an_illegal_answer_is_an_error(answer):
    with pytest.raises(wavesmith.InputError, match="in @k, the advisor answered .*mask of 1"):
        build(lambda observation: answer)


def test_an_advisor_that_raises_is_blamed():
    with pytest.raises(wavesmith.InputError, match="the advisor raised KeyError") as caught:
        build(lambda observation: observation["no_such_feature"])
    assert isinstance(caught.value.__cause__, KeyError)


@pytest.mark.parametrize("eviction", ["best", 3, Path("no/such.policy")])
def test_a_bad_choice_is_refused(eviction):
    with pytest.raises(wavesmith.InputError, match="eviction"):
        build(eviction)


def test_a_policy_file_is_read_however_it_is_saved(tmp_path):
    path = tmp_path / "p.policy"
    text = format_network(read_network(str(VERSION_1)), "a note")
    path.write_bytes(
        b"\xef\xbb\xbf" + text.upper().replace(" ", "\t").replace("\n", "\r\n").encode()
    )
    assert read_network(str(path)).rows == read_network(str(VERSION_1)).rows


@pytest.mark.parametrize(
    "text, message",
    [
        ("", "not an eviction policy"),
        ("wavesmith-policy 2\nbias 1\noutput 1", ":1: only version 1"),
        ("wavesmith-policy 1\nbias 1", "'output' is missing"),
        ("wavesmith-policy 1\nsize 1\nbias 1\noutput 1", ":2: 'size' is not a feature"),
        ("wavesmith-policy 1\nbias 1\nbias 1\noutput 1", ":3: 'bias' has two lines"),
        ("wavesmith-policy 1\nbias 1 2\noutput 1", ":2: all lines must have the same number"),
        ("wavesmith-policy 1\nbias 0.5\noutput 1", ":2: a weight is a whole number"),
        ("wavesmith-policy 1\nbias 1\noutput -99999", ":3: a weight is a whole number"),
    ],
)
def test_a_bad_policy_file_leaves_the_output_alone(tmp_path, capsys, text, message):
    source, policy, output = tmp_path / "k.ll", tmp_path / "p.policy", tmp_path / "k.hsaco"
    source.write_text(mixing_loop())
    policy.write_text(text)
    output.write_text("old")
    options = ["--target", "gfx942", "--eviction", str(policy), "-o", str(output)]
    assert main(["compile", str(source), *options]) == 2
    assert message in capsys.readouterr().err and output.read_text() == "old"


def test_the_command_uses_the_policy(tmp_path):
    source, output = tmp_path / "k.ll", tmp_path / "k.hsaco"
    source.write_text(mixing_loop())
    options = ["--target", "gfx1100", "--max-vgprs", "24", "--eviction", str(VERSION_1)]
    assert main(["compile", str(source), *options, "-o", str(output)]) == 0
    assert output.read_bytes() == bytes(build(VERSION_1))


def test_a_loop_evicts_what_it_need_not_store():
    """Invariants cost a load a trip, and carried values a store too."""
    text = mixing_loop(size=14, stride=1)
    body = wavesmith.compile(text, "gfx1100", max_vgprs=28, eviction="heuristic").assembly
    label, loop = re.search(r"^(\.\w+):\n(.*)s_c?branch\w* \1$", body, re.S | re.M).groups()
    assert "scratch_load" in loop and "scratch_store" not in loop


def test_the_halves_of_a_double_leave_together():
    lines = [f"%d{i} = fmul double %x, {i + 3}.0" for i in range(14)]
    lines += ["br label %loop", "loop:", "%n = phi i32 [ 0, %entry ], [ %m, %loop ]"]
    lines += ["%s0 = phi double [ %y, %entry ], [ %s14, %loop ]"]
    lines += [f"%s{i + 1} = fmul double %s{i}, %d{i}" for i in range(14)]
    lines += ["%m = add i32 %n, 1", "%c = icmp ult i32 %m, %t", "br i1 %c, label %loop, label %end"]
    text = mapping("\n".join([*lines, "end:", "%r = fneg double %s14"]), "double")
    for cap in (24, 25):
        loads = re.findall(
            r"scratch_load_(\w+)", wavesmith.compile(text, "gfx1100", max_vgprs=cap).assembly
        )
        assert loads.count("b64") + loads.count("b128") > 1 >= loads.count("b32")


def test_a_replay_costs_what_the_compile_does_and_changes_nothing():
    costs, policy = [], Policy()
    policy.prepare = lambda problem: costs.append(
        (replay(Plan(problem, policy)), problem.lives.limit)
    )
    real = traffic(mixing_loop(), policy)
    [(cost, limit)] = costs
    assert cost // TRANSFER == real == traffic(mixing_loop(), Policy())
    packed = episodes.collect(Source("k.ll", mixing_loop(), "gfx1100"))["function"]
    assert episodes.play(packed, limit, [None, None]) == [cost, cost]


def test_the_search_improves_on_a_poor_policy():
    poor = Policy(read_network(str(VERSION_1)))
    before = traffic(mixing_loop(), poor)
    poor.prepare = lambda problem: search(problem, poor, 40, 0)
    assert traffic(mixing_loop(), poor) < before


def test_the_network_sees_the_instruction_features_summed_by_kind():
    checked, policy = [], Policy()

    def check(problem):
        lives, first = problem.lives, FEATURES.index("covers_other")
        last = len(lives.blocks) - 1
        for gap in problem.gaps[::7]:
            found = extract_instructions(
                segments_of(gap, last), lambda slot: 1 + kind_of(lives.inst_at(slot)), last
            )
            counts = np.bincount(found.instructions, found.instructions_mapping[0], len(KINDS) + 1)
            shares = (ONE * counts[1:] // counts.sum()).tolist()
            assert problem.features.of(gap)[first : first + len(KINDS)] == shares
            checked.append(found.truncated)

    policy.prepare = check
    traffic(mixing_loop(size=120), policy)
    assert set(checked) == {False, True}
