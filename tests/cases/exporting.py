"""Sets up a row of a list in `real/`: the project's text, and the arguments that lint it."""

from __future__ import annotations

import io
import shlex
import subprocess
import sys
import zipfile
from pathlib import Path

TEXT = (
    ".py",
    ".ipynb",
    ".txt",
    ".toml",
    ".cfg",
    ".ini",
    ".json",
    ".yaml",
    ".yml",
    ".gin",
    ".j2",
    ".lock",
    ".in",
    "",
)
WHEELS = Path.home() / ".cache/placelint-wheels"


def export_commit(clones: Path, row: dict, folder: Path) -> None:
    home = clones / row["repo"].replace("/", "+")
    found = [
        each for each in (home / "repo/.git", home / "repo", home / ".git", home) if (each / "HEAD").exists()
    ]
    if not found:
        raise RuntimeError(f"no clone of {row['repo']}")
    git = ["git", "--git-dir", str(found[0])]
    listing = subprocess.check_output([*git, "ls-tree", "-rz", row["commit"]], text=True, errors="replace")
    entries = [entry.split("\t", 1) for entry in listing.split("\0") if entry.startswith("100")]
    files = [
        (facts.split()[2], path)
        for facts, path in entries
        if Path(path).suffix in TEXT or path == row["entry"]
    ]
    wanted = "\n".join(blob for blob, _ in files).encode()
    blobs = io.BytesIO(
        subprocess.check_output([*git, "cat-file", "--batch"], input=wanted, stderr=subprocess.DEVNULL)
    )
    for _, path in files:
        header = blobs.readline().split()
        if header[1] != b"missing":
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(blobs.read(int(header[2]) + 1)[:-1])
    (folder / ".git").mkdir()  # Marks the root.


def export_wheel(pin: str, folder: Path) -> None:
    if not any((WHEELS / pin).glob("*.whl")):
        download = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary", ":all:"]
        subprocess.run([*download, "-d", WHEELS / pin, pin], check=True, capture_output=True)
    zipfile.ZipFile(next((WHEELS / pin).glob("*.whl"))).extractall(folder)


def export(row: dict, folder: Path, clones: Path) -> None:
    if "wheel" in row:
        export_wheel(row["wheel"], folder)
    else:
        export_commit(clones, row, folder)
    for edit in sorted(row["edits"], key=lambda edit: -edit["line"]):  # An edit may add lines.
        lines = (folder / edit["file"]).read_bytes().split(b"\n")
        if edit["old"].encode() not in lines[edit["line"] - 1]:
            raise RuntimeError(f"the edit does not apply: {edit}")
        lines[edit["line"] - 1] = lines[edit["line"] - 1].replace(
            edit["old"].encode(), edit["new"].encode(), 1
        )
        (folder / edit["file"]).write_bytes(b"\n".join(lines))


def check_arguments(row: dict) -> list[str]:
    arguments = ["check", row["entry"], "--devices", row["devices"], "--output-format", "json", "--no-cache"]
    arguments += [f"--args={shlex.join(row['args'])}"] if row["args"] else []
    return arguments + (["--tensorflow", row["tensorflow"]] if row["tensorflow"] else [])
