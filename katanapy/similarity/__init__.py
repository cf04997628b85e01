"""Telling equal and near-equal content apart from new content. Values in, values out."""
