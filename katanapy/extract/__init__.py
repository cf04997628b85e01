"""Turning a response into links, forms, fingerprints and findings. Values in, values out."""
