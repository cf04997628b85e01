"""Stages: behaviour that joins the crawl through `katanapy.engine.stage.Stage`."""
