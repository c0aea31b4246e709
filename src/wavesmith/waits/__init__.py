"""Wait counters: their tables, the pass that inserts waits, and the memory model."""
