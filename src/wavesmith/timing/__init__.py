"""Simulate the time that one compute unit takes over a recorded run. See docs/timing.md."""
