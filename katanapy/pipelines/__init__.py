"""Item pipelines. They pass an `Item` along; the last one turns it into a plain dict for feeds."""
