"""The error that every interface shows to the user as it stands."""


class InputError(ValueError):
    """A file, setting or recipe that cannot be used. The message is one line: the cause and the way out."""
