"""Simulated cycles, ours over the baseline's. `python -m bench.cycles` prints them."""
