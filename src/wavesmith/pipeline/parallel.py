"""Compile the kernels of one module in several processes.

The workers are forked, so they have the module without reading it again. They hand back encoded
kernels, which the writer takes and the printer cannot.
"""

from __future__ import annotations

import multiprocessing
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor

from wavesmith.codeobject.program import Kernel, References
from wavesmith.codeobject.writer import encode_kernel
from wavesmith.ir.core import Function
from wavesmith.isa.target import Target
from wavesmith.pipeline.options import Options
from wavesmith.reader.syntax import Definition

_BATCHES_PER_WORKER = 16  # enough to even out kernels of different sizes

_Compile = Callable[[Definition], Kernel]
_Result = tuple[bytes, References, dict[str, int], dict[str, object], list[str]]
_work: list[tuple[_Compile, list[Definition], Target, Options]] = []  # only in a worker


def compile_in_parallel(
    compile_one: _Compile, definitions: list[Definition], target: Target, options: Options
) -> list[Kernel]:
    """The kernels, their remarks and the first error come in the order of the definitions."""
    workers = min(options.jobs, len(definitions))
    batch = 1 + len(definitions) // (workers * _BATCHES_PER_WORKER)
    work = (compile_one, definitions, target, options)
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _work.append, (work,))
    kernels: list[Kernel] = []
    try:
        results = pool.map(_compile, range(len(definitions)), chunksize=batch)
        for definition, result in zip(definitions, results, strict=True):
            code, references, directives, metadata, remarks = result
            kernels.append(Kernel(Function(definition.name), directives, metadata))
            kernels[-1].encoded = (code, references)
            for remark in remarks:
                options.show(remark)
    finally:
        pool.shutdown(cancel_futures=True)
    return kernels


def _compile(index: int) -> _Result:
    compile_one, definitions, target, options = _work[0]
    remarks: list[str] = []
    options.show = remarks.append
    kernel = compile_one(definitions[index])
    return *encode_kernel(kernel, target, 0), kernel.directives, kernel.metadata, remarks
