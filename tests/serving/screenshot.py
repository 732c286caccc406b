"""Retakes docs/page.png, with the package's own model: python -m tests.serving.screenshot"""

from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import typer
from PIL import Image

from reflectnet import Reader
from reflectnet.serving.app import create_app
from tests.builders import ROOT
from tests.serving.running import Browser, serving

HANDBOOK = """# Staff handbook

## Leave

Full-time staff have 28 days of paid leave a year. Up to five unused days may be carried into the next year.

## Expenses

Keep the receipt for anything that you buy for work. Claims go to the finance team, and must be made within 45 days of \
the purchase. They are paid with the next salary.

## Equipment

Laptops are replaced every four years. Report a lost one to the service desk on the same day.
"""


def main(output: Path = ROOT / "docs/page.png", width: int = 1280):
    with TemporaryDirectory() as folder, serving(create_app(Reader.from_pretrained())) as client, Browser() as page:
        (file := Path(folder, "handbook.md")).write_text(HANDBOOK)
        page.resize(width, 800)
        page.visit(client)
        page.ask("How many days of paid leave do full-time staff have?", file)
        page.wait(page["#viewer"].is_displayed)
        page.resize(width, page["body"].size["height"] + 1, scale=1.5)
        picture = Image.open(BytesIO(page.get_screenshot_as_png())).convert("RGB")
    picture.quantize(128, Image.Quantize.MAXCOVERAGE, kmeans=1).save(output, optimize=True)


if __name__ == "__main__":
    typer.run(main)
