"""Run a kernel's OpenCL source on the CPU with PoCL, as a referee that owes nothing to AMD."""

import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool

from bench.applications.trial import Study, local_bytes
from bench.corpus import Entry, opencl
from bench.corpus.pressured import original_of
from bench.llvm import ToolError


def _launch_all(entry: Entry, study: Study) -> list[list]:
    import pyopencl as cl

    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # PoCL's compiler counts its errors there
    platforms = [each for each in cl.get_platforms() if "Portable" in each.name]
    if not platforms:
        raise ToolError("PoCL is not installed")
    context = cl.Context(platforms[0].get_devices()[:1])
    queue, program = cl.CommandQueue(context), opencl.program_of(original_of(entry))
    flags = ["-w", *program.flags.split(), *[f"-I{program.include}"] * bool(program.include)]
    flags = [flag for flag in flags if not flag.startswith("-f")]  # clang's own
    try:
        built = cl.Program(context, program.source).build(flags)
    except cl.Error:
        raise ToolError("PoCL cannot build the source") from None
    kernel = cl.Kernel(built, study.signature.name)

    def argument(kind: str, data):
        if kind == "local":
            return cl.LocalMemory(local_bytes(study.signature))
        if kind == "image":
            format = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.FLOAT)
            return cl.create_image(context, cl.mem_flags.READ_ONLY, format, shape=(1, 1))
        return data if kind == "value" else cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, 0, data)

    results = []
    for trial in study.trials:
        arguments = study.arguments(trial.plan)
        kinds = [parameter.kind for parameter in study.signature.parameters]
        args = list(map(argument, kinds, arguments))
        kernel(queue, trial.plan.grid, trial.plan.group, *args)
        for kind, data, buffer in zip(kinds, arguments, args, strict=True):
            if kind == "buffer":
                cl.enqueue_copy(queue, data, buffer)
        results.append(arguments)
    return results


def run_on_pocl(entry: Entry, study: Study) -> list[list]:
    """The arguments after each trial. PoCL gets a process of its own, since it may crash."""
    if study.edit:
        raise ToolError("the IR was edited")
    if entry.uses_images():
        raise ToolError("images are not passed to PoCL")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        try:
            return pool.submit(_launch_all, entry, study).result()
        except BrokenProcessPool:
            raise ToolError("PoCL crashes") from None
