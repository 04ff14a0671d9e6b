"""Results as people and programs see them: on a terminal, as JSON, as a web page and in a notebook."""
