"""What a user is told when something fails, and what goes to the log."""

import errno
import logging
import secrets
import traceback

from .errors import InputError

_log = logging.getLogger("outlierlab")


def is_disk_full(error: BaseException | None) -> bool:
    """Libraries often raise an error of their own in place of the system's."""
    while error is not None:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            return True
        error = error.__context__
    return False


def describe_fault(error: BaseException) -> str:
    if isinstance(error, InputError):
        return str(error)
    if is_disk_full(error):
        return "The server's disk is full, so this could not be stored. Earlier work is safe. Delete some data first."
    if isinstance(error, MemoryError):
        return "The server has too little memory for this. Try fewer columns or a smaller file."
    reference = secrets.token_hex(4)
    # An error's own text can quote cells or a link, so the log gets only its type and where it arose.
    _log.error("Fault %s: %s\n%s", reference, type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
    return (
        f"OutlierLab could not do that because of a fault of its own (reference {reference}). Your data is unchanged."
    )
