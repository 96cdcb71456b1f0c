"""The one kind of error that is meant for users."""


class TownsfolkError(Exception):
    """Something that could not be done. Its text is a sentence: the cause, and what to try.

    The command line prints it without a traceback, and a service that raises it fails the order.
    """
