"""Check the algebra in LaTeX notes, and generate solvers from what was proved."""
