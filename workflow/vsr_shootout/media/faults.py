"""Footage that cannot be used."""

from vsr_shootout.errors import ShootoutError


class FootageError(ShootoutError):
    """`code` names the kind of fault, as a finding does."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
