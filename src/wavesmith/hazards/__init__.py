"""Hazards that no counter covers: their tables, and the pass that resolves them."""
