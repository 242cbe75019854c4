"""A page as the bytes of a file. Each format's code is imported when it is needed."""

from __future__ import annotations

import io

from rlite.graphics.colours import WHITE, is_visible
from rlite.graphics.display import Page
from rlite.graphics.pdf import PdfDocument

BITMAP_FORMATS = ("png", "jpeg", "tiff", "bmp")


def on_white(page: Page) -> Page:
    """The page as it looks on a screen or on paper."""
    return page if is_visible(page.background) else Page(page.width, page.height, WHITE, page.items)


def _bitmap(page: Page, kind: str, dpi: float, quality: int, smooth: bool) -> bytes:
    from rlite.graphics.png import png_file
    from rlite.graphics.raster import pixels

    is_opaque = kind in ("jpeg", "bmp") or page.background & 0xFF == 0xFF
    rows = pixels(on_white(page) if is_opaque else page, dpi, smooth)
    if kind == "png":
        return png_file(rows, dpi, is_opaque)
    from PIL import Image

    image, file = Image.fromarray(rows), io.BytesIO()
    if kind == "jpeg":
        image = Image.frombuffer("RGBX", image.size, rows, "raw", "RGBX", 0, 1)
    elif is_opaque:
        image = image.convert("RGB")
    file.name = f"page.{kind}"  # by a name, Pillow loads the code for just that format
    image.save(file, None, dpi=(dpi, dpi), **({"quality": quality} if kind == "jpeg" else {}))
    return file.getvalue()


def render(
    page: Page, kind: str = "png", dpi: float = 96, quality: int = 75, smooth: bool = True
) -> bytes:
    """`kind` is "pdf", "svg" or one of `BITMAP_FORMATS`."""
    if kind == "pdf":
        document = PdfDocument()
        document.add_page(page)
        return document.to_bytes()
    if kind == "svg":
        from rlite.graphics.svg import svg_file

        return svg_file(page)
    return _bitmap(page, kind, dpi, quality, smooth)
