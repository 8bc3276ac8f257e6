"""`tf.io.gfile`, which opens local files as `open` does."""

from __future__ import annotations

from placelint.interpreter.modelling import Value, current, library_result
from placelint.libraries.stdlib.io import is_present, open_file, path_text
from placelint.tensorflow.runtime.registry import models


@models("io.gfile.GFile", "gfile.GFile", "gfile.FastGFile", "python.lib.io.file_io.FileIO")
def _open(name: Value, mode: Value = "r") -> Value:
    return open_file(name, mode)


@models("io.gfile.exists", "gfile.Exists")
def _exists(path: Value = None, filename: Value = None) -> Value:
    return is_present(filename if path is None else path) or library_result("tensorflow.lib.io.file_exists")


@models("io.gfile.copy", "io.gfile.rename", "gfile.Copy", "gfile.Rename")
def _copy(dst: Value = None, newpath: Value = None, newname: Value = None) -> None:
    current().files.note_write(path_text(next((p for p in (dst, newpath) if p is not None), newname)))
