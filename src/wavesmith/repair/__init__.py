"""Add missing waits and nops, and relax needless ones."""
