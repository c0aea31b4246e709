"""Runs code objects on the CPU. `launch.run` is the entry point; docs/emulator.md is the manual."""
