"""The language of `match_condition` and `filter_condition`. Values in, values out."""
