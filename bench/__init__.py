"""Benchmarks and long sweeps. Run them from the repository root: `python -m bench.NAME`."""
