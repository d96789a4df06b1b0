"""Remakes docs/report.png: the top of the demo's report. It needs Chromium and the extra `local`.

python benchmarks/report_picture.py [DEMO_FOLDER]
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

import ownbench

PICTURE = Path(__file__).resolve().parents[1] / "docs" / "report.png"
WIDTH, MARGIN = 1100, 8


def main(folder: Path) -> None:
    # The page names the account that ran it, and the picture is public.
    os.environ["LOGNAME"] = "demo"
    report = ownbench.report(ownbench.demo(folder), folder / "report.html")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": WIDTH, "height": 800}, device_scale_factor=1.1)
        page.goto(report.resolve().as_uri())
        bottom = page.locator("#scores").evaluate("table => table.getBoundingClientRect().bottom")
        page.set_viewport_size({"width": WIDTH, "height": round(bottom) + MARGIN})
        page.screenshot(path=PICTURE)
    print(f"Wrote {PICTURE}, {PICTURE.stat().st_size / 1000:.0f} kB.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch))
