"""Give every value a register: coalesce, spill, plan, assign, and lower the copies."""
