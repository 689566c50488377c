"""The one error that users are meant to see."""


class InputError(ValueError):
    """Bad input. The message is one or two lines that name the cause and the remedy."""
