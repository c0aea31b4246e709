"""`wavesmith.compile` and `wavesmith.load`."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping

from wavesmith.codeobject.reader import CodeObject
from wavesmith.errors import Error, InputError
from wavesmith.files import StrPath, as_paths, read_bytes, refuse_file_name
from wavesmith.frontends.sources import read_source
from wavesmith.ir.kernel import KernelFunction
from wavesmith.model.load import open_model
from wavesmith.pipeline.driver import compile_texts
from wavesmith.pipeline.options import Options, checked_cap

TYPE_CHECKING = False
if TYPE_CHECKING:
    from wavesmith.advisor.policies import Eviction


def compile(
    source: StrPath,
    target: str | None = None,
    *,
    fp_contract: bool = False,
    max_vgprs: int | None = None,
    validate: bool = False,
    print_after: Iterable[str] = (),
    rules: StrPath | Iterable[StrPath] = (),
    model: StrPath | None = None,
    eviction: Eviction | None = None,
    rule_stats: dict[str, int] | None = None,
    show: Callable[[str], object] | None = None,
    watch: Callable[[str, KernelFunction], object] | None = None,
    include_dirs: StrPath | Iterable[StrPath] = (),
    defines: Mapping[str, int | str] | None = None,
    clang_options: Iterable[str] = (),
) -> CodeObject:
    """Compile LLVM IR or assembly. A str is the text itself, and a Path names a file.

    A file may also be bitcode, OpenCL C or HIP; `defines`, `include_dirs` and `clang_options` then
    go to clang.

    `target` defaults to the one that the input names. `fp_contract` lets every product fuse with
    the sum that follows it. `validate` checks the code after each pass. `show` takes remarks, and
    the listings that `print_after` asks for. `rules` names `.rules` files to use too, and
    `rule_stats` gains a count of the firings of each rule. `model` names a scheduling model.
    `max_vgprs` caps the VGPRs and AGPRs of each kernel together. `watch` is called with the name
    of each pass, and the kernel as that pass leaves it. `eviction` chooses which values spill:
    "heuristic", "learned", a policy file, or an advisor of your own.
    """
    options = input_options(target, include_dirs, defines, clang_options)
    options.fp_contract = bool(fp_contract)
    options.max_vgprs = checked_cap(max_vgprs)
    options.validate = bool(validate)
    options.print_after = [print_after] if isinstance(print_after, str) else list(print_after)
    options.show = show or (print if options.print_after else _ignore)
    options.watch = watch
    options.model_file = open_model(os.fspath(model or ""))
    if eviction is not None:
        from wavesmith.advisor.policies import load_eviction

        options.eviction = load_eviction(eviction)
    if rules or rule_stats is not None:
        from wavesmith.rules.custom import load_matchers

        options.matchers = load_matchers(as_paths(rules), rule_stats)
    if isinstance(source, str):
        refuse_file_name(source)
        return compile_texts([source.removeprefix("\ufeff")], [""], options)
    if not isinstance(source, os.PathLike):
        raise InputError(f"the source is a str or a Path, not {type(source).__name__}")
    text, name = read_source(os.fspath(source), options)
    return compile_texts([text], [name], options)


def input_options(
    target: str | None = None,
    include_dirs: StrPath | Iterable[StrPath] = (),
    defines: Mapping[str, int | str] | None = None,
    clang_options: Iterable[str] = (),
) -> Options:
    """The arguments of `compile` that say how to read its input."""
    if not isinstance(target, str | None):
        raise InputError(f"the target is a name such as 'gfx942', not {target!r}")
    options = Options()
    options.target = target or ""
    options.include_dirs = as_paths(include_dirs)
    for name, value in (defines or {}).items():
        options.define(name, value if isinstance(value, str) else str(int(value)))
    options.clang_options = (
        clang_options.split() if isinstance(clang_options, str) else list(clang_options)
    )
    return options


def load(source: bytes | os.PathLike[str]) -> CodeObject:
    """Read anyone's code object, from its bytes or from a file."""
    path = os.fspath(source) if isinstance(source, (str, os.PathLike)) else ""
    code = CodeObject(read_bytes(path) if isinstance(source, (str, os.PathLike)) else source)
    try:
        _ = code.kernels
    except Error as error:
        error.file = path
        raise
    return code


def _ignore(text: str) -> None:
    pass
