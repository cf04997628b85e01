"""Each module has `rows(bench)`, which yields the `Row`s of one subject."""
