"""The HTML report: one file that holds its data, style and script."""
