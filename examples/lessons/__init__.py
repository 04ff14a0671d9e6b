"""Five lessons on regression, each a Markdown template, and a module that computes its numbers and plots."""
