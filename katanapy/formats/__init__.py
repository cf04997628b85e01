"""Records as text and files. Values in, values out."""
