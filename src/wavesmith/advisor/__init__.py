"""Eviction advisors: their features and logs, and how policies are trained and compared."""
