"""Find missing and needless waits and nops."""
