#!/usr/bin/env python3
"""Makes docs/report.png, the README's picture of the report page. It needs Chromium and its chromedriver."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.append(str(ROOT / "tests/cli"))

from browser import Browser  # noqa: E402


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build folder with the tool and the examples")
    build: Path = parser.parse_args().build.resolve()
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([build / "examples/make_fixtures", ".", "2", "3000"], cwd=folder, check=True)
        subprocess.run([build / "tools/keepsake", "report", "slot.sav", "-o", "page.html"], cwd=folder, check=True)
        page = Browser()
        try:
            page.open(Path(folder, "page.html"))
            page.type("//input[@id='search']", "actors.*.health < 20")
            page.wait_for("byId('matches').textContent.includes('actors')")
            page.click("(//*[@class='hit'])[3]")
            page.screenshot(ROOT / "docs/report.png")
        finally:
            page.close()


if __name__ == "__main__":
    main()
