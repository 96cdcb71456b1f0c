"""Downloads kept on disk. Only a whole one is ever kept."""

import hashlib
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from townsfolk.city_db.download.service import Manners
from townsfolk.protocols.errors import TownsfolkError

FRESH = 30 * 86_400  # s


def cached(manners: Manners, request: str, name: str, download: Callable[[Path], object]) -> Path:
    """The file that answers a request. An old one is renewed, but still serves if that fails."""
    path = manners.folder / hashlib.sha256(request.encode()).hexdigest()[:16] / name
    if path.exists() and time.time() - path.stat().st_mtime < FRESH:
        return path
    manners.folder.mkdir(parents=True, exist_ok=True)
    try:
        with TemporaryDirectory(dir=manners.folder) as scratch:
            download(draft := Path(scratch, name))
            path.parent.mkdir(exist_ok=True)
            draft.replace(path)
    except TownsfolkError as error:
        if not path.exists():
            raise
        day = time.strftime("%Y-%m-%d", time.localtime(path.stat().st_mtime))
        manners.tell(f"{error} Using the copy of {day}.")
    return path
