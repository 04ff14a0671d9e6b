"""The trusted rules behind `algebra.proving`. Each one returns a value equal to what it was given."""
