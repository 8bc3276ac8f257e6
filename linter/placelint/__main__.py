"""`python -m placelint`."""

import os
import sys

if __name__ == "__main__":
    # Python put the working folder first, where a checked file could be imported in place of a library.
    if not sys.flags.safe_path and sys.path[0] == os.getcwd():
        del sys.path[0]

    from placelint.cli import main

    sys.exit(main())
