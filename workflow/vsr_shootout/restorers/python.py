"""The user's own adapter, named in the study."""

from pathlib import Path
from typing import Any

from vsr_shootout import checkouts, loading
from vsr_shootout.errors import ShootoutError
from vsr_shootout.restorers.contract import Restorer


def load(options: dict[str, Any], scale: int) -> Restorer:
    target = options["restorer"]
    location, _, name = target.rpartition(":")
    if location.endswith(".py"):
        checkouts.make_importable(Path(location).parent)
    try:
        factory = loading.load(target)
    except AttributeError as error:
        if error.name != name:
            raise
        raise ShootoutError(f"{location} defines no `{name}`. Correct the method's `restorer`.") from error
    restorer = factory(options["options"], scale)
    if not hasattr(restorer, "restore"):
        raise ShootoutError(
            f"{target} returned {type(restorer).__name__}. Called as {name}(options, scale), it must return an "
            "object with a `restore(job)` method."
        )
    return restorer
