"""Polite use of a donated web service: named, one request at a time, and backing off."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

import httpx

from townsfolk.protocols.errors import TownsfolkError

_T = TypeVar("_T")

GAP = 1.0  # s between requests: the most that Nominatim allows
PAUSES = (15.0, 45.0)  # s before the second and the third try
LONGEST_PAUSE = 120.0  # s; a service that asks for more is left alone
_BUSY = {429: "it is asked too often", 502: "it is down", 503: "it is down", 504: "it is too busy"}


class TryAgainError(Exception):
    """A fault that may pass. `pause` is how many seconds the service asked to be left alone."""

    def __init__(self, cause: str, pause: float = 0.0) -> None:
        super().__init__(cause)
        self.pause = pause


@dataclass(frozen=True, kw_only=True)
class Manners:
    """How downloads keep their files, tell what they are doing, and wait."""

    folder: Path
    tell: Callable[[str], object]
    sleep: Callable[[float], object] = time.sleep


@dataclass(frozen=True, kw_only=True)
class Service:
    name: str
    setting: str  # the environment variable that names another server, as Nominatim's policy asks
    default_url: str
    patience: float  # s of silence after which a request is given up

    def ask(
        self, manners: Manners, method: str, read: Callable[[httpx.Response], _T], **request: Any
    ) -> _T:
        """Make a request until `read` takes its streamed answer."""
        if not (url := os.environ.get(self.setting, self.default_url)):
            raise TownsfolkError(f"Downloads are off, because {self.setting} is empty.")
        pauses = iter(PAUSES)
        while True:
            try:
                return self._try(manners, method, url, read, request)
            except TryAgainError as fault:
                pause = next(pauses, None)
                if pause is None or fault.pause > LONGEST_PAUSE:
                    raise self._error(f"{fault}. Try later or a smaller area") from None
                pause = max(pause, fault.pause)
                manners.tell(f"{self.name}: {fault}. Trying again in {pause:g} s.")
                manners.sleep(pause)

    def _try(
        self,
        manners: Manners,
        method: str,
        url: str,
        read: Callable[[httpx.Response], _T],
        request: dict[str, Any],
    ) -> _T:
        self._keep_gap(manners)
        headers = {"User-Agent": f"townsfolk/{version('townsfolk')} (a town simulator)"}
        timeout = httpx.Timeout(self.patience, connect=15)
        try:
            with httpx.stream(
                method, url, headers=headers, timeout=timeout, follow_redirects=True, **request
            ) as response:
                if response.status_code in _BUSY:
                    wait = response.headers.get("Retry-After", "")
                    raise TryAgainError(
                        _BUSY[response.status_code], int(wait) if wait.isdecimal() else 0
                    )
                if not response.is_success:
                    raise self._error(f"it answers {response.status_code} {response.reason_phrase}")
                return read(response)
        except (httpx.ConnectError, httpx.ConnectTimeout):
            raise self._error("it cannot be reached. Check the connection") from None
        except (httpx.InvalidURL, httpx.UnsupportedProtocol, httpx.TooManyRedirects):
            raise self._error(f"{url} is not its address") from None
        except httpx.TimeoutException:
            raise TryAgainError(f"it was silent for {self.patience:g} s") from None
        except httpx.HTTPError:
            raise TryAgainError("its answer was cut short") from None

    def _keep_gap(self, manners: Manners) -> None:
        """The time of the last request is a file's, so that it also holds between commands."""
        stamp = manners.folder / f"{self.name}.last"
        with suppress(FileNotFoundError):
            if (rest := GAP - (time.time() - stamp.stat().st_mtime)) > 0:
                manners.sleep(min(rest, GAP))
        stamp.touch()

    def _error(self, cause: str) -> TownsfolkError:
        return TownsfolkError(
            f"Cannot download from {self.name}: {cause}, or name another server in {self.setting}."
        )
