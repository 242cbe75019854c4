"""Record what GNU R prints for golden tests, as the `.out` file beside each `.R` file.

    python scripts/record.py tests/golden/language/closures.R
    python scripts/record.py tests/golden              every script in a folder

RSCRIPT names the Rscript of GNU R 4.5 to use; it must run in an en_US.UTF-8 locale.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

RSCRIPT = os.environ.get("RSCRIPT", "Rscript")


def record(script: Path) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        command = [RSCRIPT, str(script.resolve())]
        environment = {**os.environ, "TZ": "UTC"}
        done = subprocess.run(
            command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, capture_output=True
        )
    if done.returncode:
        sys.stderr.write(f"GNU R failed on {script}:\n{done.stderr.decode(errors='replace')}")
    else:
        script.with_suffix(".out").write_bytes(done.stdout)
    return not done.returncode


def main(arguments: list[str]) -> int:
    if not arguments:
        sys.exit(__doc__)
    paths = map(Path, arguments)
    scripts = [
        s for path in paths for s in (sorted(path.rglob("*.R")) if path.is_dir() else [path])
    ]
    failures = [script for script in scripts if not record(script)]
    return int(bool(failures))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
