"""Draw each kind of plot in GNU R and in rlite, side by side.

    python scripts/gallery.py OUT_FOLDER [NAME ...]

Each section of scripts/gallery.R becomes OUT_FOLDER/NAME.png, with GNU R on the left. Both draw to
PDF, which poppler's `pdftoppm` turns into pixels; with --png rlite's side comes from its own PNG
device. RSCRIPT names GNU R's Rscript.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

COMMANDS = {
    "gnu": [os.environ.get("RSCRIPT", "Rscript")],
    "rlite": [sys.executable, "-m", "rlite", "--keep-going"],
}
INCHES, DPI = 9, 100


def sections(names: list[str]) -> dict[str, str]:
    text = Path(__file__).with_suffix(".R").read_text(encoding="utf-8")
    parts = re.split(r"^## (\w+)\n", text, flags=re.MULTILINE)[1:]
    found = dict(zip(parts[::2], parts[1::2], strict=True))
    return {name: found[name] for name in names or found}


def draw(side: str, examples: dict[str, str], folder: Path, as_png: bool) -> None:
    """Leaves SIDE-NAME.png in the folder for each example."""
    size = f"width = {INCHES}, height = {INCHES}"
    opening = (
        f'png("{{}}.png", {size}, units = "in", res = {DPI})'
        if as_png
        else f'pdf("{{}}.pdf", {size})'
    )
    script = "".join(
        f"{opening.format(f'{side}-{name}')}\nset.seed(1)\n{code}\ngraphics.off()\n"
        for name, code in examples.items()
    )
    (folder / "plots.R").write_text(script, encoding="utf-8")
    subprocess.run([*COMMANDS[side], "plots.R"], cwd=folder, stdout=subprocess.DEVNULL, check=False)
    for pdf in folder.glob(f"{side}-*.pdf"):
        subprocess.run(
            ["pdftoppm", "-png", "-singlefile", "-r", str(DPI), pdf, pdf.with_suffix("")]
        )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("out", type=Path)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--png", action="store_true")
    arguments = parser.parse_args()
    examples = sections(arguments.names)
    arguments.out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        for side in COMMANDS:
            draw(side, examples, Path(scratch), arguments.png and side == "rlite")
        for name in examples:
            pair = Image.new("RGB", (2 * INCHES * DPI, INCHES * DPI), "white")
            for place, side in enumerate(COMMANDS):
                if (path := Path(scratch) / f"{side}-{name}.png").exists():
                    pair.paste(Image.open(path), (place * INCHES * DPI, 0))
            pair.save(arguments.out / f"{name}.png")


if __name__ == "__main__":
    main()
