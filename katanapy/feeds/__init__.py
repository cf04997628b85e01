"""Scrapy's feed exports, made to lose nothing, repeat nothing and fail aloud."""
