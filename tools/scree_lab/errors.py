"""The error that ends a command with status 2."""


class InputError(Exception):
    """The request can't be met as it stands. Its text is one sentence that a user can act on."""
