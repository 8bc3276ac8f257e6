"""Regenerates what placelint knows of each version of TensorFlow. See README.md."""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from packing import pack_versions, unpack_versions

_HERE = Path(__file__).resolve().parent
_ROOT = _HERE.parents[1]
_CATALOG = _ROOT / "linter" / "placelint" / "tensorflow" / "catalog" / "tensorflow.catalog"
_VERSIONS = ("1.15", "2.22", "2.15", "2.19", "2.10", "2.4")
_SLIM = "tf_slim==1.1.0"
_RECORDERS = {"keras": "keras_records.py", "samples": "record_samples.py", "models": "record_models.py"}
_PARTS = ("catalog", *_RECORDERS)
_REPLAYED_VERSIONS = ("1.15", "2.22")  # Only these have their samples and models read by tests/catalog.


def _python(version: str) -> Path:
    """The referee's Python for a version. The referee installs it on first use."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    home = Path(os.environ.get("REFEREE_HOME") or cache / "placement-referee") / version
    if not (home / "installed").exists():
        referee = _ROOT / "tools" / "referee" / "referee"
        subprocess.run([referee, "--tensorflow", version, "--help"], check=True, stdout=subprocess.DEVNULL)
    return home / "venv" / "bin" / "python"


def _run(version: str, scratch: Path, script: str, *arguments: str) -> None:
    python, extras = _python(version), scratch / "site-packages"
    if version != "1.15" and not extras.exists():  # 1.15 has slim as `tf.contrib.slim`.
        install = [python, "-m", "pip", "install", "-q", "--no-deps", "--target", extras, _SLIM]
        subprocess.run(install, check=True)
    environment = {
        **os.environ,
        "PYTHONHASHSEED": "0",
        "PYTHONPATH": "" if version == "1.15" else str(extras),
    }
    subprocess.run([python, _HERE / script, *arguments], check=True, env=environment)


def _update_catalog(version: str, scratch: Path, only: str) -> None:
    by_version = unpack_versions(_CATALOG.read_bytes()) if _CATALOG.exists() else {}
    if only and version not in by_version:
        sys.exit(f"--only updates a catalog, and there is none for {version}")
    entries = scratch / "entries.json"
    entries.write_text(json.dumps(by_version.get(version, {})))
    _run(version, scratch, "describe.py", str(entries), f"--only={only}")
    partial = _CATALOG.with_suffix(".partial")
    partial.write_bytes(pack_versions({**by_version, version: json.loads(entries.read_text())}))
    partial.replace(_CATALOG)  # A running linter never sees half a file.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("versions", nargs="*", default=_VERSIONS, metavar="VERSION", help="by default, all")
    parser.add_argument("--part", action="append", choices=_PARTS, help="write only this part")
    parser.add_argument("--only", default="", metavar="REGEX", help="trace again only the keys that match")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for version in options.versions:
            usual = _PARTS if version in _REPLAYED_VERSIONS else ("catalog", "keras")
            for part in options.part or (("catalog",) if options.only else usual):
                print(f"TensorFlow {version}: {part}", flush=True)
                if part == "catalog":
                    _update_catalog(version, Path(scratch), options.only)
                else:
                    _run(version, Path(scratch), _RECORDERS[part])
    subprocess.run([sys.executable, "-m", "tools.model_index"], check=True, cwd=_ROOT)


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as error:
        sys.exit(str(error))
