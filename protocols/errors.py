"""The one kind of error that is meant for users, and how any other kind is told."""

import logging
import os


class TownsfolkError(Exception):
    """Something that could not be done. Its text is a sentence: the cause, and what to try.

    The command line prints it without a traceback, and a service that raises it fails the order.
    """


def log_breakdown(log: logging.Logger, what: str, error: BaseException) -> str:
    """Log a fault of the program as a sentence, and return that. The traceback is for debugging."""
    cause = f"{what} broke down: {error!r}."
    if os.environ.get("TOWNSFOLK_DEBUG"):
        log.error(cause, exc_info=error)
    else:
        log.error("%s Set TOWNSFOLK_DEBUG=1 to see where.", cause)
    return cause
