"""Writers of a file take turns, or an edit between a save's copy and its swap would be lost."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def sole_writer(folder: Path) -> Iterator[None]:
    """Lock the folder, since a save replaces the file itself. A killed writer's lock ends."""
    if sys.platform == "win32":  # a folder cannot be locked there
        yield
        return
    import fcntl

    handle = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):  # some network file systems have no locks
            fcntl.flock(handle, fcntl.LOCK_EX)
        yield
        with suppress(OSError):
            os.fsync(handle)  # so that a swap outlasts a power cut
    finally:
        os.close(handle)
