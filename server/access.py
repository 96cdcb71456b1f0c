"""Who may use the broker."""

import hmac
import ipaddress
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from townsfolk.protocols.errors import TownsfolkError


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


@dataclass(frozen=True, slots=True, kw_only=True)
class Access:
    """Without a token, the broker is for this machine alone."""

    token: str = field(default="", repr=False)

    def check_token(self, given: str) -> None:
        if self.token and not hmac.compare_digest(given.encode(), self.token.encode()):
            raise TownsfolkError(
                f"{'That token is wrong' if given else 'This broker demands a token'}. "
                "Use the one that it printed when it started."
            )

    def check_site(self, *, host: str, origin: str | None) -> None:
        """Judge a request by its Host and Origin headers, which a web page cannot forge."""
        try:
            name, origin_host = urlsplit(f"//{host}").hostname or "", urlsplit(origin or "").netloc
        except ValueError:
            raise TownsfolkError("The Host or Origin header is malformed.") from None
        # A foreign site can point its own name at 127.0.0.1, and so pass the test of origin.
        if not self.token and not is_loopback(name):
            raise TownsfolkError("This broker answers only to localhost. Start it with --host.")
        if origin is not None and origin_host.lower() != host.lower():
            raise TownsfolkError("Pages of other sites may not use this broker.")
