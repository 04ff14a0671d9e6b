"""Five articles on regression: their losses, printed steps and printed figures."""
