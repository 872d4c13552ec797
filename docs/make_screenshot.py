"""Retakes screenshot.png, the overview of the bundled snapshot: python -m docs.make_screenshot"""

import io
import tempfile
from pathlib import Path

from PIL import Image

from tests.support.browser import chromium, running_page, visit


def main():
    with (
        tempfile.TemporaryDirectory() as folder,
        chromium() as browser,
        running_page("serve", "--db", Path(folder, "empty.db")) as server,
        visit(browser, f"{server.url}/?tracker=huggingface/diffusers%238384", width=1280, height=838) as page,
    ):
        page.evaluate("document.fonts.ready")
        image = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    small = image.quantize(256, method=Image.Quantize.MAXCOVERAGE, kmeans=1, dither=Image.Dither.NONE)
    small.save(Path(__file__).with_name("screenshot.png"), optimize=True)


if __name__ == "__main__":
    main()
