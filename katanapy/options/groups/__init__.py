"""The options, one group a module. A group's docstring is its heading in the help."""
