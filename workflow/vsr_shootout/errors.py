"""The one error that users are meant to read."""


class ShootoutError(Exception):
    """A problem that the user can mend. The message names the file or key, the cause and the remedy."""
