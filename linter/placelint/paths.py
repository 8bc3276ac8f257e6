"""Private. Paths that are written into files and messages."""

import os


def path_from(folder: str, path: str) -> str:
    """With forward slashes, and `..` where it needs them. A path on another drive stays whole."""
    is_on_one_drive = os.path.splitdrive(path)[0].lower() == os.path.splitdrive(folder)[0].lower()
    return (os.path.relpath(path, folder) if is_on_one_drive else path).replace("\\", "/")
