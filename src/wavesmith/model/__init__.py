"""Scheduling models: what each instruction costs. See docs/models.md."""
