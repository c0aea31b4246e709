"""Benchmarks and long sweeps. Run them from the repository root: `python -m bench.NAME`.

A command is one module, or a folder if it has parts. Those named `check_`, `rules_` and
`uniformity_` measure that feature, and its page in docs/ has their results. `llvm`, `sweep`,
`measure`, `piglit_format` and `triton_problems` are no commands: several share them.
"""
