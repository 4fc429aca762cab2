"""The error and the warning that users are meant to see."""


class InputError(ValueError):
    """Bad input or options. The message names the cause, the place and the remedy."""


class InputWarning(UserWarning):
    """Something to check in the data or the options. The run went on, and its result keeps it."""
