"""The referees must accept right code and reject wrong code. llc compiles both kinds here."""

import numpy as np
import pytest

from bench import corpus, llvm
from bench.applications.edits import add_probes, shorten_loops
from bench.applications.results import differences
from bench.applications.search import Budget, study_kernel
from bench.applications.signature import struct_layout, vector_layout
from bench.applications.trial import emulate, load_study, save_study
from bench.sweep import group_failures, time_limit
from bench.triton_numpy import mismatch
from bench.triton_problems import vector_add
from wavesmith.codeobject.reader import CodeObject

needs_llvm = pytest.mark.needs(
    "llc-22", "llvm-mc-22", "ld.lld-22", "llvm-objdump-22", "llvm-readelf-22"
)

KERNEL = """target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out, i32 %n) #0 \
!kernel_arg_base_type !0 {{
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %first = shl i32 %group, 8
  %id = add i32 %first, %item
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  %x0 = load i32, ptr addrspace(1) %from
{body}
  ret void
}}
declare i32 @llvm.amdgcn.workitem.id.x()
attributes #0 = {{ nounwind }}
!0 = !{{!"uint*", !"uint*", !"uint"}}
"""
PLAIN = "  %y = xor i32 %x0, 12345\n  store i32 %y, ptr addrspace(1) %to"
ROUND = "  %y{0} = mul i32 %x{0}, %x{0}\n  %x{1} = xor i32 %y{0}, {2}\n".format
HASH = "".join(ROUND(n, n + 1, 12345 if n == 24 else 77 + 2 * n) for n in range(25))
HASH += """  %found = icmp eq i32 %x25, %n
  br i1 %found, label %report, label %end
report:
  store i32 1, ptr addrspace(1) %to
  br label %end
end:"""


def study_of(tmp_path, body):
    for target in corpus.TARGETS:
        (tmp_path / target / "suite").mkdir(parents=True)
        (tmp_path / target / "suite" / "a.k.ll").write_text(KERNEL.format(body=body))
    entries = corpus.entries(tmp_path)
    return entries, study_kernel(entries, Budget(tries=2, seconds=5, steps=10_000))


def verdict(study, entry, text):
    trial = study.trials[0]
    after = study.arguments(trial.plan)
    emulate(CodeObject(llvm.compile_ir(text, entry.target)), study.signature, trial.plan, after)
    return study.mismatch(trial, entry.target, after)


@needs_llvm
@pytest.mark.parametrize("body, probed", [(PLAIN, False), (HASH, True)], ids=["plain", "hash"])
def test_a_wrong_constant_is_seen(tmp_path, body, probed):
    entries, study = study_of(tmp_path, body)
    assert (study.edit is add_probes) == probed
    text = study.source(entries[0])
    assert verdict(study, entries[0], text) is None
    assert "wrong result" in verdict(study, entries[0], text.replace("12345", "12347"))


@needs_llvm
def test_a_study_serves_a_target_that_it_did_not_run_on(tmp_path):
    entries, study = study_of(tmp_path, PLAIN)
    text, other = entries[0].text(), entries[0].on("gfx1201")
    assert verdict(study, other, text) is None
    assert "wrong result" in verdict(study, other, text.replace("12345", "12347"))


@needs_llvm
def test_results_are_kept_until_the_kernel_changes(tmp_path):
    entries, study = study_of(tmp_path, PLAIN)
    save_study(entries, study)
    assert load_study(entries).trials[0].plan == study.trials[0].plan
    entries[1].path.write_text(KERNEL.format(body=PLAIN.replace("xor", "add")))
    assert load_study(entries) is None


@needs_llvm
def test_a_kernel_that_writes_garbage_is_no_referee(tmp_path):
    body = '  %y = call i32 asm "v_mov_b32 $0, v7", "=v,~{v7}"()\n'
    _, study = study_of(tmp_path, body + "  store i32 %y, ptr addrspace(1) %to")
    assert (study.trials, study.obstacle) == ([], "results depend on garbage or order")


@needs_llvm
def test_a_kernel_whose_lanes_race_is_no_referee(tmp_path):
    _, study = study_of(tmp_path, "  store i32 %item, ptr addrspace(1) %out")
    assert not study.trials


def test_a_short_computation_gets_no_probe():
    text = KERNEL.format(body="  %same = icmp eq i32 %x0, %n")
    assert add_probes(text) == text


def test_only_a_loops_bound_is_shortened():
    text = "  %a = icmp eq i32 %i, 4096\n  %b = icmp eq i32 %j, 4096\n"
    text += "  %j = add nuw i32 %k, 1\n"
    assert shorten_loops(text) == text.replace("%j, 4096", "%j, 24")


def test_struct_layout():
    definitions = {"a": "{ i8, <3 x float>, [2 x %b] }", "b": "{ i16, i8 }"}
    layout = struct_layout("a", definitions)
    assert layout.size_bytes == 48
    assert layout.fields == {
        ("u1", False): [0],
        ("f4", True): [16, 20, 24],
        ("u2", True): [32, 36],
        ("u1", True): [34, 38],
    }


def test_floats_have_a_tolerance_and_padding_is_ignored():
    expected = np.array([1, 0, np.nan, 5, np.inf, 2, 3, 5], np.float32)
    actual = np.array([1.00001, 1e-7, np.nan, 9, 1e30, 2.01, np.nan, 9], np.float32)
    buffers = [data.view(np.uint8) for data in (np.zeros(8, np.float32), expected, actual)]
    assert sorted(differences(vector_layout("f4", 3), *buffers)) == [16, 20, 24]


def test_triton_outputs_must_be_written_and_only_where_due():
    (output,) = vector_add(np.random.default_rng(0), BLOCK=16).outputs
    assert "out[0]" in mismatch(output)
    output.actual[:] = output.expected
    assert mismatch(output) is None
    output.actual[-1] += 0.001
    assert "(1 of 96 differ)" in mismatch(output)


def test_like_failures_are_grouped():
    failures = [("a", "no rule"), ("b", "a.ll:7: v12 is bad"), ("c", "b.ll:9: v3 is bad")]
    assert [line.split()[0] for line in group_failures(failures)] == ["2", "1"]


def test_an_endless_loop_is_stopped():
    with pytest.raises(TimeoutError, match="test_an_endless_loop"), time_limit(0.01):
        while True:
            sum(range(100))
