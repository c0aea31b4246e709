"""Fetch liger-kernel without its dependencies, and find its Triton kernels."""

import ast
import importlib
import sys
import types
from pathlib import Path
from unittest.mock import MagicMock, patch

import triton
import triton.language.extra.libdevice  # before `patch.dict`, which forgets later imports

from bench.llvm import run

PACKAGE = "liger-kernel==0.8.7"
_HOST_ONLY = """torch torch.nn torch.nn.functional torch.distributed liger_kernel.backends
    liger_kernel.functional torch.nn.modules.utils""".split()


def fetch(cache: Path) -> Path:
    folder = cache / "liger"
    if not folder.exists():
        run(sys.executable, "-m", "pip", "install", "--no-deps", "--target", folder, PACKAGE)
    return folder / "liger_kernel"


def find_kernels(root: Path) -> dict[str, triton.JITFunction]:
    """By `module.name`, less any autotuner. The host code is never run, so torch is a mock."""
    stand_ins = {name: MagicMock(__version__="2.9") for name in _HOST_ONLY}
    stand_ins["liger_kernel.utils"] = MagicMock(is_npu_available=lambda: False)
    for name, folder in (("liger_kernel", root), ("liger_kernel.ops", root / "ops")):
        stand_ins[name] = types.ModuleType(name)  # their own __init__ imports every back end
        stand_ins[name].__path__ = [str(folder)]
    kernels = {}
    with patch.dict(sys.modules, stand_ins):
        for path in sorted((root / "ops").glob("*.py")):
            for name in _entry_points(path):
                kernel = getattr(importlib.import_module(f"liger_kernel.ops.{path.stem}"), name)
                while not isinstance(kernel, triton.JITFunction):
                    kernel = kernel.fn
                kernels[f"{path.stem}.{name.strip('_')}"] = kernel
    return kernels


def _entry_points(path: Path) -> list[str]:
    """Those that ask for their program's id and return nothing."""
    names = []
    for node in ast.parse(path.read_bytes()).body:
        if isinstance(node, ast.FunctionDef) and "program_id" in (text := ast.unparse(node)):
            returns = any(isinstance(each, ast.Return) and each.value for each in ast.walk(node))
            if "@triton.jit" in text and not returns:
                names.append(node.name)
    return names
