"""CDA-VSR (Wang et al., 2026): a recurrent x4 network guided by the input's motion vectors and residuals."""

from typing import Any

from vsr_shootout import loading
from vsr_shootout.restorers.contract import Restorer


def load(options: dict[str, Any], scale: int) -> Restorer:
    return loading.load(f"{__name__}.{options['variant']}:CdaVsr")(options, scale)
