"""The one error that every interface shows as a single line."""


class InputError(ValueError):
    """Bad usage or input. The message names the cause and the place."""
