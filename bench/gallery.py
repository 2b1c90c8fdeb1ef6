"""A report on a large generated collection: the time to write it, and to use it in Chromium.

Usage: PYTHONPATH=tests/jobs python3 bench/gallery.py FOLDER [MODELS]
"""

import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

from browser import Browser

from report import print_table
from runner import fresh, generate, require, run


def main(folder: str, models: str = "100000") -> None:
    Path(folder).mkdir(exist_ok=True)
    os.chdir(folder)
    generate("models", int(models), 200)
    run("index", "models", "-o", "models.idx", "--preset", "paper")
    written = run("report", "models.idx", "-o", fresh("report"), "--classes", "--no-duplicates")
    page = Path("report/index.html").resolve()
    pictures = sum(file.stat().st_size for file in page.parent.glob("pictures/*/*"))
    rows = [
        ["Write the report", str(written)],
        ["Its page", f"{page.stat().st_size / 1e6:.0f} MB"],
        ["Its pictures", f"{pictures / 1e6:.0f} MB"],
    ]

    browser = Browser()
    actions: dict[str, Callable[[], object]] = {
        "Open it": lambda: browser.open(page),
        "Turn a page": lambda: browser.each(".pager button:last-child:enabled", "click()"),
        "Order by the closest neighbour": lambda: browser.choose("Order", "Closest neighbour"),
        "First search": lambda: browser.search("gear"),
        "Later search": lambda: browser.search("chair"),
        "Open the scores": lambda: browser.show("Scores"),
    }
    for name, action in actions.items():
        start = time.perf_counter()
        action()
        browser.await_pictures()
        rows.append([name, f"{time.perf_counter() - start:.2f} s"])
    require(not browser.faults(), "the page has no errors")
    browser.close()
    print_table([f"{models} models", ""], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
