"""The text of a file, however an editor saved it."""

import codecs


def decoded(data: bytes) -> str:
    """UTF-8, UTF-16 or Windows' Latin alphabet, with every line ending as "\\n"."""
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if wide else "utf-8")
    except UnicodeError:
        text = data.removeprefix(codecs.BOM_UTF8).decode("cp1252", "replace")
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
