"""Numeric solvers generated from proved derivations."""
