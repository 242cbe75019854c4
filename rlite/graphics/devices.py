"""A session's open devices, and where their pages go.

A front end shows plots by setting `r.state(Devices).screen` to an `Output` of its own.
"""

from __future__ import annotations

import math
import os
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from rlite.files.streams import write_file
from rlite.graphics.canvas import Canvas
from rlite.graphics.colours import DEFAULT_PALETTE, TRANSPARENT, parse_colour
from rlite.graphics.display import POINTS_PER_INCH, Colour, Page
from rlite.graphics.documents import DOCUMENT_DEFAULTS, DocumentOptions
from rlite.graphics.operators import Document
from rlite.graphics.render import on_white, render
from rlite.runtime.errors import RError

NULL_DEVICE, MAX_DEVICES = 1, 64
_PAGE_NUMBER = r"%[-+ #0]*\d{0,2}[di]"


class Output:
    """Where a device's pages go. This one drops them."""

    name = "pdf"  # what `dev.cur()` calls the device
    size = (7.0, 7.0)  # in inches, unless the code that opens the device says otherwise

    def page_changed(self, page: Page) -> None:
        """There is more on the page than at the last `Devices.flush`."""

    def page_ended(self, page: Page) -> None:
        """Nothing more will be drawn on the page."""

    def close(self) -> None:
        """The device has been closed."""


class FileNames:
    """A file name in which `%d` stands for the page's number, in the folder of the moment."""

    def __init__(self, pattern: str) -> None:
        self.folder, self.pattern = Path.cwd(), os.path.expanduser(pattern)
        fields = re.findall(f"{_PAGE_NUMBER}|%", pattern.replace("%%", ""))
        if not pattern or len(fields) > 1 or "%" in fields:
            raise RError(f"invalid 'filename' argument '{pattern}'")
        self.is_numbered = bool(fields)

    def path(self, number: int) -> Path:
        return self.folder / (self.pattern % ((number,) if self.is_numbered else ()))


class DocumentFile(Output):
    """All pages in one PDF or PostScript file."""

    def __init__(self, path: Path, document: Document) -> None:
        self.path, self.document = path, document
        write_file(str(path), b"", append=True)  # fail now, but spare an old file

    def page_ended(self, page: Page) -> None:
        self.document.add_page(page)

    def close(self) -> None:
        write_file(str(self.path), self.document.to_bytes())


class DocumentPages(Output):
    """A PDF or PostScript file for each page."""

    def __init__(self, names: FileNames, new_document: Callable[[], Document]) -> None:
        self.names, self.new_document = names, new_document
        self.count = 0

    def page_ended(self, page: Page) -> None:
        self.count += 1
        file = DocumentFile(self.names.path(self.count), self.new_document())
        file.page_ended(page)
        file.close()


class PageFiles(Output):
    """A file for each page."""

    def __init__(
        self, names: FileNames, kind: str, dpi: float, quality: int = 75, smooth: bool = True
    ) -> None:
        self.names, self.name, self.dpi = names, kind, dpi
        self.quality, self.smooth, self.count = quality, smooth, 0

    def page_ended(self, page: Page) -> None:
        self.count += 1
        content = render(page, self.name, self.dpi, self.quality, self.smooth)
        write_file(str(self.names.path(self.count)), content)


class PngFolder(PageFiles):
    """A screen for scripts: plot-001.png and so on, in a folder that is made if need be."""

    def __init__(self, folder: str | Path, dpi: float = 120) -> None:
        pattern = os.path.join(str(folder).replace("%", "%%"), "plot-%03d.png")
        super().__init__(FileNames(pattern), "png", dpi)

    def page_ended(self, page: Page) -> None:
        folder = self.names.path(0).parent
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise RError(f"cannot create folder '{folder}': {error.strerror}") from None
        super().page_ended(on_white(page))


class Device:
    def __init__(
        self,
        output: Output,
        size: tuple[float, float] | None = None,
        pointsize: float = 12.0,
        background: Colour = TRANSPARENT,
        name: str | None = None,
    ) -> None:
        size = size or output.size
        if not all(0 < side < math.inf for side in size):
            raise RError(f"invalid width={size[0]:g} or height={size[1]:g}")
        if not 0 < pointsize < math.inf:
            raise RError("invalid 'pointsize' argument")
        self.output, self.name = output, name or output.name
        self.canvas = Canvas(size, pointsize, background, lambda page: self.output.page_ended(page))
        self.dpi: float = getattr(output, "dpi", POINTS_PER_INCH)
        self._announced: tuple[Page | None, int] = (None, 0)

    def flush(self) -> None:
        page = self.canvas.page
        if page is not None and (page, len(page.items)) != self._announced:
            self._announced = page, len(page.items)
            self.output.page_changed(page)

    def page_at(self, size: tuple[float, float]) -> Page | None:
        """The current page, laid out afresh for a size in inches: for a window that is resized."""
        if self.canvas.page is None:
            return None
        canvas = Canvas(size, self.canvas.character_height / 1.2)
        canvas.replay(self.canvas.recording)
        return canvas.page

    def close(self) -> None:
        try:
            self.canvas.end_page()
        finally:
            self.output.close()


def document_device(
    kind: str, file: str | None, options: DocumentOptions, name: str | None = None
) -> Device:
    """`kind` is "pdf" or "postscript". Without a file, the pages are dropped."""
    background, ink = parse_colour(options.bg), parse_colour(options.fg)
    device = Device(Output(), options.size(), options.pointsize, background, name or kind)
    family = "" if options.family == "Helvetica" else options.family
    device.canvas.update({"family": family, "fg": ink, "col": ink, "kerning": options.usekerning})
    if file is not None:
        names, new_document = FileNames(file), partial(options.new_document, kind)
        if options.onefile:
            device.output = DocumentFile(names.path(1), new_document())
        else:
            device.output = DocumentPages(names, new_document)
    return device


class Devices:
    """Devices are numbered from 2; number 1 is the null device."""

    def __init__(self) -> None:
        self.open: dict[int, Device] = {}
        self.number = NULL_DEVICE
        self.screen: Output | None = None  # takes the plots that would go to Rplots.pdf
        self.options = dict(DOCUMENT_DEFAULTS)
        self.palette: tuple[Colour, ...] = DEFAULT_PALETTE

    @property
    def current(self) -> Device:
        """The active device; the default one is opened if there is none."""
        if self.number == NULL_DEVICE:
            if self.screen:
                self.add(Device(self.screen))
            else:
                self.add(document_device("pdf", "Rplots.pdf", self.options["pdf"]))
        return self.open[self.number]

    def add(self, device: Device) -> None:
        free = [number for number in range(2, MAX_DEVICES) if number not in self.open]
        if not free:
            raise RError("too many open devices")
        self.number = free[0]
        self.open[self.number] = device

    def neighbour(self, number: int, step: int) -> int:
        """The next (1) or previous (-1) open device, going round."""
        numbers = sorted(self.open)[::step] or [NULL_DEVICE]
        return next((each for each in numbers if (each - number) * step > 0), numbers[0])

    def remove(self, number: int) -> None:
        device = self.open.pop(number, None)
        if number == self.number:
            self.number = self.neighbour(number, 1)
        if device is not None:
            device.close()

    def flush(self) -> None:
        """Call `page_changed` for each page that has; a front end does so after each command."""
        for device in self.open.values():
            device.flush()

    def close(self) -> None:
        """Close every device, even if one of them fails."""
        if self.open:
            try:
                self.remove(max(self.open))
            finally:
                self.close()
