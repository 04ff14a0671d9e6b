- id: derivations
  name: derivations
  description: Check the algebra in LaTeX notes
  entry: derivations check --force-exclude
  language: python
  files: (?i)\.(md|markdown|mdx|qmd|rmd|myst|tex|ltx|ipynb)$
  # The command shares the files among processes itself, and reports a chapter once.
  require_serial: true
