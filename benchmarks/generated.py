"""Sites made for the benchmark, the same on every run."""

import random
from pathlib import Path
from string import ascii_lowercase


def write_small_pages(folder: Path, count: int) -> Path:
    """Pages of 2 kB with 15 links each, all reachable from `index.html`."""
    chance = random.Random(1)
    words = ["".join(chance.choices(ascii_lowercase, k=6)) for _ in range(3000)]
    names = ["index", *(f"p{number}" for number in range(1, count))]
    folder.mkdir()
    for number, name in enumerate(names):
        linked = [names[(2 * number + step) % count] for step in (1, 2)]
        linked += chance.choices(names, k=13)
        links = "\n".join(f'<a href="/{other}.html">{other}</a>' for other in linked)
        text = " ".join(chance.choices(words, k=210))
        page = f"<!doctype html><html><head><title>{name}</title></head><body><p>{text}</p>{links}"
        (folder / f"{name}.html").write_text(page)
    return folder
