"""Rewrite rules: their language, and the Python matchers that are made from them."""
