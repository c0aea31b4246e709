"""The emulator's speed on a large grid, with all its checks on.

The kernel is llc's, so that the figure does not move with our compiler. Its loop mixes a gather
from global memory with integer and float arithmetic. A matrix product, whose instructions each
do a hundred times the work, is timed apart, with Triton's own code.
"""

import time

import numpy as np

from bench import llvm
from bench.corpus import Entry
from bench.triton_numpy import run_problem
from bench.triton_problems import Problem
from wavesmith.codeobject.reader import CodeObject
from wavesmith.emulator.launch import run

WORK_ITEMS = 1 << 18
ROUNDS = 32
MATMUL, MATMUL_SIZE = "matmul_128x128x64_w4", 1024
KERNEL = """
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %table, ptr addrspace(1) %out, i32 %rounds) {
entry:
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %first = shl i32 %group, 8
  %id = add i32 %first, %item
  br label %loop

loop:
  %round = phi i32 [ 0, %entry ], [ %next, %loop ]
  %state = phi i32 [ %id, %entry ], [ %mixed, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %total, %loop ]
  %scaled = mul i32 %state, 747796405
  %stepped = add i32 %scaled, %round
  %high = lshr i32 %stepped, 15
  %mixed = xor i32 %stepped, %high
  %index = and i32 %mixed, 4095
  %from = getelementptr float, ptr addrspace(1) %table, i32 %index
  %sample = load float, ptr addrspace(1) %from
  %weight = uitofp i32 %high to float
  %faded = fmul float %sum, 0.75
  %added = call float @llvm.fma.f32(float %sample, float %weight, float %faded)
  %positive = fcmp ogt float %sample, 0.0
  %total = select i1 %positive, float %added, float %faded
  %next = add i32 %round, 1
  %again = icmp ult i32 %next, %rounds
  br i1 %again, label %loop, label %end

end:
  %to = getelementptr float, ptr addrspace(1) %out, i32 %id
  store float %total, ptr addrspace(1) %to
  ret void
}
"""


def emulator_speed(target: str) -> float:
    """Wave instructions for each CPU second, decoding included."""
    code = CodeObject(llvm.compile_ir(KERNEL, target))
    table = np.random.default_rng(0).standard_normal(4096, np.float32)
    args = [table, np.zeros(WORK_ITEMS, np.float32), np.int32(ROUNDS)]
    start = time.process_time()
    result = run(code, "k", grid=(WORK_ITEMS,), group=(256,), args=args)
    return result.instructions / (time.process_time() - start)


def matmul_speed(entry: Entry) -> float:
    """The same for the file MATMUL, on square matrices."""
    code, constants = CodeObject(entry.baseline_object().read_bytes()), entry.facts()["constants"]
    shape = (3, MATMUL_SIZE, MATMUL_SIZE)
    matrices = np.random.default_rng(0).standard_normal(shape, np.float32).astype(np.float16)
    programs = (MATMUL_SIZE // constants["BM"], MATMUL_SIZE // constants["BN"])
    problem = Problem(programs, [*matrices, *[np.int32(MATMUL_SIZE)] * 6], [])
    start = time.process_time()
    return run_problem(entry, code, problem).instructions / (time.process_time() - start)
