"""Pages as a PDF file.

Nearly every script draws to one, and importing matplotlib's PDF backend alone takes longer than
GNU R takes for a whole lab, so the few objects that a display list needs are written here.
"""

from __future__ import annotations

import zlib

from rlite.graphics.display import Colour, Page, Picture
from rlite.graphics.operators import Document, Paper, unicode_string

_CATALOG, _PAGES, _RESOURCES = 1, 2, 3
_ENCODING = "<< /BaseEncoding /WinAnsiEncoding /Differences [45 /minus] >>"


class PdfDocument(Document):
    """Keeps only the compressed drawing of each page."""

    encoding = "cp1252"

    def __init__(
        self, title: str = "R Graphics Output", paper: Paper | None = None, is_grey: bool = False
    ) -> None:
        super().__init__(title, paper, is_grey)
        self._objects: list[bytes] = [b""] * _RESOURCES
        self._pages: list[int] = []
        self._resources: dict[str, dict[str, str]] = {"ExtGState": {}, "XObject": {}}
        self._reach = 0  # how far from its place a symbol could show

    def _add(self, entries: str, stream: bytes | None = None) -> int:
        if stream is None:
            self._objects.append(f"<< {entries} >>".encode())
        else:
            packed = zlib.compress(stream, 1)
            head = f"<< {entries} /Filter /FlateDecode /Length {len(packed)} >>\nstream\n"
            self._objects.append(head.encode() + packed + b"\nendstream")
        return len(self._objects)

    def _external(self, entries: str, stream: bytes) -> str:
        number = self._add(entries, stream)
        self._resources["XObject"][f"X{number}"] = f"{number} 0 R"
        return f"/X{number} Do"

    def colour(self, colour: Colour, stroking: bool) -> str:
        key, alpha = "CA" if stroking else "ca", colour & 0xFF
        self._resources["ExtGState"][f"{key}{alpha}"] = f"<< /{key} {alpha / 255:.3f} >>"
        return f"/{key}{alpha} gs {super().colour(colour, stroking)}"

    def stored(self, drawing: str) -> str:
        reach = self._reach
        entries = f"/Subtype /Form /BBox [{-reach} {-reach} {reach} {reach}]"
        return self._external(f"{entries} /Resources {_RESOURCES} 0 R", drawing.encode("ascii"))

    def image(self, picture: Picture) -> str:
        pixels = picture.pixels
        entries = f"/Subtype /Image /Height {pixels.shape[0]} /Width {pixels.shape[1]}"
        entries += f" /BitsPerComponent 8 /Interpolate {str(picture.smooth).lower()}"
        mask = self._add(f"{entries} /ColorSpace /DeviceGray", pixels[..., 3].tobytes())
        entries += f" /ColorSpace /DeviceRGB /SMask {mask} 0 R"
        return self._external(entries, pixels[..., :3].tobytes())

    def add_page(self, page: Page) -> None:
        self._reach = round(page.width + page.height)
        contents = self._add("", self.page_drawing(page).encode("ascii"))
        paper = self.paper or Paper(page.width, page.height)
        left, bottom = paper.corner(page)
        edges = 0 - left, 0 - bottom, paper.width - left, paper.height - bottom
        sheet = " ".join(f"{edge:g}" for edge in edges)
        entries = f"/Type /Page /Parent {_PAGES} 0 R /MediaBox [{sheet}]"
        entries += f" /Resources {_RESOURCES} 0 R /Contents {contents} 0 R"
        self._pages.append(self._add(entries))

    def to_bytes(self) -> bytes:
        kids = " ".join(f"{number} 0 R" for number in self._pages)
        font = "<< /Type /Font /Subtype /Type1 /BaseFont /%s /Encoding %s >>"
        self._resources["Font"] = {name: font % (name, _ENCODING) for name in self.fonts}
        resources = " ".join(
            f"/{kind} << {' '.join(f'/{name} {entry}' for name, entry in entries.items())} >>"
            for kind, entries in self._resources.items()
        )
        objects = [
            f"<< /Type /Catalog /Pages {_PAGES} 0 R >>".encode(),
            f"<< /Type /Pages /Kids [{kids}] /Count {len(self._pages)} >>".encode(),
            f"<< {resources} >>".encode(),
            *self._objects[_RESOURCES:],
            f"<< /Title {unicode_string(self.title)} /Producer (rlite) >>".encode(),
        ]
        file, index = bytearray(b"%PDF-1.5\n%\x81\xe2\x81\xe3\n"), "0000000000 65535 f \n"
        for number, body in enumerate(objects, start=1):
            index += f"{len(file):010d} 00000 n \n"
            file += b"%d 0 obj\n%b\nendobj\n" % (number, body)
        size = len(objects) + 1
        trailer = f"<< /Size {size} /Root {_CATALOG} 0 R /Info {size - 1} 0 R >>"
        end = f"xref\n0 {size}\n{index}trailer\n{trailer}\nstartxref\n{len(file)}\n%%EOF\n"
        return bytes(file) + end.encode()
