"""SwiftVR: one-step diffusion restoration, run from the user's checkout."""

from pathlib import Path
from typing import Any

from safetensors import SafetensorError

from vsr_shootout import checkouts, loading
from vsr_shootout.errors import ShootoutError
from vsr_shootout.restorers.contract import Restorer


def load(options: dict[str, Any], scale: int) -> Restorer:
    """The variants' modules import upstream's package, so they can be imported only from here on."""
    checkouts.make_importable(Path(options["repo"]))
    variant = loading.load(f"{__name__}.{options['variant']}:SwiftVR")
    try:
        return variant(options, scale)
    except (OSError, SafetensorError) as error:
        raise ShootoutError(
            f"The checkpoint in {options['checkpoint']} is incomplete or damaged ({error}). Download it again."
        ) from error
