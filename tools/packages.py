"""The tree: the pinned packages of tests/cases/packages.txt, unpacked together. None of them is ever run."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
import zipfile
from hashlib import sha256
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[1]

_PINS = REPOSITORY / "tests" / "cases" / "packages.txt"


def tree() -> Path:
    """Its folder in the user's cache. The first call downloads it."""
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "placelint-packages"
    folder = home / sha256(_PINS.read_bytes()).hexdigest()[:16]
    if not folder.exists():
        home.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=home) as scratch:
            _download(Path(scratch, "wheels"), Path(scratch, "tree"))
            Path(scratch, "tree").rename(folder)  # So that an interrupted download leaves no half of a tree.
    return folder


def _download(wheels: Path, folder: Path) -> None:
    print(f"Downloading the packages in {_PINS}", file=sys.stderr)
    # Wheels only, since pip would run a source distribution's build script.
    options = ("--quiet", "--no-deps", "--only-binary=:all:", "--ignore-requires-python")
    command = (sys.executable, "-m", "pip", "download", *options, "--dest", wheels, "--requirement", _PINS)
    if subprocess.run(command, check=False).returncode:
        sys.exit(f"pip could not download the packages in {_PINS}")
    for wheel in sorted(wheels.iterdir()):
        with zipfile.ZipFile(wheel) as archive:
            archive.extractall(folder)
    (folder / "placelint.toml").touch()  # Marks the root, whatever lies above it.
