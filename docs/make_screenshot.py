"""Remakes screenshot.png from the running product. Start it with `make screenshot`."""

import io
from pathlib import Path

from PIL import Image

from support.browser import Visitor, chromium
from support.programs import Program

PICTURE = Path(__file__).with_name("screenshot.png")
WIDTH, HEIGHT = 1280, 720
HEAD_START = "76s"  # of James's walk before the picture is taken
ZOOM_OUT = 1000  # pixels of the mouse wheel; near enough for the camera to dodge walls
TURN, TILT = -38, -8  # pixels of a drag to the right and downwards


def take(visitor: Visitor, address: str) -> bytes:
    page = visitor.page
    page.goto(address)
    visitor.label("James").wait_for()
    visitor.outcome("pause")
    visitor.order("send James to Theatre")
    visitor.order(f"at {HEAD_START}: pause")
    visitor.outcome("resume")
    page.locator("#log li[data-status=done]", has_text=HEAD_START).wait_for()
    for pressed in (True, False):  # off and on again puts the camera behind him
        page.get_by_role("button", name="Follow James", pressed=pressed).click()
    # Pausing is the photographer's business, and would only puzzle a reader.
    others = page.locator("#log li").filter(has_not_text="send James")
    others.evaluate_all("rows => rows.forEach(row => row.remove())")
    visitor.wait_for_rest()

    page.mouse.move(0.8 * WIDTH, 0.8 * HEIGHT)
    page.mouse.wheel(0, ZOOM_OUT)
    page.mouse.down()
    page.mouse.move(0.8 * WIDTH + TURN, 0.8 * HEIGHT + TILT)
    page.mouse.up()
    visitor.wait_for_rest()
    return page.screenshot()


def main() -> None:
    with Program("run", "--port", 0, "--no-browser", "--speed", 5) as town, chromium() as browser:
        visitor = Visitor(browser, width=WIDTH, height=HEIGHT, reduced_motion="reduce")
        picture = Image.open(io.BytesIO(take(visitor, town.address()))).convert("RGB")
    # A palette keeps the file under 400 kB.
    palette = picture.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=3)
    picture.quantize(palette=palette).save(PICTURE, optimize=True)
    print(f"{PICTURE}: {PICTURE.stat().st_size // 1000} kB")


if __name__ == "__main__":
    main()
