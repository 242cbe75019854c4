"""Reading what is on a page."""

import re
from pathlib import Path

from rlite.graphics.display import Text
from rlite.graphics.raster import pixels
from rlite.graphics.render import on_white

RED, BLUE, WHITE = (255, 0, 0), (0, 0, 255), (255, 255, 255)
# A page whose user coordinates are fractions of it.
BARE = 'par(mar = rep(0, 4), xaxs = "i", yaxs = "i"); plot.new();'


def items(page, kind):
    return [item for item in page.items if isinstance(item, kind)]


def texts(page):
    return [item.text for item in items(page, Text)]


def colour_at(page, x, y):
    image = pixels(on_white(page))
    return tuple(image[int((1 - y) * len(image)), int(x * image.shape[1]), :3])


def pdf_pages(path):
    return len(re.findall(rb"/Type /Page\b", Path(path).read_bytes()))
